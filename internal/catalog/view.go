package catalog

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/skillregistry/skill-registry/internal/search"
	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/wire"
)

// A Filter selects skills. Values in one list are alternatives, except that all Tags must match.
// All but Tags are in lower case.
type Filter struct {
	Types, Access, Auth, Tags, Accounts, Prefixes []string
	Protocol                                      string // a consumer's protocol version
	Trust                                         string // wire.Verified or wire.Unverified
	Health                                        string // wire.Reachable, wire.Unreachable or wire.HealthUnknown
}

// key identifies a filter. Each value follows its length, so none can pass for two.
func (f *Filter) key() string {
	var b strings.Builder
	for _, values := range [...][]string{f.Types, f.Access, f.Auth, f.Tags, f.Accounts, f.Prefixes} {
		for _, value := range values {
			b.WriteString(strconv.Itoa(len(value)))
			b.WriteByte(':')
			b.WriteString(value)
		}
		b.WriteByte(';')
	}
	return b.String() + f.Protocol + ";" + f.Trust + ";" + f.Health
}

// viewCache keeps views and selections until a skill or a grant changes. Each is a few bits a skill,
// and quick to work out, but not as quick as the page that is cut from it.
type viewCache struct {
	views      memo[string, *view] // by credential
	selections memo[selectionKey, *selection]
}

type selectionKey struct {
	credential, filter string
}

// A memo is a bounded map whose values are made once, on first use.
type memo[K comparable, V any] struct {
	mu     sync.RWMutex
	values map[K]func() V
}

func (m *memo[K, V]) find(key K) (value V, ok bool) {
	m.mu.RLock()
	get := m.values[key]
	m.mu.RUnlock()
	if get == nil {
		return value, false
	}
	return get(), true
}

func (m *memo[K, V]) add(key K, build func() V) V {
	const most = 256
	get := sync.OnceValue(build)
	m.mu.Lock()
	if m.values == nil || len(m.values) >= most {
		m.values = map[K]func() V{}
	}
	m.values[key] = get
	m.mu.Unlock()
	return get()
}

// A view is what one caller sees.
type view struct {
	reach   policy.Reach
	visible func() *roaring.Bitmap
	scope   func() *search.Scope
}

// view refuses a credential that was revoked since the request authenticated: the state may have
// moved on, and a caller gets nothing from a state in which it had no right.
func (s *state) view(caller policy.Caller) (*view, error) {
	if !caller.Anonymous() && !s.access.live[caller.Credential] {
		return nil, policy.BadCredential()
	}
	if v, ok := s.cache.views.find(caller.Credential); ok {
		return v, nil
	}
	return s.cache.views.add(caller.Credential, func() *view {
		v := &view{reach: s.access.reach(caller)}
		v.visible = sync.OnceValue(func() *roaring.Bitmap { return s.visibleTo(v.reach) })
		v.scope = sync.OnceValue(func() *search.Scope { return s.index.Scope(v.visible().ToDense()) })
		return v
	}), nil
}

func (s *state) visibleTo(reach policy.Reach) *roaring.Bitmap {
	visible := s.anyOf(forAnonymous, "")
	accounts := reach.Accounts
	if reach.All {
		accounts = nil
		for account := range s.facets[guardedOf] {
			accounts = append(accounts, account)
		}
	}
	visible.Or(s.anyOf(guardedOf, accounts...))
	visible.AndNot(s.anyOf(stubsOf, accounts...))
	for _, key := range reach.Skills {
		if e := s.byKey[key]; e != nil {
			visible.Remove(e.stub)
			visible.Add(e.doc)
		}
	}
	return visible
}

// anyOf returns a new bitmap of the documents with any of the values.
func (s *state) anyOf(f facet, values ...string) *roaring.Bitmap {
	var bitmaps []*roaring.Bitmap
	for _, value := range values {
		if bitmap := s.facets[f][value]; bitmap != nil {
			bitmaps = append(bitmaps, bitmap)
		}
	}
	return roaring.FastOr(bitmaps...)
}

// A selection is the documents in a view that pass a filter.
type selection struct {
	docs  search.Set
	total int
	// whole says that the filter took nothing from the view.
	whole bool
	// few holds the items in order, if they are so few that walking the tree for them would be slow.
	few []item
	// until is when a proof's trust changes by the clock, and so the selection. Zero for never.
	until time.Time
}

func (s *state) selection(caller policy.Caller, v *view, f *Filter, now time.Time) *selection {
	key := selectionKey{caller.Credential, f.key()}
	if sel, ok := s.cache.selections.find(key); ok && (sel.until.IsZero() || now.Before(sel.until)) {
		return sel
	}
	return s.cache.selections.add(key, func() *selection { return s.choose(v, f, now) })
}

func (s *state) choose(v *view, f *Filter, now time.Time) *selection {
	sel := &selection{}
	docs := v.visible().Clone()
	for by, values := range map[facet][]string{byType: f.Types, byAccess: f.Access, byAuth: f.Auth, byAccount: f.Accounts} {
		if len(values) > 0 {
			docs.And(s.anyOf(by, values...))
		}
	}
	for _, tag := range f.Tags {
		docs.And(s.anyOf(byTag, foldTag(tag)))
	}
	for major, bitmap := range s.facets[byProtocolMajor] {
		if f.Protocol != "" && s.edition.CheckCompatible(major, f.Protocol) != nil {
			docs.AndNot(bitmap)
		}
	}
	if len(f.Prefixes) > 0 {
		docs.And(s.under(f.Prefixes))
	}
	if f.Trust != "" {
		docs, sel.until = s.withTrust(docs, f.Trust == wire.Verified, now)
	}
	if f.Health != "" {
		docs = s.withHealth(docs, f.Health)
	}
	sel.docs, sel.total = docs.ToDense(), int(docs.GetCardinality()) //nolint:gosec // at most 2³²
	sel.whole = docs.GetCardinality() == v.visible().GetCardinality()
	if sel.total*64 < len(s.byKey) {
		sel.few = make([]item, 0, sel.total)
		docs.Iterate(func(doc uint32) bool {
			sel.few = append(sel.few, s.byDoc.At(doc).item())
			return true
		})
		sortItems(sel.few)
	}
	return sel
}

func (s *state) under(prefixes []string) *roaring.Bitmap {
	docs := make([]uint64, s.byDoc.Len()/64+1)
	covered := "\x00" // the last prefix walked: those inside it sort next, and need no walk
	for _, prefix := range slices.Sorted(slices.Values(prefixes)) {
		if strings.HasPrefix(prefix, covered) {
			continue
		}
		covered = prefix
		s.order.AscendRange(item{key: prefix}, item{key: prefix + "\xff"}, func(it item) bool {
			docs[it.doc/64] |= 1 << (it.doc % 64)
			docs[it.stub/64] |= 1 << (it.stub % 64)
			return true
		})
	}
	return roaring.FromDense(docs, true)
}

// withTrust keeps the verified documents, or the unverified. A stub is neither: its proof is in
// the descriptor that its caller may not read.
func (s *state) withTrust(docs *roaring.Bitmap, verified bool, now time.Time) (kept *roaring.Bitmap, until time.Time) {
	kept = roaring.New()
	docs.Iterate(func(doc uint32) bool {
		e := s.byDoc.At(doc)
		step := e.Trust.Step(now)
		if doc == e.doc && (step.Reason == "") == verified {
			kept.Add(doc)
		}
		if !step.Until.IsZero() && (until.IsZero() || step.Until.Before(until)) {
			until = step.Until
		}
		return true
	})
	return kept, until
}
