package magics

func timeMagic() Magic { return Magic{Name: "time"} }
