package magics

func cudaMagic() Magic { return Magic{Name: "cuda"} }
