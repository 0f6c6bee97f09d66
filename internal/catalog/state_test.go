package catalog

import (
	"fmt"
	"log/slog"
	"testing"

	"pgregory.net/rapid"

	"github.com/skillregistry/skill-registry/internal/proptest"
	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/skill"
	"github.com/skillregistry/skill-registry/store"
	"github.com/skillregistry/skill-registry/wire"
)

func face(id string, status wire.Status, access skill.Access, word string) store.Face {
	return store.Face{ID: id, Account: word, Version: store.Version{
		Key: id, Release: policy.Release{Version: "1.0.0", Status: status, Access: access},
		Body: fmt.Appendf(nil, `{"protocol":{"version":"1.0"},"name":%q,"capability_type":"api","description":"does it","tags":[%[1]q,%[1]q]}`, word),
	}}
}

func catalogOf(faces ...store.Face) *Catalog {
	c := &Catalog{edition: skill.Signed, log: slog.Default()}
	c.state, _ = c.build(func(each func(store.Face)) (*store.Update, error) {
		for _, f := range faces {
			each(f)
		}
		return &store.Update{Accounts: []store.Access{{Name: "red", Credentials: []store.Credential{{Identity: wire.Identity{ID: "t"}}}}}}, nil
	})
	return c
}

func answers(t *rapid.T, c *Catalog) (all []string) {
	for _, caller := range []policy.Caller{{}, {Account: "red", Credential: "t", Scopes: []wire.Scope{wire.ScopeRead}}} {
		for _, q := range []*Query{{}, {Text: "red green", Limit: 9}, {Filter: Filter{Tags: []string{"green"}}}} {
			listing, err := c.List(caller, q)
			counts, uncounted := c.Count(caller, q)
			if err != nil || uncounted != nil {
				t.Fatal(err, uncounted)
			}
			all = append(all, fmt.Sprint(listing.Total, *counts))
			for hit := range listing.Hits {
				all = append(all, fmt.Sprint(hit.ID(), hit.Sight, hit.Score))
			}
		}
	}
	return all
}

func TestAfterAnyWritesItAnswersAsARebuildAndHasNotGrown(t *testing.T) {
	const ids = 6
	proptest.Check(t, func(t *rapid.T) {
		churned, latest := catalogOf(), map[string]store.Face{}
		for range rapid.IntRange(1, 60).Draw(t, "writes") {
			f := face(fmt.Sprint("s", rapid.IntRange(1, ids).Draw(t, "id")), rapid.SampledFrom([]wire.Status{wire.Active, wire.Yanked}).Draw(t, "status"),
				rapid.SampledFrom(skill.AccessLevels()).Draw(t, "access"), rapid.SampledFrom([]string{"red", "green", "blue"}).Draw(t, "word"))
			latest[f.ID] = f
			churned.apply(&store.Update{}, []store.Face{f})
		}
		var faces []store.Face
		for _, f := range latest {
			faces = append(faces, f)
		}
		rebuilt := catalogOf(faces...)
		if got, want := fmt.Sprint(answers(t, churned)), fmt.Sprint(answers(t, rebuilt)); got != want {
			t.Fatalf("got  %s\nwant %s", got, want)
		}
		for f := range facetCount {
			if len(churned.state.facets[f]) != len(rebuilt.state.facets[f]) || len(churned.state.byDoc) > 2*ids {
				t.Fatalf("facet %d has %d values, for %d documents", f, len(churned.state.facets[f]), len(churned.state.byDoc))
			}
		}
	})
}

// A small selection in a large catalog is sorted rather than walked, and a listing outlives writes.
func TestAListingKeepsItsSnapshot(t *testing.T) {
	var faces []store.Face
	for i := range 400 {
		faces = append(faces, face(fmt.Sprintf("s%03d", 399-i), wire.Active, skill.Public, map[bool]string{true: "rare", false: "common"}[i%100 == 0]))
	}
	c := catalogOf(faces...)
	rare := Filter{Tags: []string{"RARE"}}
	whole, _ := c.List(policy.Caller{}, &Query{})
	first, _ := c.List(policy.Caller{}, &Query{Filter: rare, Limit: 1})
	rest, _ := c.List(policy.Caller{}, &Query{Filter: rare, After: first.Next})
	c.apply(&store.Update{}, []store.Face{face("s199", wire.Yanked, skill.Public, ""), face("s1990", wire.Active, skill.Private, "rare")})
	for listing, want := range map[*Listing]string{whole: "400 s000 s399", first: "1 s099 s099", rest: "3 s199 s399"} {
		var ids []string
		for hit := range listing.Hits {
			if ids = append(ids, hit.ID()); hit.access() != skill.Public {
				t.Errorf("%s was listed", hit.ID())
			}
		}
		if got := fmt.Sprint(len(ids), " ", ids[0], " ", ids[len(ids)-1]); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
