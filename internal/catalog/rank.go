package catalog

import "github.com/skillregistry/skill-registry/internal/search"

// A ranking is a search between its two steps. The first takes what it needs from the state, under
// the read lock, and is quick. The second orders the candidates, and holds no lock, so a slow search
// delays neither a write nor the readers who queue behind that write.
//
// Words are the only ranker so far. Another would take its snapshot in beginRanking, score the same
// entries in finish, and have its scores combined with theirs there.
type ranking struct {
	entries search.Table[*Entry]
	words   *search.Plan
}

func (s *state) beginRanking(v *view, sel *selection, q search.Query) *ranking {
	return &ranking{entries: s.byDoc, words: s.index.Plan(sel.confine(v, q))}
}

// finish returns the best hits in order, and how many match in all.
func (r *ranking) finish() (hits []Hit, total int) {
	defer r.words.Close() // until then, writes leave the entries alone too
	found := r.words.Run()
	hits = make([]Hit, len(found.Hits))
	for i, hit := range found.Hits {
		hits[i] = r.entries.At(hit.Doc).item().hit(hit.Doc, hit.Score)
	}
	return hits, found.Total
}

// confine makes a query match only the selection, with statistics from all that its caller sees.
func (sel *selection) confine(v *view, q search.Query) search.Query {
	if q.Scope = v.scope(); !sel.whole {
		q.Filter = sel.docs
	}
	return q
}
