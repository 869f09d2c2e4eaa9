package magics

func occupancyMagic() Magic { return Magic{Name: "occupancy"} }
