package search

import (
	"cmp"
	"math/bits"
	"slices"
)

// Document numbers are cut into segments. That bounds what a write has to move,
// and keeps the running scores of a search in the processor's cache.
const (
	segmentSize  = 1 << 14
	segmentWords = segmentSize / 64
	// denseSize is where walking postings gets slower than walking a bitmap.
	denseSize = segmentWords
)

type segmentBits [segmentWords]uint64

// A posting is a document's offset in its segment, above the term's impact.
type posting uint32

func newPosting(doc uint32, impact uint8) posting {
	return posting(doc%segmentSize<<8 | uint32(impact))
}

func (p posting) offset() uint32 { return uint32(p) >> 8 % segmentSize }
func (p posting) impact() uint8  { return uint8(p) } //nolint:gosec // the low byte is meant

// A chunk holds one term's postings in one segment. It is never empty.
type chunk struct {
	postings []posting // ascending
	dense    *bitmap   // only for long chunks
	segment  uint32
	peak     uint8 // the highest impact
}

// A bitmap finds a document among a chunk's postings in constant time.
type bitmap struct {
	bits   segmentBits
	before [segmentWords]uint16 // postings in earlier words; kept only for words with bits
}

func newBitmap(postings []posting) *bitmap {
	b := new(bitmap)
	for _, p := range postings {
		Set(b.bits[:]).Add(p.offset())
	}
	for i := 1; i < segmentWords; i++ {
		b.before[i] = b.before[i-1] + uint16(bits.OnesCount64(b.bits[i-1])) //nolint:gosec // at most 64
	}
	return b
}

// recount updates the bitmap's counts after a change at a position. An append,
// which is all that a load does, touches one.
func (c *chunk) recount(at int) {
	if at == len(c.postings) {
		return
	}
	word := c.postings[at].offset() / 64
	count := at - bits.OnesCount64(c.dense.bits[word]&(1<<(c.postings[at].offset()%64)-1))
	for ; count < len(c.postings); word++ {
		c.dense.before[word] = uint16(count) //nolint:gosec // below segmentSize
		count += bits.OnesCount64(c.dense.bits[word])
	}
}

// impactAt returns the impact at an offset of a dense chunk, or 0.
func (c *chunk) impactAt(offset uint32) uint8 {
	i := offset / 64 % segmentWords
	upTo := c.dense.bits[i] << (63 - offset%64)
	if upTo>>63 == 0 {
		return 0
	}
	return c.postings[int(c.dense.before[i])+bits.OnesCount64(upTo)-1].impact()
}

func (c *chunk) insert(p posting) {
	at := len(c.postings)
	if at > 0 && p < c.postings[at-1] {
		at, _ = slices.BinarySearch(c.postings, p)
	}
	c.postings = slices.Insert(c.postings, at, p)
	c.peak = max(c.peak, p.impact())
	switch {
	case c.dense != nil:
		Set(c.dense.bits[:]).Add(p.offset())
		c.recount(at)
	case len(c.postings) >= denseSize:
		c.dense = newBitmap(c.postings)
	}
}

func (c *chunk) remove(doc uint32) {
	at, _ := slices.BinarySearch(c.postings, newPosting(doc, 0))
	removed := c.postings[at]
	c.postings = deleteAt(c.postings, at)
	if removed.impact() == c.peak {
		c.peak = 0
		for _, p := range c.postings {
			if c.peak = max(c.peak, p.impact()); c.peak == removed.impact() {
				break
			}
		}
	}
	// The margin keeps a chunk near the limit from rebuilding its bitmap.
	if len(c.postings) < denseSize*3/4 {
		c.dense = nil
	} else if c.dense != nil {
		Set(c.dense.bits[:]).Remove(removed.offset())
		c.recount(at)
	}
}

// A postingList holds one term's chunks, by ascending segment.
type postingList []chunk

func (l postingList) find(segment uint32) (int, bool) {
	if last := len(l) - 1; last >= 0 && l[last].segment == segment {
		return last, true // a load only appends
	}
	return slices.BinarySearchFunc(l, segment, func(c chunk, segment uint32) int {
		return cmp.Compare(c.segment, segment)
	})
}

// unshare replaces the list, and the chunk of a segment, with copies that no plan holds.
func (l *postingList) unshare(segment uint32) {
	*l = slices.Clone(*l)
	if at, ok := l.find(segment); ok {
		c := &(*l)[at]
		if c.postings = slices.Clone(c.postings); c.dense != nil {
			c.dense = new(*c.dense)
		}
	}
}

func (l *postingList) insert(doc uint32, impact uint8, shared bool) {
	if shared {
		l.unshare(doc / segmentSize)
	}
	at, ok := l.find(doc / segmentSize)
	if !ok {
		*l = slices.Insert(*l, at, chunk{segment: doc / segmentSize})
	}
	(*l)[at].insert(newPosting(doc, impact))
}

// remove takes out a document that the list holds.
func (l *postingList) remove(doc uint32, shared bool) {
	if shared {
		l.unshare(doc / segmentSize)
	}
	at, _ := l.find(doc / segmentSize)
	if c := &(*l)[at]; len(c.postings) > 1 {
		c.remove(doc)
	} else {
		*l = deleteAt(*l, at)
	}
}

// count returns how many of the list's documents are in a set that covers the index.
func (l postingList) count(set Set) (n int) {
	for i := range l {
		c := &l[i]
		visible := set.segment(c.segment)
		if c.dense != nil {
			for j, word := range &c.dense.bits {
				n += bits.OnesCount64(word & visible[j])
			}
		} else {
			for _, p := range c.postings {
				n += int(visible[p.offset()/64] >> (p.offset() % 64) & 1)
			}
		}
	}
	return n
}

// addTo adds the list's documents to a set that covers the index.
func (l postingList) addTo(set Set) {
	for i := range l {
		c := &l[i]
		words := set.segment(c.segment)
		if c.dense != nil {
			for j, word := range &c.dense.bits {
				words[j] |= word
			}
			continue
		}
		for _, p := range c.postings {
			words[p.offset()/64] |= 1 << (p.offset() % 64)
		}
	}
}

// deleteAt removes an element, and gives memory back once most is unused.
func deleteAt[S ~[]E, E any](s S, at int) S {
	s = slices.Delete(s, at, at+1)
	if len(s) < cap(s)/3 {
		return append(S(nil), s...)
	}
	return s
}
