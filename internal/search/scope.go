package search

import (
	"slices"
	"sync/atomic"
)

// A Scope is what one caller may see. It is valid until the next Add or Remove.
type Scope struct {
	visible  Set // as long as the index's own sets
	size     int
	complete bool // it has every guarded document
	// counts remembers term frequencies, each below its term's number plus one.
	// It is nil if the scope has all of the guarded documents or none.
	counts *[2048]atomic.Uint64
}

// Scope returns every unguarded document, and the guarded ones in visible.
func (ix *Index) Scope(visible Set) *Scope {
	set := slices.Clone(ix.open)
	for i := range min(len(set), len(visible)) {
		set[i] |= visible[i] //nolint:gosec // i is below both lengths
	}
	s := &Scope{visible: set, size: set.intersect(ix.live)}
	s.complete = slices.Equal(set, ix.live)
	if !s.complete && !slices.Equal(set, ix.open) {
		s.counts = new([2048]atomic.Uint64)
	}
	return s
}

// frequency returns how many documents in the scope have a term.
func (s *Scope) frequency(t *term, number uint32) int {
	switch {
	case s.complete:
		return int(t.open + t.guarded)
	case s.counts == nil || t.guarded == 0:
		return int(t.open)
	}
	slot, tag := &s.counts[int(number)%len(s.counts)], uint64(number+1)
	if known := slot.Load(); known>>32 == tag {
		return int(uint32(known)) //nolint:gosec // the low half is meant
	}
	count := t.postings.count(s.visible)
	slot.Store(tag<<32 | uint64(count)) //nolint:gosec // never negative
	return count
}
