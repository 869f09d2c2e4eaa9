package native

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

const (
	// cacheLimit is the size in bytes past which the plugins used longest ago are removed.
	cacheLimit = 1 << 30
	// abandoned is the age at which an unfinished build has surely lost its process.
	abandoned = 24 * time.Hour
)

// cache is a folder of plugins, named by the hash of all that went into them.
type cache struct{ dir string }

// openCache makes sure that only the user can write to the folder: what is in it gets run.
func openCache() (cache, error) {
	base, err := os.UserCacheDir()
	dir := filepath.Join(base, "gpunb", "native-v1")
	if err != nil || os.MkdirAll(dir, 0o700) != nil {
		dir = filepath.Join(os.TempDir(), fmt.Sprintf("gpunb-native-v1-%d", os.Getuid()))
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return cache{}, fmt.Errorf("there is no folder for compiled code; set XDG_CACHE_HOME to one: %w", err)
		}
	}
	info, err := os.Lstat(dir)
	if err != nil {
		return cache{}, err
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); !ok || int(stat.Uid) != os.Getuid() || !info.IsDir() || info.Mode().Perm()&0o022 != 0 {
		return cache{}, fmt.Errorf("%s is not a folder that only you can write to; remove it, or set XDG_CACHE_HOME", dir)
	}
	return cache{dir}, nil
}

func hash(parts ...any) string {
	h := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(h, "%q\n", part)
	}
	return hex.EncodeToString(h.Sum(nil))
}

// get returns the path of a plugin, and has build write it if it is missing.
func (c cache) get(key string, build func(path string) error) (string, error) {
	path := filepath.Join(c.dir, key+".so")
	if now := time.Now(); os.Chtimes(path, now, now) == nil {
		return path, nil
	}
	dir, err := os.MkdirTemp(c.dir, "build-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // what is left is pruned later
	built := filepath.Join(dir, "plugin.so")
	if err := build(built); err != nil {
		return "", err
	}
	c.prune(cacheLimit)
	return path, os.Rename(built, path)
}

// prune does what it can; a file that another kernel has loaded may safely be removed.
func (c cache) prune(limit int64) {
	entries, _ := os.ReadDir(c.dir)
	var infos []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			infos = append(infos, info)
		}
	}
	slices.SortFunc(infos, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, info := range infos {
		limit -= info.Size()
		if info.IsDir() && time.Since(info.ModTime()) > abandoned || !info.IsDir() && limit < 0 {
			_ = os.RemoveAll(filepath.Join(c.dir, info.Name()))
		}
	}
}
