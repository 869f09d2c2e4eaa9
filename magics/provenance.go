package magics

func provenanceMagic() Magic { return Magic{Name: "provenance"} }
