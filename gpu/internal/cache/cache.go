// Package cache keeps the files that compiling device code and native cells needs and makes.
package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/google/renameio/v2"
)

// cacheVersion changes whenever the same inputs would be stored differently.
const cacheVersion = "2"

// Past either limit, the builds that were used longest ago are removed.
const (
	maxFiles = 2000
	maxBytes = 1 << 30
)

// abandoned is the age at which an unfinished build has surely lost its process.
const abandoned = 24 * time.Hour

// A Folder is a private folder of build products, named by their inputs. Anything
// in it can be deleted or damaged at any time, at the cost of building it again.
type Folder struct{ Dir string }

// Open returns the folder for one kind of build, such as "sim". What is in it gets
// run, so only a folder that no other user can write to will do.
func Open(name string) (Folder, error) {
	shared := filepath.Join(os.TempDir(), fmt.Sprintf("gpunb-%s-%d", name, os.Getuid()))
	base, err := os.UserCacheDir()
	own := filepath.Join(base, "gpunb", name)
	switch {
	case err == nil && makePrivate(own, os.Stat):
		return Folder{own}, nil
	case makePrivate(shared, os.Lstat): // anyone could have put a link here
		return Folder{shared}, nil
	}
	return Folder{}, fmt.Errorf("compiling needs a folder that only you can write to, and neither %s nor %s is one: set XDG_CACHE_HOME", own, shared)
}

func makePrivate(dir string, stat func(string) (fs.FileInfo, error)) bool {
	if os.MkdirAll(dir, 0o700) != nil {
		return false
	}
	const writable = 2
	info, err := stat(dir)
	return err == nil && info.IsDir() && int(info.Sys().(*syscall.Stat_t).Uid) == os.Getuid() &&
		info.Mode().Perm()&0o022 == 0 && syscall.Access(dir, writable) == nil
}

// Digest returns a key for a list of inputs.
func Digest(parts ...string) string {
	h := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(h, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(h.Sum(nil)[:16])
}

// Path returns the file that a key is stored in.
func (c Folder) Path(key string) string { return filepath.Join(c.Dir, key+".v"+cacheVersion) }

// Value returns what is stored under a key. If that is missing or damaged, it stores and returns
// what build makes, in a folder that is removed afterwards.
func Value[T any](c Folder, key string, build func(scratch string) (T, error)) (value T, err error) {
	path := c.Path(key)
	if data, _ := os.ReadFile(path); len(data) >= sha256.Size {
		sum, body := [sha256.Size]byte(data), data[sha256.Size:]
		if sum == sha256.Sum256(body) && gob.NewDecoder(bytes.NewReader(body)).Decode(&value) == nil {
			_ = markUsed(path) // only the order of eviction depends on it
			return value, nil
		}
	}
	var body bytes.Buffer
	err = c.inScratch(func(dir string) error {
		if value, err = build(dir); err != nil {
			return err
		}
		return gob.NewEncoder(&body).Encode(value)
	})
	if err == nil {
		sum := sha256.Sum256(body.Bytes())
		_ = renameio.WriteFile(path, append(sum[:], body.Bytes()...), 0o600, renameio.WithTempDir(c.Dir)) // a full disk only makes the next build slower
		c.prune()
	}
	return value, err
}

// File returns the path of a file that must be used in place, and has build write it if it is missing.
func (c Folder) File(name string, build func(path string) error) (string, error) {
	path := filepath.Join(c.Dir, name)
	if markUsed(path) == nil {
		return path, nil
	}
	return path, c.inScratch(func(dir string) error {
		built := filepath.Join(dir, name)
		if err := build(built); err != nil {
			return err
		}
		c.prune()
		return os.Rename(built, path)
	})
}

func markUsed(path string) error { return os.Chtimes(path, time.Time{}, time.Now()) }

func (c Folder) inScratch(build func(dir string) error) error {
	dir, err := os.MkdirTemp(c.Dir, "build")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // what is left is pruned later
	return build(dir)
}

// prune removes what is past the limits, and what killed processes left behind. A
// file that another process has loaded may safely go.
func (c Folder) prune() {
	entries, _ := os.ReadDir(c.Dir)
	var builds []fs.FileInfo
	for _, entry := range entries {
		switch info, err := entry.Info(); {
		case err != nil:
		case !info.IsDir():
			builds = append(builds, info)
		case strings.HasPrefix(info.Name(), "build") && time.Since(info.ModTime()) > abandoned:
			_ = os.RemoveAll(filepath.Join(c.Dir, info.Name()))
		}
	}
	slices.SortFunc(builds, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var size int64
	for i, info := range builds {
		if size += info.Size(); i >= maxFiles || size > maxBytes {
			_ = os.Remove(filepath.Join(c.Dir, info.Name()))
		}
	}
}

// Unpack makes sure that files are on disk, and returns their folder.
func (c Folder) Unpack(files map[string]string) (string, error) {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		parts = append(parts, name, files[name])
	}
	dir := filepath.Join(c.Dir, "source-"+Digest(parts...))
	for name, text := range files {
		path := filepath.Join(dir, name)
		if old, err := os.ReadFile(path); err == nil && string(old) == text {
			continue
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return "", err
		}
		// Unlike renameio this doesn't sync, which is slow for so many files: a torn one is rewritten next time.
		temporary, err := os.CreateTemp(dir, "new")
		if err != nil {
			return "", err
		}
		_, err = temporary.WriteString(text)
		if err = errors.Join(err, temporary.Close(), os.Rename(temporary.Name(), path)); err != nil {
			return "", err
		}
	}
	return dir, nil
}
