package cache

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"
)

func TestFolderIsPruned(t *testing.T) {
	c := Folder{t.TempDir()}
	for i := range maxFiles + 1 {
		path := c.Path(fmt.Sprint(i))
		if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Chtimes(path, time.Time{}, time.Unix(int64(i+1), 0))); err != nil {
			t.Fatal(err)
		}
	}
	value := func(built string) string {
		got, err := Value(c, "new", func(string) (string, error) { return built, nil })
		if err != nil {
			t.Fatal(err)
		}
		return got
	}
	value("x")
	left, _ := os.ReadDir(c.Dir)
	_, oldest := os.Stat(c.Path("0"))
	if got := value("built again"); got != "x" || oldest == nil || len(left) > maxFiles {
		t.Errorf("%d files are left; the newest holds %q", len(left), got)
	}
}

func TestLargeFilesGoByLastUse(t *testing.T) {
	c := Folder{t.TempDir()}
	file := func(name string) string {
		path, err := c.File(name, func(path string) error {
			return errors.Join(os.WriteFile(path, nil, 0o600), os.Truncate(path, maxBytes*2/5)) // sparse
		})
		if err != nil {
			t.Fatal(err)
		}
		return path
	}
	for i, name := range []string{"a", "b", "c"} {
		if err := os.Chtimes(file(name), time.Time{}, time.Unix(int64(1+i), 0)); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := c.File("a", nil); err != nil { // found, so not built
		t.Fatal(err)
	}
	c.prune()
	if left, _ := os.ReadDir(c.Dir); len(left) != 2 || left[0].Name() != "a" || left[1].Name() != "c" {
		t.Errorf("left %v", left)
	}
}

func TestOnlyPrivateFoldersAreUsed(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("TMPDIR", t.TempDir())
	var dirs []string
	for range 2 {
		c, err := Open("x")
		if err != nil || slices.Contains(dirs, c.Dir) {
			t.Fatalf("with %q open to all, got %q, %v", dirs, c.Dir, err)
		}
		if dirs = append(dirs, c.Dir); os.Chmod(c.Dir, 0o777) != nil {
			t.Fatal("cannot open the folder to all")
		}
	}
	if c, err := Open("x"); err == nil {
		t.Errorf("%s was used, though anyone can write to it", c.Dir)
	}
	if err := errors.Join(os.Remove(dirs[1]), os.Symlink(t.TempDir(), dirs[1])); err != nil {
		t.Fatal(err)
	}
	if c, err := Open("x"); err == nil {
		t.Errorf("%s was used, though it is a link among everyone's files", c.Dir)
	}
}
