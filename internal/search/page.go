package search

import (
	"cmp"
	"slices"
	"strings"
)

// A page keeps the best documents offered to it.
type page struct {
	docs  []document
	limit int
	after *Position
	// best is a heap, with the worst on top, once it holds limit documents.
	best []scored
	// floor is the fewest points that could still get onto the page.
	floor uint32
}

type scored struct{ doc, points uint32 }

func (s scored) score() float32 { return float32(s.points) / pointsPerScore }

func (p *page) reset(docs []document, limit int, after *Position) {
	*p = page{docs: docs, limit: limit, after: after, best: p.best[:0], floor: 1}
}

// compare is negative if a ranks before b.
func (p *page) compare(a, b scored) int {
	if a.points != b.points {
		return cmp.Compare(b.points, a.points)
	}
	return strings.Compare(p.docs[a.doc].key(), p.docs[b.doc].key())
}

func (p *page) offer(doc, points uint32) {
	s := scored{doc, points}
	if a := p.after; a != nil && (s.score() > a.Score || s.score() == a.Score && p.docs[doc].key() <= a.Key) {
		return
	}
	switch {
	case len(p.best) < p.limit:
		if p.best = append(p.best, s); len(p.best) < p.limit {
			return
		}
		for i := len(p.best)/2 - 1; i >= 0; i-- {
			p.sink(i)
		}
	case p.compare(s, p.best[0]) < 0:
		p.best[0] = s
		p.sink(0)
	}
	p.floor = p.best[0].points
}

// sink restores the heap below i. It runs in the inner loop of a search, where
// container/heap's interface calls are too slow.
func (p *page) sink(i int) {
	for best := p.best; ; {
		worse := 2*i + 1
		if worse+1 < len(best) && p.compare(best[worse+1], best[worse]) > 0 {
			worse++
		}
		if worse >= len(best) || p.compare(best[worse], best[i]) < 0 {
			return
		}
		best[i], best[worse] = best[worse], best[i]
		i = worse
	}
}

// hits returns the page in order.
func (p *page) hits() []Hit {
	slices.SortFunc(p.best, p.compare)
	hits := make([]Hit, len(p.best))
	for i, s := range p.best {
		hits[i] = Hit{Doc: s.doc, Score: s.score()}
	}
	return hits
}
