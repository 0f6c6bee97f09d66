package catalog

import (
	"slices"

	"github.com/skillregistry/skill-registry/internal/search"
)

// A ranking is a search between its two steps. The first takes what each ranker needs from the state,
// under the read lock, and is quick. The second orders the candidates, and holds no lock, so a slow
// search delays neither a write nor the readers who queue behind that write.
type ranking struct {
	entries search.Table[*Entry]
	words   *search.Plan
	vectors search.Table[search.Embedding]
	meaning *search.Meaning // nil to rank by words alone
}

func (s *state) beginRanking(m match, q *Query) *ranking {
	words := s.index.Plan(m.confine(search.Query{Text: q.Text, After: q.After, Weights: q.Weights, Limit: q.Limit + 1}))
	return &ranking{entries: s.byDoc, words: words, vectors: s.vectors.byDoc, meaning: q.Meaning}
}

// finish returns the best hits in order, and tells the listing the rest of what it found.
func (r *ranking) finish(l *Listing) []Hit {
	defer r.words.Close() // until then, writes leave the entries and the vectors alone too
	var found search.Result
	if r.meaning == nil {
		found = r.words.Run()
	} else {
		found = r.words.RunHybrid(r.vectors, r.meaning)
	}
	hits := make([]Hit, len(found.Hits))
	for i, hit := range found.Hits {
		hits[i] = r.entries.At(hit.Doc).item().hit(hit.Doc, hit.Score)
		hits[i].ByMeaning = slices.Contains(found.Nearest, hit.Doc)
	}
	for _, doc := range found.Nearest {
		l.nearest = append(l.nearest, r.entries.At(doc).Key)
	}
	l.Total, l.Weights = found.Total, r.words.Weights()
	return hits
}

// confine makes a query match only the selection, with statistics from all that its caller sees.
func (m match) confine(q search.Query) search.Query {
	if q.Scope = m.view; !m.whole {
		q.Filter = m.docs
	}
	return q
}
