package quote

import (
	"strings"
	"testing"

	"github.com/gpunb/gpunb/gpu/hook/callsite"
	"github.com/gpunb/gpunb/gpu/internal/record"
)

func callAt(line, name string, kind record.OpKind) Call {
	site := callsite.Site{Cell: 1, Line: 1}
	return Of(&record.Log{Calls: []record.Call{{Name: name, Site: site, Stream: 1}}, Code: []record.Line{{Site: site, Text: line}}}, 0, kind)
}

func TestOf(t *testing.T) {
	for _, c := range []struct {
		line, name         string
		kind               record.OpKind
		host, device, want string
	}{
		{"w.q.CopyAsync(dev.Slice(a, b), w.in[a:b]) // up", "CopyAsync", record.Upload, "w.in", "dev", "t.CopyAsync(dev.Slice(a, b), w.in[a:b])"},
		{"if ok { gpu.Copy(out[i], d)", "Copy", record.Download, "out", "d", "t.CopyAsync(out[i], d)"},
		{"gpu.Copy2D(d, 8, h, 4, 4, 2)", "Copy2D", record.Upload, "h", "d", "t.Copy2DAsync(d, 8, h, 4, 4, 2)"},
		{"d.Upload(h)", "Upload", record.Upload, "h", "d", "t.CopyAsync(d, h)"},
		{"d := gpu.Upload(load())", "Upload", record.Upload, "", "dev", "t.CopyAsync(dev, load())"},
		{"d.DownloadTo(h)", "Download", record.Download, "h", "d", "t.CopyAsync(h, d)"},
		{"}; x := d.Download()[0]", "Download", record.Download, "host", "d", "t.CopyAsync(host, d)"},
		{"kernels.Scale(gpu.DefaultStream(), x, 2*y)", "Launch", record.Kernel, "", "", "kernels.Scale(t, x, 2*y)"},
		{`gpu.Launch(kernels.Kernel("empty"), shape)`, "Launch", record.Kernel, "", "", `t.Launch(kernels.Kernel("empty"), shape)`},
		{"gpu.Launch(k, shape,", "Launch", record.Kernel, "", "", "t.Launch(…)"},
		{"s.CopyAsync(d, h); s.CopyAsync(h, d)", "CopyAsync", record.Upload, "", "", "t.CopyAsync(…)"},
		{"gpu.Pipeline(out, in, 8, streams, work)", "CopyAsync", record.Upload, "", "", "t.CopyAsync(…)"},
		{"", "Record", record.Kernel, "", "", "t.Record()"},
	} {
		if q := callAt(c.line, c.name, c.kind); q.Host != c.host || q.Device != c.device || q.On("t") != c.want {
			t.Errorf("%s: got %q, %q and %s; want %q, %q and %s", c.line, q.Host, q.Device, q.On("t"), c.host, c.device, c.want)
		}
	}
}

// A stored trace may hold any text as a line.
func FuzzOf(f *testing.F) {
	f.Add("s.CopyAsync(dev.Slice(a, b), in[a:b])", "CopyAsync")
	f.Add("kernels.Scale(s, x[, func() {", "Launch")
	f.Add("cudaMemcpy(&d[i], (h, n, kind);", "cudaMemcpy")
	f.Fuzz(func(t *testing.T, line, name string) {
		if got := callAt(line, name, record.Upload).On("t"); got[len(got)-1] != ')' {
			t.Errorf("%q is no call", got)
		}
		if got := cudaCallAt(line, name, record.Upload).On("t"); !strings.HasSuffix(got, ", t)") {
			t.Errorf("%q is no call on the stream", got)
		}
	})
}

func cudaCallAt(line, name string, kind record.OpKind) Call {
	site := callsite.Site{Cell: 1, Line: 1}
	calls := []record.Call{{Kind: record.Issue, Name: name, Site: site, Stream: 1}}
	return Of(&record.Log{Language: record.CUDA, Calls: calls, Code: []record.Line{{Site: site, Text: line}}}, 0, kind)
}

func TestOfCUDA(t *testing.T) {
	for _, c := range []struct {
		line, name                 string
		kind                       record.OpKind
		host, device, stream, want string
	}{
		{"CHECK(cudaMemcpy(d + o, &h[o], f(a, b), kind));", "cudaMemcpy", record.Upload, "h", "d", "stream", "cudaMemcpyAsync(d + o, &h[o], f(a, b), kind, t)"},
		{"cudaMemcpyAsync(v.data(), (char *)p->d, n, kind, s[i]); // down", "cudaMemcpyAsync", record.Download, "v", "p->d", "s[i]", "cudaMemcpyAsync(v.data(), (char *)p->d, n, kind, t)"},
		{"cudaMemcpy2D(d, 8, next(), 4, 4, 2, kind);", "cudaMemcpy2D", record.Upload, "", "d", "stream", "cudaMemcpy2DAsync(d, 8, next(), 4, 4, 2, kind, t)"},
		{"cudaMemcpy(d, h,", "cudaMemcpy", record.Upload, "", "", "stream", "cudaMemcpyAsync(…, t)"},
		{"", "cuMemcpyHtoD_v2", record.Upload, "", "", "stream", "cuMemcpyHtoDAsync(…, t)"},
		{"scale<<<dim3(a, b), 256>>>(d, n);", "cudaLaunchKernel", record.Kernel, "", "", "stream", "scale<<<dim3(a, b), 256, 0, t>>>(…)"},
		{"sum<float><<<g, b, 64, q>>>(d);", "cudaLaunchKernel", record.Kernel, "", "", "q", "<<<g, b, 64, t>>>(…)"},
		{"cublasSgemm(handle, a, b);", "cuLaunchKernel", record.Kernel, "", "", "stream", "<<<g, b, 0, t>>>"},
	} {
		if q := cudaCallAt(c.line, c.name, c.kind); q.Host != c.host || q.Device != c.device || q.Stream != c.stream || q.On("t") != c.want {
			t.Errorf("%s: got %q, %q, %q and %s", c.line, q.Host, q.Device, q.Stream, q.On("t"))
		}
	}
}
