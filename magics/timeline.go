package magics

func timelineMagic() Magic { return Magic{Name: "timeline"} }
