package catalog

import (
	"cmp"
	"iter"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/google/btree"

	"github.com/skillregistry/skill-registry/internal/search"
	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/wire"
)

// Lookup returns a skill's entry and the caller's sight of it. The entry is nil if the skill is
// hidden or isn't listed.
func (c *Catalog) Lookup(caller policy.Caller, key string) (*Entry, policy.Sight, error) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	v, err := c.state.view(caller)
	if err != nil {
		return nil, policy.Hidden, err
	}
	if e := c.state.byKey[key]; e != nil {
		if sight := policy.SightOf(c.edition, v.reach.Covers(e.Account(), key), e.access()); sight != policy.Hidden {
			return e, sight, nil
		}
	}
	return nil, policy.Hidden, nil
}

// IsBlocked reports whether a skill is blocked. It is not for callers to know: the database says who is told.
func (c *Catalog) IsBlocked(key string) bool {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.state.blocked[key]
}

// A Query asks for the skills that pass a filter: by rank if there is Text, and otherwise by id.
type Query struct {
	Text string
	Filter
	After *search.Position // nil for the first page
	Limit int              // 0 for all, which only a query without Text may ask
	// Weights are those of a search's first page, for the pages after it.
	Weights search.Weights
	// Meaning makes a search hybrid. Its first page completes it, for the pages after it.
	Meaning *search.Meaning
}

// A Hit is a skill as one caller sees it.
type Hit struct {
	*Entry
	Sight policy.Sight
	Score float32
	// ByMeaning says that it has none of a search's words.
	ByMeaning bool
}

// A Listing is the answer to a Query. It doesn't change with the catalog, and holds no lock.
type Listing struct {
	Total int
	// Next is where the next page begins, or nil.
	Next    *search.Position
	Weights search.Weights
	// Hits can be walked more than once. With no limit it takes no memory of its own.
	Hits iter.Seq[Hit]

	nearest []string // the keys of the skills that match by meaning alone
	domains map[string][]string
	probes  probes
	now     time.Time
}

// Details returns what include=details adds to a hit.
func (l *Listing) Details(hit Hit) *wire.Details {
	d := hit.details(hit.Sight, l.domains[hit.Account()], l.probes, l.now)
	d.Score = hit.Score
	if hit.ByMeaning {
		d.Matched = wire.MatchedMeaning
	} else if hit.Score > 0 {
		d.Matched = wire.MatchedWords
	}
	return d
}

// List answers a query with what the caller may see.
func (c *Catalog) List(caller policy.Caller, q *Query) (*Listing, error) {
	l, ranking, err := c.beginList(caller, q)
	if err != nil || q.Limit == 0 {
		return l, err
	}
	var hits []Hit
	if ranking != nil {
		hits = ranking.finish(l)
	} else {
		hits = make([]Hit, 0, min(q.Limit+1, l.Total))
		for hit := range l.Hits {
			if hits = append(hits, hit); len(hits) > q.Limit {
				break
			}
		}
	}
	if len(hits) > q.Limit {
		hits = hits[:q.Limit]
		l.Next = &search.Position{Score: hits[q.Limit-1].Score, Key: hits[q.Limit-1].Key}
	}
	prefetch(hits)
	l.Hits = slices.Values(hits)
	return l, nil
}

// beginList is all of a list that needs the lock. It returns every selected skill by id and, if the
// query has text, a ranking of them to finish.
func (c *Catalog) beginList(caller policy.Caller, q *Query) (*Listing, *ranking, error) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	s := c.state
	v, err := s.view(caller)
	if err != nil {
		return nil, nil, err
	}
	l := &Listing{domains: s.access.domains, probes: s.probes, now: time.Now()}
	sel := s.selection(caller, v, &q.Filter, l.now)
	l.Total, l.Hits = sel.total, sel.walk(s.frozen, q.After)
	if q.Text == "" || q.Limit == 0 || sel.total == 0 {
		return l, nil, nil
	}
	return l, s.beginRanking(v, sel, q), nil
}

func (it item) hit(doc uint32, score float32) Hit {
	if doc != it.doc {
		return Hit{Entry: it.entry, Sight: policy.Listed, Score: score}
	}
	return Hit{Entry: it.entry, Sight: policy.Readable, Score: score}
}

// walk yields the selected items after a position, in order of key.
func (sel *selection) walk(order *btree.BTreeG[item], after *search.Position) iter.Seq[Hit] {
	from := ""
	if after != nil {
		from = after.Key + "\x00"
	}
	return func(yield func(Hit) bool) {
		visit := func(it item) bool {
			switch {
			case sel.docs.Has(it.doc):
				return yield(it.hit(it.doc, 0))
			case it.stub != it.doc && sel.docs.Has(it.stub):
				return yield(it.hit(it.stub, 0))
			}
			return true
		}
		if sel.few == nil {
			order.AscendGreaterOrEqual(item{key: from}, visit)
			return
		}
		for _, it := range sel.few[sort.Search(len(sel.few), func(i int) bool { return sel.few[i].key >= from }):] {
			if !visit(it) {
				return
			}
		}
	}
}

// A Count is how many matches have one value.
type Count struct {
	Value string
	Count int
}

// Counts are the values among a query's matches, commonest first. Tags are in lower case.
type Counts struct{ Types, Access, Tags []Count }

// Count counts a query's matches by type, access and tag. Types are counted without the filter on
// type, and access without that on access, so that each count is what choosing it would give.
// By meaning, choosing it may give more, as the nearest skills are then chosen among fewer.
func (c *Catalog) Count(caller policy.Caller, q *Query) (*Counts, error) {
	var nearest []string
	if q.Meaning != nil {
		l, err := c.List(caller, q)
		if err != nil {
			return nil, err
		}
		nearest = l.nearest
	}
	c.mu.RLock()
	defer c.mu.RUnlock()
	s := c.state
	v, err := s.view(caller)
	if err != nil {
		return nil, err
	}
	count := func(by facet, f Filter) []Count {
		sel := s.selection(caller, v, &f, time.Now())
		docs := sel.docs
		if q.Text != "" && sel.total > 0 {
			docs = s.index.Search(sel.confine(v, search.Query{Text: q.Text, Matches: true})).Matches
		}
		matches := roaring.FromDense(docs, true)
		for _, key := range nearest {
			if e := s.byKey[key]; e != nil {
				matches.AddMany(slices.DeleteFunc(e.docs(), func(doc uint32) bool { return !sel.docs.Has(doc) }))
			}
		}
		return s.count(by, matches)
	}
	anyType, anyAccess := q.Filter, q.Filter
	anyType.Types, anyAccess.Access = nil, nil
	return &Counts{Types: count(byType, anyType), Access: count(byAccess, anyAccess), Tags: count(byTag, q.Filter)}, nil
}

func (s *state) count(by facet, docs *roaring.Bitmap) []Count {
	var counts []Count
	for value, bitmap := range s.facets[by] {
		if n := bitmap.AndCardinality(docs); n > 0 {
			counts = append(counts, Count{value, int(n)}) //nolint:gosec // at most 2³²
		}
	}
	slices.SortFunc(counts, func(a, b Count) int { return cmp.Or(b.Count-a.Count, strings.Compare(a.Value, b.Value)) })
	return counts
}
