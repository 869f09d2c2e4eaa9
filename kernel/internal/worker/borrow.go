package worker

import (
	"github.com/gpunb/gpunb/gpu/hook/notice"
	"github.com/gpunb/gpunb/gpu/host"
	"github.com/gpunb/gpunb/kernel/internal/wire"
)

// loans are the %%cuda cells, as later ones borrow from them.
type loans struct {
	cells host.CUDACells
	// last is that of the kernels that are about to be added, or that a restore is about to compile.
	last    *wire.Loan
	repeat  bool // the next cell is to be compiled just as it was
	changes map[*wire.Loan]loanChange
}

type loanChange struct {
	names  []string
	edited bool
}

// Borrow returns a %%cuda cell with what it needs of earlier ones.
func (nb *notebook) Borrow(c host.CUDACell) (host.CUDASource, error) {
	switch l := &nb.kernels.loans; {
	case !nb.restoring || !l.repeat:
		c.ID = nb.id
		s, err := l.cells.Source(c)
		if !nb.restoring {
			for _, note := range s.Notes {
				notice.Printf("%s", note)
			}
		}
		return s, err
	case l.last != nil:
		return l.last.Source, nil
	}
	return host.CUDASource{Text: c.Text, Options: c.Options}, nil
}

// Lend takes a %%cuda cell that has succeeded.
func (nb *notebook) Lend(c host.CUDACell, s host.CUDASource) []string {
	l := &nb.kernels.loans
	if c.ID, l.last = nb.id, nil; len(s.Borrowed) > 0 {
		l.last = &wire.Loan{Cell: c, Source: s}
	}
	if nb.restoring {
		return nil
	}
	// It has an entry of its own, since another cell's kernels may take the place of the magic's.
	nb.link.send(wire.Event{Kind: wire.Declared, Entry: &wire.Entry{Lent: &c, Code: c.Text, Count: nb.count, ID: nb.id}})
	return l.add(c)
}

func (l *loans) add(c host.CUDACell) []string {
	l.changes = nil
	return l.cells.Add(c)
}

// take returns the last loan, once.
func (l *loans) take() *wire.Loan {
	last := l.last
	l.last, l.repeat = nil, false
	return last
}

// changed is [editions.changed] for what a %%cuda cell has borrowed, which may be nil.
func (l *loans) changed(loan *wire.Loan) (names []string, edited bool) {
	c, known := l.changes[loan]
	if !known && loan != nil {
		if l.changes == nil {
			l.changes = map[*wire.Loan]loanChange{}
		}
		c.names, c.edited = l.cells.Changed(loan.Cell, loan.Source)
		l.changes[loan] = c
	}
	return c.names, c.edited
}
