package gpu

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/bridge"
	"github.com/gpunb/gpunb/gpu/internal/counted"
	"github.com/gpunb/gpunb/gpu/internal/cxx"
	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/header"
	"github.com/gpunb/gpunb/gpu/internal/signature"
	"github.com/gpunb/gpunb/gpu/text/units"
)

// Limits on a source, far above real use.
const (
	maxSourceBytes = 16 << 20
	maxIncludes    = 1024
	maxLibraries   = 128 // that are tried one by one, and left out if they fail
)

// A source is CUDA C++ with what can be learnt of it before compiling.
type source struct {
	driver.Source
	kernels, symbols []signature.Declaration
	hash             string // of the text, the options and the local files that it includes
	files            []includedFile
	texts            []counted.File    // of the source and those files, for reports
	translated       *bridge.GoProgram // if it was written in Go, in which case Text is empty
}

// An includedFile is a local header as it was read.
type includedFile struct {
	path string
	sum  [sha256.Size]byte
	info os.FileInfo // nil if it was so new that another write might leave its time the same
}

func newIncludedFile(path string, data []byte) includedFile {
	f := includedFile{path: path, sum: sha256.Sum256(data)}
	if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()) > 2*time.Second {
		f.info = info
	}
	return f
}

// changedFiles returns the local headers that now hold something else. One that has gone is not among them.
func (s *source) changedFiles() (paths []string) {
	for _, f := range s.files {
		info, err := os.Stat(f.path)
		if err != nil || !info.Mode().IsRegular() || f.info != nil && info.Size() == f.info.Size() && info.ModTime().Equal(f.info.ModTime()) {
			continue
		}
		if info.Size() > maxSourceBytes {
			paths = append(paths, f.path)
		} else if data, err := os.ReadFile(f.path); err == nil && sha256.Sum256(data) != f.sum {
			paths = append(paths, f.path)
		}
	}
	return paths
}

func cleanText(text string) string {
	return strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
}

func newSource(name string, line int, text string, options []string) *source {
	const op = "Compile"
	if len(text) > maxSourceBytes {
		panic(invalid(op, "the source has %s; the limit is %s", units.Bytes(int64(len(text))), units.Bytes(maxSourceBytes)))
	}
	if strings.ContainsRune(text+strings.Join(options, ""), 0) {
		panic(invalid(op, "the source or an option holds a NUL byte; save the text as UTF-8"))
	}
	s := &source{Source: driver.Source{Name: name, Line: line, Text: cleanText(text)}}
	options = header.JoinOptions(options)
	var folders []string
	for _, o := range append(slices.Clip(options), "-I.") {
		if folder, ok := strings.CutPrefix(o, "-I"); ok {
			if abs, err := filepath.Abs(folder); err == nil {
				folder = abs
			}
			o, folders = "-I"+folder, append(folders, folder)
		}
		s.Options = append(s.Options, o)
	}
	hash := sha256.New()
	fmt.Fprintf(hash, "%q", options)
	for i, text := range s.withIncludes(folders) {
		if i == 0 {
			s.texts = counted.FilesOf(name, line, text)
			text = cxx.CellLine.ReplaceAllString(text, "") // cells get new numbers each time that they run
		} else {
			s.texts = append(s.texts, counted.File{Name: s.files[i-1].path, Line: 1, Text: text})
		}
		fmt.Fprintf(hash, "%d:%s", len(text), text)
		kernels, symbols := signature.Scan(text)
		s.kernels, s.symbols = append(s.kernels, kernels...), append(s.symbols, symbols...)
	}
	s.hash = hex.EncodeToString(hash.Sum(nil))
	return s
}

// withIncludes returns the source's text, and that of each local file that it
// includes, however indirectly. It fills in s.Headers and s.Libraries.
func (s *source) withIncludes(folders []string) []string {
	s.Headers = map[string]string{}
	texts, homes, seen := []string{s.Text}, []string{"."}, map[string]bool{}
	for i := 0; i < len(texts) && len(texts) < maxIncludes; i++ {
		for _, include := range header.Includes(texts[i]) {
			path := ""
			if include.Quoted {
				path = findFile(include.Name, append([]string{homes[i]}, folders...))
			}
			if path == "" {
				if header.IsLibrary(include.Name) && !slices.Contains(s.Libraries, include.Name) && len(s.Libraries) < maxLibraries {
					s.Libraries = append(s.Libraries, include.Name)
				}
			} else if data, err := os.ReadFile(path); err == nil && !seen[path] {
				seen[path], s.files = true, append(s.files, newIncludedFile(path, data))
				texts, homes = append(texts, cleanText(string(data))), append(homes, filepath.Dir(path))
				if bytes.HasPrefix(data, []byte("\ufeff")) || header.IsHostOnly(include.Name) {
					s.Headers[include.Name] = texts[len(texts)-1]
					s.Options = append(s.Options, "-I"+filepath.Dir(path)) // for what it includes in turn
				}
			}
		}
	}
	return texts
}

// findFile returns the full path of an included file, or "".
func findFile(name string, folders []string) string {
	for _, folder := range folders {
		path := name
		if !filepath.IsAbs(path) {
			path, _ = filepath.Abs(filepath.Join(folder, path))
		}
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() <= maxSourceBytes {
			return path
		}
	}
	return ""
}

var diagnostic = regexp.MustCompile(`^(.+?):(\d+)(?::\d+)?: (?:fatal |catastrophic )?(error|warning)`)

// quoted puts the source's line below each diagnostic that has nothing below it.
// Compilers look for the line in a file, and a cell has none.
func (s *source) quoted(log string) string {
	parts, lines := cxx.Parts(s.Name, s.Line, s.Text), strings.Split(strings.TrimSpace(log), "\n")
	var out []string
	for i, line := range lines {
		if i > 0 && strings.Contains(line, "__gpunb_probe") {
			continue // a follow-up about the code that reads the kernels' types
		}
		out = append(out, line)
		m := diagnostic.FindStringSubmatch(line)
		if m == nil {
			continue
		}
		n, _ := strconv.Atoi(m[2])
		code := cxx.LineOf(parts, m[1], n)
		if code != "" && !slices.ContainsFunc(lines[i+1:min(i+4, len(lines))], func(l string) bool { return strings.Contains(l, code) }) {
			out = append(out, "    "+code)
		}
	}
	return strings.Join(out, "\n")
}
