package kernel

import "testing"

// Generic functions take a cell's own types here, for which the binary has no instance.
func TestDataInCells(t *testing.T) {
	playAll(t, map[string]script{"from files through a kernel and back": {
		"%%cuda\n__global__ void green(unsigned char *out, const uchar4 *in, int n) { if (threadIdx.x < n) out[threadIdx.x] = in[threadIdx.x].y; }", "…",
		`gpu.SaveImage("in.png", gpu.Image([][3]uint8{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}, 3, 1))`, "",
		"type pixel struct{ R, G, B, A uint8 }\npixels, w, h := gpu.Pixels[pixel](gpu.LoadImage(\"in.png\"))", "",
		"rgba, grey, streams := gpu.PinnedCopy(pixels), gpu.Pinned[uint8](w*h), gpu.NewStreams(2)", "",
		`gpu.PipelineInto(grey, rgba, 2, streams, func(s *gpu.Stream, out *gpu.Buffer[uint8], in *gpu.Buffer[pixel], _ int) {
			s.Launch(green, gpu.Grid(1, 32), out, in, in.Len())
		})
		grey`, "=> [2 5 8]",
		"gpu.Pipeline(rgba, rgba, 2, streams, func(s *gpu.Stream, c *gpu.Buffer[pixel], at int) { s.Memset(c, byte(at)) })\ngpu.Upload(rgba[1:])",
		"=> buffer of 2 …pixel (8 B) on sim:h100: [{R:0 G:0 B:0 A:0} {R:2 G:2 B:2 A:2}]",
		"gpu.Pipeline(rgba, rgba, 2, streams, nil)", "…the function is nil…",
		`gpu.Pipeline(rgba, rgba, 2, streams, func(*gpu.Stream, *gpu.Buffer[pixel], int) { panic("mine") })`, "…mine…",
		"gpu.Image(gpu.Upload(grey), w, h)", "=> [image, 3 × 1]",
		"gpu.Image(make([]uint8, 1<<23), 1<<12, 1<<11)", "=> [image, 4096 × 2048, shown at 2048 × 1024]",

		"type metres float32\nos.WriteFile(\"a.csv\", []byte(\"d\\n1.5\\n2\\n\"), 0o666)\nds := gpu.LoadCSV[metres](\"a.csv\", \"d\")", "",
		"gpu.SaveNPY(\"a.npy\", gpu.Convert[gpu.Half](ds))\nhs := gpu.LoadNPY[[2]gpu.Half](\"a.npy\")[0]\nhs", "=> [1.5 2]",
		"[]any{gpu.Convert[metres](hs[:]), struct{ h gpu.Half }{hs[0]}}", "=> [[1.5 2] {h:1.5}]",
		"gpu.Iota(hs[:])\ngpu.Fill(hs[:1], gpu.NewHalf(7))\ngpu.Upload(hs[:]).Download()", "=> [7 1]",
		"type shorts struct{ H gpu.Half; B gpu.BFloat16 }\nvar back shorts\njson.Unmarshal([]byte(`{\"H\":1.5,\"B\":-2}`), &back)\ntext, _ := json.Marshal(back)\nfmt.Print(string(text))", `{"H":1.5,"B":-2}`,
		"blas.MatMul", "CompileError: …a generic function is no value…",
		"gpu.Half(1.5)", "…cannot convert…",
		"hs[0] + hs[1]", "…not defined…",
		"gpu.Fill(hs[:], 1)", "…gpu.Half…",
		"gpu.BFloat16(hs[0])", "…cannot convert…",
	}})
}
