package magics

func timeitMagic() Magic { return Magic{Name: "timeit"} }
