package file

import (
	"bytes"
	"compress/gzip"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/trace/internal/kineto"
)

// golden returns a file of version 1 that uses every field. It must never be edited.
func golden(t *testing.T) string {
	t.Helper()
	data, err := os.ReadFile("../../testdata/version1.trace")
	if err != nil {
		t.Fatal(err)
	}
	// Fields have been added since the file was released.
	return strings.NewReplacer(
		`"profile"`, `"link_rate":63000000000,"link":{"upload":38000000000,"download":40000000000,"both":49000000000},"profile"`,
		`"elapsed"`, `"note":"a note","empty_span":5700,"elapsed"`,
		`"dropped":1,"goroutine":1`, `"dropped":1,"goroutine":1,"code":[{"site":{"cell":3,"line":1},"text":"gpu.Fill(host, 1)"}]`,
		`"pitch":512,"write":true`, `"pitch":512,"write":true,"symbol":true`,
		`"after"`, `"touched":[{"buffer":1,"bytes":64,"write":true,"atomic":true,"rough":true}],"scattered":8,"apart":4096,"after"`,
		`"pageable"`, `"element":"float32","pageable"`,
	).Replace(string(data))
}

func read(t *testing.T, text string) *record.Log {
	t.Helper()
	l, err := Read(strings.NewReader(text), kineto.Busiest)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func TestVersions(t *testing.T) {
	second, err := os.ReadFile("../../testdata/version2.trace") // it has the fields that version 1 lacks
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{golden(t), string(second)} {
		var again strings.Builder
		if err := Write(&again, read(t, text)); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(text, again.String()); diff != "" {
			t.Errorf("loading and saving changed the file:\n%s", diff)
		}
	}
	l := read(t, golden(t))
	if o := l.Ops[3]; o.Kind != record.Kernel || o.Blocks() != 8 || o.Duration() != 560_000 || l.Calls[o.Call].Kind != record.Replay {
		t.Errorf("the kernel was read as %+v", o)
	}

	// A field that the files leave unset everywhere is one that the format forgets.
	set := map[string]bool{}
	var visit func(v reflect.Value)
	visit = func(v reflect.Value) {
		switch v.Kind() {
		case reflect.Slice:
			for i := range v.Len() {
				visit(v.Index(i))
			}
		case reflect.Struct:
			for field, value := range v.Fields() {
				name := v.Type().Name() + "." + field.Name
				set[name] = set[name] || !value.IsZero()
				visit(value)
			}
		}
	}
	visit(reflect.ValueOf(*l))
	visit(reflect.ValueOf(*read(t, string(second))))
	for name, ok := range set {
		if !ok {
			t.Errorf("%s is not stored", name)
		}
	}
}

func zipped(t *testing.T, text string) string {
	t.Helper()
	var b bytes.Buffer
	z := gzip.NewWriter(&b)
	if _, err := z.Write([]byte(text)); err != nil || z.Close() != nil {
		t.Fatal("cannot compress", err)
	}
	return b.String()
}

func TestVariantsReadAlike(t *testing.T) {
	text := golden(t)
	for name, variant := range map[string]string{
		"BOM":              "\ufeff" + text,
		"CRLF":             strings.ReplaceAll(text, "\n", "\r\n"),
		"blank lines":      "\n" + strings.ReplaceAll(text, "\n", " \n\n"),
		"no final newline": strings.TrimSpace(text),
		"gzip":             zipped(t, text),
		"a later field":    strings.ReplaceAll(text, `"kind"`, `"colour":[1],"kind"`),
	} {
		if diff := cmp.Diff(read(t, text), read(t, variant)); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestRefusals(t *testing.T) {
	text := golden(t)
	edit := func(old, replacement string) string { return strings.Replace(text, old, replacement, 1) }
	packed := zipped(t, text)
	for _, c := range []struct{ file, want string }{
		{"", "empty"},
		{"hello", "not a gpunb trace"},
		{"\xff\xfe{\x00", "UTF-16"},
		{"{\n  \"format\": \"gpunb-trace\"\n}", "indented"},
		{`{"displayTimeUnit":"ns","traceEvents":[]}`, "Perfetto"},
		{edit(`"version":1,"records":20`, `"version":3,"records":"new"`), "version 3 is newer"},
		{edit(`"elapsed"`, `"language":"rust","elapsed"`), `unknown language "rust"`},
		{edit(`"version":1,`, ``), "no format version"},
		{edit(`"records":20`, `"records":5000001`), "records is 5000001"},
		{edit(`"records":20`, `"records":19`), "line 21: more than"},
		{text[:strings.Index(text, `{"range"`)], "19 of its 20"},
		{text[:len(text)-9], "line 21 is damaged or cut short"},
		{packed[:len(packed)/2], "cut short"},
		{edit(`"kind":"memset"`, `"kind":"teleport"`), `unknown kind "teleport"`},
		{edit(`"call":8`, `"call":12`), "call is 12"},
		{edit(`"end":600000`, `"end":6`), "end is 6ns"},
		{edit(`"rows":4`, `"rows":4000000000000000`), "rows is"},
		{edit(`{"stream":{"id":0}}`, `{}`), "line 2"},
		{edit(`"load"`, `"`+strings.Repeat("x", maxLine)+`"`), "line 21 is longer"},
	} {
		if _, err := Read(strings.NewReader(c.file), kineto.Busiest); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("error %v; want one with %q", err, c.want)
		}
	}
}
