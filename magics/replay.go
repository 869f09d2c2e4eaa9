package magics

func replayMagic() Magic { return Magic{Name: "replay"} }
