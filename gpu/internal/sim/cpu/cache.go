package cpu

import (
	"bytes"
	"crypto/sha256"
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

// maxCached is the most builds that the cache keeps; the least recently used go first.
const maxCached = 2000

// A cache is a private folder of build products, named by their inputs. Anything
// in it can be deleted or damaged at any time, at the cost of building it again.
type cache struct{ dir string }

func openCache() (cache, error) {
	var dirs []string
	if base, err := os.UserCacheDir(); err == nil {
		dirs = append(dirs, filepath.Join(base, "gpunb", "sim"))
	}
	dirs = append(dirs, filepath.Join(os.TempDir(), fmt.Sprintf("gpunb-sim-%d", os.Getuid())))
	for _, dir := range dirs {
		if os.MkdirAll(dir, 0o700) == nil && isPrivate(dir) {
			return cache{dir}, nil
		}
	}
	return cache{}, fmt.Errorf("the simulator needs a private folder for its builds, and cannot use %q: set XDG_CACHE_HOME", dirs)
}

func isPrivate(dir string) bool {
	info, err := os.Stat(dir)
	if err != nil {
		return false
	}
	const writable = 2
	return int(info.Sys().(*syscall.Stat_t).Uid) == os.Getuid() && info.Mode().Perm()&0o022 == 0 && syscall.Access(dir, writable) == nil
}

func digest(parts ...string) string {
	h := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(h, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(h.Sum(nil)[:16])
}

func (c cache) path(key string) string { return filepath.Join(c.dir, key+".v"+cacheVersion) }

func (c cache) get(key string) ([]byte, bool) {
	data, err := os.ReadFile(c.path(key))
	if err != nil || len(data) < sha256.Size {
		return nil, false
	}
	_ = os.Chtimes(c.path(key), time.Time{}, time.Now()) // only the order of eviction depends on it
	sum := sha256.Sum256(data[sha256.Size:])
	return data[sha256.Size:], bytes.Equal(sum[:], data[:sha256.Size])
}

// put stores data if it can: a full disk only makes the next build slower.
func (c cache) put(key string, data []byte) {
	sum := sha256.Sum256(data)
	_ = renameio.WriteFile(c.path(key), append(sum[:], data...), 0o600, renameio.WithTempDir(c.dir))
	c.prune()
}

// prune removes the least recently used builds, and what killed processes left behind.
func (c cache) prune() {
	entries, _ := os.ReadDir(c.dir)
	var builds []fs.FileInfo
	for _, entry := range entries {
		scratch := strings.HasPrefix(entry.Name(), "build")
		if !scratch && (entry.IsDir() || len(entries) <= maxCached) {
			continue
		}
		switch info, err := entry.Info(); {
		case err != nil:
		case !scratch:
			builds = append(builds, info)
		case time.Since(info.ModTime()) > 24*time.Hour:
			_ = os.RemoveAll(filepath.Join(c.dir, entry.Name()))
		}
	}
	slices.SortFunc(builds, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, info := range builds[min(len(builds), maxCached*3/4):] {
		_ = os.Remove(filepath.Join(c.dir, info.Name()))
	}
}

// unpack makes sure that files are on disk, and returns their folder.
func (c cache) unpack(files map[string]string) (string, error) {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		parts = append(parts, name, files[name])
	}
	dir := filepath.Join(c.dir, "source-"+digest(parts...))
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
