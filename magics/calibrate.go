package magics

func calibrateMagic() Magic { return Magic{Name: "calibrate"} }
