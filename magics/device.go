package magics

func deviceMagic() Magic { return Magic{Name: "device"} }
