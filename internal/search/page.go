package search

import (
	"cmp"
	"slices"
	"strings"
)

// A page keeps the best documents offered to it. Comparing keys misses the
// cache, so it goes by points alone until every offer is in.
type page struct {
	docs  Table[document]
	limit int
	after *Position

	offers []scored
	top    []uint32 // the highest points so far; a min-heap once it holds limit
	floor  uint32   // the fewest points that could still get onto the page
}

type scored struct{ doc, points uint32 }

func (s scored) score() float32 { return float32(s.points) / pointsPerScore }

func (p *page) reset(docs Table[document], limit int, after *Position) {
	*p = page{docs: docs, limit: limit, after: after, offers: p.offers[:0], top: p.top[:0], floor: 1}
}

// offer takes a document with at least the floor's points.
func (p *page) offer(doc, points uint32) {
	s := scored{doc, points}
	if a := p.after; a != nil && (s.score() > a.Score || s.score() == a.Score && p.docs.At(doc).key() <= a.Key) {
		return
	}
	p.offers = append(p.offers, s)
	if len(p.top) == p.limit {
		p.replaceLowest(points)
	} else if p.top = append(p.top, points); len(p.top) == p.limit {
		slices.Sort(p.top)
	} else {
		return
	}
	p.floor = p.top[0]
}

// replaceLowest runs in the inner loop of a search, where container/heap's
// interface calls are too slow.
func (p *page) replaceLowest(points uint32) {
	heap, i := p.top, 0
	for child := 1; child < len(heap); i, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1] < heap[child] {
			child++
		}
		if heap[child] >= points {
			break
		}
		heap[i] = heap[child]
	}
	heap[i] = points
}

// compare is negative if a ranks before b.
func (p *page) compare(a, b scored) int {
	if a.points != b.points {
		return cmp.Compare(b.points, a.points)
	}
	return strings.Compare(p.docs.At(a.doc).key(), p.docs.At(b.doc).key())
}

// hits returns the page in order.
func (p *page) hits() []Hit {
	best := p.offers[:0]
	cut := func() {
		slices.SortFunc(best, p.compare)
		best = best[:min(len(best), p.limit)]
	}
	// Thousands may tie at the floor, so cut as they come instead of sorting all.
	wasCut := false
	for _, s := range p.offers {
		if s.points < p.floor || wasCut && p.compare(s, best[p.limit-1]) > 0 {
			continue
		}
		if best = append(best, s); len(best)/2 > p.limit {
			cut()
			wasCut = true
		}
	}
	cut()
	hits := make([]Hit, len(best))
	for i, s := range best {
		hits[i] = Hit{Doc: s.doc, Score: s.score()}
	}
	return hits
}
