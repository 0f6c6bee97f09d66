package search

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// TestMain fixes the seed. Pass -rapid.seed=0 for a random one.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// phrases draws from words that are each other's prefixes and near spellings.
func phrases(most int) *rapid.Generator[string] {
	word := rapid.OneOf(
		rapid.SampledFrom(strings.Fields("get data list getData weather wether transl translate the 天气 météo C++ 42")),
		rapid.StringMatching("con[a-c]{0,3}"),
		rapid.StringN(0, 3, -1),
	)
	return rapid.Map(rapid.SliceOfN(word, 1, most), func(words []string) string { return strings.Join(words, " ") })
}

type entry struct {
	key     string
	name    string
	terms   Terms
	guarded bool
}

// A world is an index, and a plain record of what it should hold.
type world struct {
	ix      *Index
	entries map[uint32]entry
}

func newWorld() *world { return &world{New(), map[uint32]entry{}} }

func (w *world) add(doc uint32, e entry) {
	w.ix.Add(doc, e.key, e.terms, e.guarded)
	w.entries[doc] = e
}

func (w *world) docs() []uint32 { return slices.Sorted(maps.Keys(w.entries)) }

// drawWorld applies bursts of writes, long enough for chunks to turn dense and
// sparse again, over three segments.
func drawWorld(t *rapid.T) *world {
	w := newWorld()
	kinds := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) entry {
		text := Text{Name: phrases(2).Draw(t, "name"), Description: phrases(6).Draw(t, "description")}
		text.Description += strings.Repeat(" data", rapid.IntRange(0, 2).Draw(t, "data"))
		return entry{name: text.Name, terms: Analyze(text)}
	}), 1, 20).Draw(t, "kinds")
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	for range rapid.IntRange(1, 8).Draw(t, "bursts") {
		first, remove := uint32(random.IntN(3))*segmentSize, random.IntN(4) == 0
		for range rapid.SampledFrom([]int{4 * denseSize, 1, 20}).Draw(t, "writes") {
			doc := first + uint32(random.IntN(3*denseSize))
			if remove {
				w.ix.Remove(doc)
				delete(w.entries, doc)
				continue
			}
			// Some kinds are far rarer than others.
			e := kinds[random.IntN(1+random.IntN(len(kinds)))]
			e.key, e.guarded = fmt.Sprintf("%d/%d", random.IntN(9), doc), random.IntN(3) == 0
			w.add(doc, e)
		}
	}
	return w
}

func (w *world) drawQuery(t *rapid.T) Query {
	texts := []string{phrases(5).Draw(t, "words"), phrases(3).Draw(t, "words") + " data"}
	if len(w.entries) > 0 {
		e := w.entries[rapid.SampledFrom(w.docs()).Draw(t, "doc")]
		texts = append(texts, e.key, e.name)
	}
	return Query{Text: rapid.SampledFrom(texts).Draw(t, "text"), Limit: rapid.IntRange(1, 200).Draw(t, "limit")}
}

// drawSet repeats one word, which is often empty or full.
func drawSet(t *rapid.T) Set {
	return slices.Repeat(Set{rapid.Uint64().Draw(t, "bits")}, rapid.IntRange(1, 3).Draw(t, "segments")*segmentWords)
}

// An answer is a Result with keys for document numbers.
type answer struct {
	Hits    []Position
	Total   int
	Matches []string
}

func (w *world) search(q Query, visible Set) answer {
	q.Scope, q.Matches = w.ix.Scope(visible), true
	result := w.ix.Search(q)
	a := answer{Total: result.Total}
	for _, hit := range result.Hits {
		a.Hits = append(a.Hits, Position{hit.Score, w.entries[hit.Doc].key})
	}
	for doc, e := range w.entries {
		if result.Matches.Has(doc) {
			a.Matches = append(a.Matches, e.key)
		}
	}
	slices.Sort(a.Matches)
	return a
}

func requireSame(t *rapid.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got  %v\nwant %v", got, want)
	}
}

