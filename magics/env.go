package magics

func envMagic() Magic { return Magic{Name: "env"} }
