package magics

func ptxMagic() Magic { return Magic{Name: "ptx"} }
