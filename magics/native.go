package magics

func nativeMagic() Magic { return Magic{Name: "native"} }
