package magics

func cdMagic() Magic { return Magic{Name: "cd"} }
