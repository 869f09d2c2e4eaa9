package magics

func helpMagic() Magic { return Magic{Name: "help"} }
