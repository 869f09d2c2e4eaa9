package gpu

import (
	"fmt"
	"os"
	"strings"
	"sync/atomic"

	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/text/units"
)

// A quota caps one kind of memory for the whole process, so that a class can share a card.
type quota struct {
	variable, kind string
	limit          atomic.Int64 // negative for none
	used           atomic.Int64
}

var (
	deviceQuota = &quota{variable: "GPUNB_MAX_DEVICE_MEMORY", kind: "device"}
	pinnedQuota = &quota{variable: "GPUNB_MAX_PINNED_MEMORY", kind: "pinned"}
)

// readLimits reads the caps from the environment, whenever a device is opened.
func readLimits() error {
	for _, q := range []*quota{deviceQuota, pinnedQuota} {
		limit := int64(-1)
		if text := strings.TrimSpace(os.Getenv(q.variable)); text != "" {
			var ok bool
			if limit, ok = units.ParseBytes(text, units.Binary); !ok {
				return fmt.Errorf("%s is %q; give a size such as 512MiB or 2GiB", q.variable, text)
			}
		}
		q.limit.Store(limit)
	}
	return nil
}

func (q *quota) take(bytes int64) bool {
	for {
		used := q.used.Load()
		if limit := q.limit.Load(); limit >= 0 && used+bytes > limit {
			return false
		}
		if q.used.CompareAndSwap(used, used+bytes) {
			return true
		}
	}
}

func (q *quota) give(bytes int64) { q.used.Add(-bytes) }

// exceeded returns an error if the cap is what refuses so many bytes.
func (q *quota) exceeded(op string, bytes int64, advice string) *Error {
	limit, used := q.limit.Load(), q.used.Load()
	if limit < 0 || used+bytes <= limit {
		return nil
	}
	return newError(op, driver.OutOfMemory, "out of %s memory: %s are needed, %s are in use, and %s allows %s. %s",
		q.kind, units.Bytes(bytes), units.Bytes(used), q.variable, units.Bytes(limit), advice)
}
