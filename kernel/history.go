package kernel

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/kernel/internal/wire"
	"github.com/gpunb/gpunb/protocol"
)

const (
	maxHistory     = 64 << 20 // bytes; past it the oldest cells are forgotten
	recordCost     = 128
	historySession = 1 // history isn't saved, so there is only ever one session
)

// history is the cells that have run, for history requests, tracebacks and %replay.
type history struct {
	records []record
	size    int
	// A replay starts at the count replayFrom. %reset moves that, but only once
	// another cell has succeeded, so that %reset then %replay starts afresh.
	replayFrom int
	wasReset   bool
	// What the running cell has done.
	resets, replays bool
}

type record struct {
	wire.Cell
	result     string
	replayable bool
}

func (r record) cost() int { return len(r.Code) + len(r.result) + recordCost }

func (h *history) begin() { h.resets, h.replays = false, false }

func (h *history) reset() {
	if !h.replays {
		h.resets = true
	}
}

func (h *history) add(cell wire.Cell, result string, succeeded bool) {
	r := record{Cell: cell, result: result, replayable: succeeded && !h.replays}
	switch {
	case h.replays:
		h.wasReset = false
	case h.resets && len(strings.Fields(cell.Code)) <= 2: // the cell is just %reset, or %reset -f
		h.wasReset, r.replayable = true, false
	case r.replayable && (h.wasReset || h.resets):
		h.replayFrom, h.wasReset = cell.Count, false
	}
	h.records, h.size = append(h.records, r), h.size+r.cost()
	for h.size > maxHistory {
		h.size -= h.records[0].cost()
		h.records[0] = record{}
		h.records = h.records[1:]
	}
}

func (h *history) replay() []wire.Cell {
	h.replays = true
	var cells []wire.Cell
	for _, r := range h.records {
		if r.replayable && r.Count >= h.replayFrom {
			cells = append(cells, r.Cell)
		}
	}
	return cells
}

// source returns the text of a cell, which may be the running one, or "" if it is forgotten.
func (h *history) source(count int, running wire.Cell) string {
	if count == running.Count {
		return running.Code
	}
	if i, found := slices.BinarySearchFunc(h.records, count, func(r record, count int) int { return r.Count - count }); found {
		return h.records[i].Code
	}
	return ""
}

// query returns the rows of a history_reply.
func (h *history) query(q protocol.HistoryRequest) [][3]any {
	var found []record
	seen, pattern := map[string]bool{}, globPattern(q.Pattern)
	for _, r := range slices.Backward(h.records) {
		if q.AccessType == "range" {
			if q.Session != 0 && q.Session != historySession || r.Count < q.Start || q.Stop != nil && *q.Stop > 0 && r.Count >= *q.Stop {
				continue
			}
		} else if q.N != nil && len(found) >= *q.N {
			break
		}
		if q.AccessType == "search" {
			if q.Pattern != "" && !pattern.MatchString(r.Code) || q.Unique && seen[r.Code] {
				continue
			}
			seen[r.Code] = true
		}
		found = append(found, r)
	}
	rows := make([][3]any, 0, len(found))
	for _, r := range slices.Backward(found) {
		row := [3]any{historySession, r.Count, r.Code}
		if q.Output && r.result == "" {
			row[2] = []any{r.Code, nil}
		} else if q.Output {
			row[2] = []any{r.Code, r.result}
		}
		rows = append(rows, row)
	}
	return rows
}

// globPattern matches all of a text against a pattern with * and ?. Unlike
// path.Match, it lets them match slashes, which code is full of.
func globPattern(glob string) *regexp.Regexp {
	wildcards := strings.NewReplacer(`\*`, ".*", `\?`, ".", `\\`, `\\`) // the last keeps a quoted backslash whole
	return regexp.MustCompile(`(?s)^` + wildcards.Replace(regexp.QuoteMeta(glob)) + `$`)
}
