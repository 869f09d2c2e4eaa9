package magics

func whoMagic() Magic { return Magic{Name: "who"} }
