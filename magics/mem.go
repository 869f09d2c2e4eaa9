package magics

func memMagic() Magic { return Magic{Name: "mem"} }
