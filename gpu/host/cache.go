package host

import "github.com/gpunb/gpunb/gpu/internal/cache"

// Cache is a private folder of build products, which keeps itself small.
type Cache = cache.Folder

// OpenCache returns the folder for one kind of build.
func OpenCache(name string) (Cache, error) { return cache.Open(name) }

// Digest returns a name in a Cache for a list of inputs.
func Digest(parts ...string) string { return cache.Digest(parts...) }
