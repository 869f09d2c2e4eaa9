package magics

func resetMagic() Magic { return Magic{Name: "reset"} }
