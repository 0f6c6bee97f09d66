package search

import "slices"

// A Query asks for one page of results.
type Query struct {
	Text    string
	Scope   *Scope    // required
	Filter  Set       // nil, or the documents that pass the caller's filters
	After   *Position // nil, or return only hits ranked after this one
	Limit   int
	Matches bool // also return the set of all matches
}

// A Position is a place in the order: score descending, then key ascending.
type Position struct {
	Score float32
	Key   string
}

// A Hit is a matching document.
type Hit struct {
	Doc   uint32
	Score float32
}

// A Result is one page. Total and Matches cover all pages.
type Result struct {
	Hits    []Hit
	Total   int
	Matches Set
}

// Points are scores in fixed point. All fit a float32's 24 bits, so a Position
// loses nothing.
const (
	pointsPerScore  = weightUnit * (maxImpact + 1)
	exactNamePoints = maxClauses * (maxWeight + 1) * (maxImpact + 1) // more than words can earn
	exactIDPoints   = 2 * exactNamePoints
)

// A searcher holds the working memory of one search, for the next to reuse.
type searcher struct {
	planner planner
	ranker  ranker
	page    page
	matches Set
	exact   []byte
	named   []uint32
}

// Search ranks the documents in the scope that pass the filter and match any
// word of the text. An exact id comes first, then exact names.
func (ix *Index) Search(q Query) Result {
	s, ok := ix.searchers.Get().(*searcher)
	if !ok {
		s = new(searcher)
	}
	s.planner.index, s.planner.scope = ix, q.Scope
	clauses := s.planner.plan(q.Text)
	s.exact = appendExact(s.exact[:0], q.Text)
	s.matches = extend(s.matches[:0], len(ix.live))

	for _, c := range clauses {
		c.term.postings.addTo(s.matches)
	}
	named, identified := ix.exactMatches(s.named[:0], s.exact)
	for _, doc := range named {
		s.matches.add(doc)
	}
	if identified != noDoc {
		s.matches.add(identified)
	}
	result := Result{Total: s.matches.intersect(q.Scope.visible)}
	if q.Filter != nil {
		result.Total = s.matches.intersect(q.Filter)
	}
	if q.Matches {
		result.Matches = slices.Clone(s.matches)
	}

	s.named = named
	if q.Limit > 0 && result.Total > 0 {
		s.page.reset(ix.docs, q.Limit, q.After)
		if s.matches.Has(identified) {
			s.page.offer(identified, exactIDPoints)
			s.matches.remove(identified)
		}
		s.ranker.rank(clauses, named, s.matches, &s.page)
		result.Hits = s.page.hits()
	}
	s.release()
	ix.searchers.Put(s)
	return result
}

// exactMatches appends the documents whose whole name is the text, ascending,
// and returns the one whose id it is, or noDoc.
func (ix *Index) exactMatches(named []uint32, exact []byte) (_ []uint32, identified uint32) {
	identified = noDoc
	if len(exact) == 0 {
		return named, identified
	}
	hash := exactHash(exact)
	for doc := range ix.names.find(hash) {
		named = append(named, doc)
	}
	slices.Sort(named)
	for doc := range ix.ids.find(hash) {
		if ix.docs[doc].key() == string(exact) {
			identified = doc
		}
	}
	return named, identified
}

// release drops the searcher's references into the index and the query, which
// would otherwise keep removed documents alive.
func (s *searcher) release() {
	p, r := &s.planner, &s.ranker
	clear(p.clauses)
	clear(p.guesses[:cap(p.guesses)])
	clear(r.rest)
	clear(r.walked[:cap(r.walked)])
	clear(r.probed[:cap(r.probed)])
	p.clauses, p.scope = p.clauses[:0], nil
	p.stemmer.SetCurrent("")
	s.page.reset(nil, 0, nil)
}
