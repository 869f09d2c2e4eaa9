package magics

func writefileMagic() Magic { return Magic{Name: "writefile"} }