func TestWritesAnswerAsARebuild(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		w, rebuilt := drawWorld(t), newWorld()
		for _, doc := range w.docs() {
			rebuilt.add(doc, w.entries[doc])
		}
		for range 5 {
			q, visible := w.drawQuery(t), drawSet(t)
			requireSame(t, w.search(q, visible), rebuilt.search(q, visible))
		}
	})
}

func TestHiddenDocumentsLeaveNoTrace(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		w, visible, without := drawWorld(t), drawSet(t), newWorld()
		for _, doc := range w.docs() {
			if e := w.entries[doc]; !e.guarded || visible.Has(doc) {
				e.guarded = false
				without.add(uint32(len(without.entries)), e)
			}
		}
		for range 5 {
			q := w.drawQuery(t)
			requireSame(t, w.search(q, visible), without.search(q, nil))
		}
	})
}

// A page that never fills skips no document, so it is the reference.
func TestSkippingLosesNoHit(t *testing.T) {
	t.Parallel()
	ix, analyzer, random := New(), NewAnalyzer(), rand.New(rand.NewPCG(1, 0))
	phrase := func(length int) string {
		words := make([]string, length)
		for i := range words {
			words[i] = freshSkill(random.IntN(1 + random.IntN(1+random.IntN(200)))).Name
		}
		return strings.Join(words, " ")
	}
	const size = 3 * segmentSize
	for doc := uint32(0); doc < size; doc += 8 {
		ix.Add(doc, fmt.Sprint(doc), analyzer.Analyze(Text{Description: phrase(1 + random.IntN(20))}), false)
	}
	for range 200 {
		q := Query{Text: phrase(5), Scope: ix.Scope(nil), Limit: size}
		want := ix.Search(q).Hits[:10]
		q.Limit = 10
		if got := ix.Search(q).Hits; !slices.Equal(got, want) {
			t.Fatalf("%q: got %v, want %v", q.Text, got, want)
		}
	}
}

func TestFilteredPagesAreSlicesOfTheWholeRanking(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		w, visible := drawWorld(t), drawSet(t)
		q := w.drawQuery(t)
		whole := w.search(Query{Text: q.Text, Limit: len(w.entries) + 1}, visible)
		requireSame(t, []int{len(whole.Hits), len(whole.Matches)}, []int{whole.Total, whole.Total})
		requireSame(t, slices.IsSortedFunc(whole.Hits, func(a, b Position) int {
			return cmp.Or(cmp.Compare(b.Score, a.Score), strings.Compare(a.Key, b.Key))
		}), true)

		want := whole.Hits
		if rapid.Bool().Draw(t, "filtered") {
			q.Filter = drawSet(t)
			passes := map[string]bool{}
			for doc, e := range w.entries {
				passes[e.key] = q.Filter.Has(doc)
			}
			want = slices.DeleteFunc(want, func(p Position) bool { return !passes[p.Key] })
		}
		q.Limit = max(q.Limit, len(want)/20)
		for page := range slices.Chunk(want, q.Limit) {
			got := w.search(q, visible)
			requireSame(t, got.Hits, page)
			requireSame(t, got.Total, len(want))
			q.After = &page[len(page)-1]
		}
		requireSame(t, len(w.search(q, visible).Hits), 0)
	})
}

func TestAPlanIsUntouchedByLaterWrites(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		w := drawWorld(t)
		q := w.drawQuery(t)
		q.Scope, q.Matches = w.ix.Scope(drawSet(t)), true
		want, plan := w.ix.Search(q), w.ix.Plan(q)
		defer plan.Close()
		other := Analyze(Text{Name: q.Text, Description: "data"})
		for i, doc := range w.docs()[:min(len(w.entries), 60)] {
			if w.ix.Remove(doc); i%2 == 0 {
				w.ix.Add(doc+1, fmt.Sprint("~", doc), other, false)
			}
		}
		requireSame(t, plan.Run(), want)
	})
}
