package repocheck

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
)

var (
	codeBlock   = regexp.MustCompile("(?ms)^```.*?^```")
	codeSpan    = regexp.MustCompile("`[^`]*`")
	link        = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ +(.*)$`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

func TestManualsLinksResolve(t *testing.T) {
	files := os.DirFS(root)
	pages, _ := fs.Glob(files, "docs/*.md")
	if len(pages) == 0 {
		t.Fatal("found no pages")
	}
	contents := prose(t, files, "README.md")
	for _, page := range append(pages, "README.md") {
		for _, target := range brokenLinks(t, files, page) {
			t.Errorf("%s links to %s, which doesn't exist", page, target)
		}
		if page != "README.md" && !strings.Contains(contents, "("+page+")") {
			t.Errorf("the README doesn't list %s", page)
		}
	}
}

func TestBrokenLinksAreFound(t *testing.T) {
	files := fstest.MapFS{
		"README.md": {Data: []byte("# Top\n## CUDA's `%time` calls\n```sh\n# comment\n```\n")},
		"docs/a.md": {Data: []byte("# A\n[1](#a) [2](../README.md#cudas-time-calls) [3](https://go.dev/#x) `f[T](n)` [4](../docs)\n" +
			"[5](#top) [6](../README.md#comment) ![7](gone.png)")},
	}
	if diff := cmp.Diff([]string{"#top", "../README.md#comment", "gone.png"}, brokenLinks(t, files, "docs/a.md")); diff != "" {
		t.Error(diff)
	}
}

// brokenLinks returns a page's links to files and headings that don't exist. It follows none to another site.
func brokenLinks(t *testing.T, files fs.FS, page string) (broken []string) {
	for _, m := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(prose(t, files, page), ""), -1) {
		if strings.Contains(m[1], "://") {
			continue
		}
		file, anchor, _ := strings.Cut(m[1], "#")
		target := page
		if file != "" {
			target = path.Join(path.Dir(page), file)
		}
		if _, err := fs.Stat(files, target); err != nil || anchor != "" && !slices.Contains(anchors(prose(t, files, target)), anchor) {
			broken = append(broken, m[1])
		}
	}
	return broken
}

// anchors names a page's headings as GitHub does.
func anchors(text string) (names []string) {
	for _, m := range heading.FindAllStringSubmatch(text, -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(m[1]), ""), " ", "-"))
	}
	return names
}

// prose returns a page without its blocks of code.
func prose(t *testing.T, files fs.FS, page string) string {
	text, err := fs.ReadFile(files, page)
	must(t, err)
	return codeBlock.ReplaceAllString(string(text), "")
}
