package web

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/skillregistry/skill-registry/internal/catalog"
	"github.com/skillregistry/skill-registry/internal/service/discover"
	"github.com/skillregistry/skill-registry/internal/service/request"
	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/skill"
	"github.com/skillregistry/skill-registry/wire"
)

const (
	skillsPerPage = 20
	tagsOffered   = 12
)

// A listing is one page of a search, with the ways to narrow it.
type listing struct {
	State    state
	Text     string
	Total    int
	Skills   []wire.Entry
	Facets   []facet
	Chosen   []choice
	NextPage string
}

// OnlyClosest reports whether the page has skills, and none of them has a word of the query.
func (l *listing) OnlyClosest() bool {
	return len(l.Skills) > 0 && !slices.ContainsFunc(l.Skills, func(e wire.Entry) bool { return e.Details.Matched != wire.MatchedMeaning })
}

// A facet is one thing to filter by.
type facet struct {
	Title   string
	Choices []choice
}

// A choice is one value of a facet. Its link turns it on, or off if it is on.
type choice struct {
	Name, Value, Link string
	Count             int
	On                bool
}

// A state is all that a listing depends on. It is the listing's URL.
type state struct {
	Path   string
	values url.Values
}

func filterNames() []string { return []string{"type", "access", "trust", "tag"} }

func readState(path string, query url.Values) state {
	s := state{path, url.Values{}}
	for _, name := range []string{"q", "match", "cursor"} {
		if value := strings.TrimSpace(query.Get(name)); value != "" {
			s.values.Set(name, value)
		}
	}
	for _, name := range filterNames() {
		values := make([]string, len(query[name]))
		for i, value := range query[name] {
			values[i] = strings.ToLower(value)
		}
		slices.Sort(values)
		s.values[name] = slices.DeleteFunc(slices.Compact(values), func(value string) bool { return value == "" })
	}
	return s
}

// with links to the state with one parameter replaced, on its first page unless that is the cursor.
func (s state) with(name string, values ...string) string {
	changed := maps.Clone(s.values)
	changed.Del("cursor")
	changed[name] = values
	if query := changed.Encode(); query != "" {
		return s.Path + "?" + query
	}
	return s.Path
}

// FirstPage links to the start of the listing, or is empty there.
func (s state) FirstPage() string {
	if !s.values.Has("cursor") {
		return ""
	}
	return s.with("cursor")
}

// Unfiltered links to the same words with no filter.
func (s state) Unfiltered() string { return state{s.Path, url.Values{}}.with("q", s.values["q"]...) }

// Tagged links to the state narrowed by a tag.
func (s state) Tagged(tag string) string {
	if c := s.choice("tag", strings.ToLower(tag), 0); !c.On {
		return c.Link
	}
	return s.with("cursor")
}

func (s state) choice(name, value string, count int) choice {
	others := slices.DeleteFunc(slices.Clone(s.values[name]), func(other string) bool { return strings.EqualFold(other, value) })
	c := choice{Name: name, Value: value, Count: count, On: len(others) < len(s.values[name])}
	switch {
	case c.On:
		c.Link = s.with(name, others...)
	case name == "trust": // it takes one value
		c.Link = s.with(name, value)
	default:
		c.Link = s.with(name, append(others, value)...)
	}
	return c
}

// facet offers the counted values, and those that are on but match nothing, so that they can be turned off.
func (s state) facet(title, name string, counts []catalog.Count, most int) facet {
	f := facet{Title: title}
	for i, c := range counts {
		if i < most || slices.ContainsFunc(s.values[name], func(value string) bool { return strings.EqualFold(value, c.Value) }) {
			f.Choices = append(f.Choices, s.choice(name, c.Value, c.Count))
		}
	}
	for _, value := range s.values[name] {
		if !slices.ContainsFunc(f.Choices, func(c choice) bool { return strings.EqualFold(c.Value, value) }) {
			f.Choices = append(f.Choices, s.choice(name, value, 0))
		}
	}
	return f
}

// browse runs the search that the URL describes, over all skills or over some accounts'.
func (v *visit) browse(path string, accounts ...string) (*listing, error) {
	s := readState(v.site.link(path), v.query)
	ask := discover.Query{
		Text: s.values.Get("q"), Match: s.values.Get("match"),
		Filter: catalog.Filter{
			Types: s.values["type"], Access: s.values["access"], Tags: s.values["tag"], Trust: s.values.Get("trust"), Accounts: accounts,
		},
		Page: request.Page{Limit: skillsPerPage, Cursor: s.values.Get("cursor")},
	}
	found, err := v.site.discover().Search(v.Context(), v.Session, ask)
	if err != nil {
		return nil, err
	}
	l := &listing{State: s, Text: ask.Text, Total: found.Total, Skills: v.entries(found)}
	if found.NextCursor != "" {
		l.NextPage = s.with("cursor", found.NextCursor)
	}
	for _, name := range filterNames() {
		for _, value := range s.values[name] {
			l.Chosen = append(l.Chosen, s.choice(name, value, 0))
		}
	}
	l.Facets, err = v.facets(s, ask)
	return l, err
}

func (v *visit) entries(found discover.Listing) []wire.Entry {
	var entries []wire.Entry
	for hit := range found.Hits {
		entries = append(entries, wire.Entry{IndexEntry: hit.IndexEntry(v.SkillsURL()), Details: found.Details(hit)})
	}
	return entries
}

func (v *visit) facets(s state, ask discover.Query) ([]facet, error) {
	counts, err := v.site.discover().Count(v.Context(), v.Session, ask)
	if err != nil {
		return nil, err
	}
	var trust []catalog.Count
	if v.site.edition().Traits().Proofs {
		ask.Page = request.Page{Limit: 1}
		for _, ask.Trust = range []string{wire.Verified, wire.Unverified} {
			found, err := v.site.discover().Search(v.Context(), v.Session, ask)
			if err != nil {
				return nil, err
			}
			if found.Total > 0 {
				trust = append(trust, catalog.Count{Value: ask.Trust, Count: found.Total})
			}
		}
	}
	return slices.DeleteFunc([]facet{
		s.facet("Type", "type", counts.Types, len(counts.Types)),
		s.facet("Access", "access", counts.Access, len(counts.Access)),
		s.facet("Trust", "trust", trust, len(trust)),
		s.facet("Tags", "tag", counts.Tags, tagsOffered),
	}, func(f facet) bool { return f.Choices == nil }), nil
}

type homePage struct {
	*listing
	// Fresh is true before any search, filter or paging.
	Fresh   bool
	BaseURL string
	Edition skill.Edition
}

func (v *visit) home() error {
	l, err := v.browse("/")
	if err != nil {
		return err
	}
	title := "Find a skill"
	if l.Text != "" {
		title = excerpt(60, policy.Redact(l.Text))
	}
	return v.show(http.StatusOK, "home", title, homePage{l, l.State.values.Encode() == "", v.BaseURL, v.site.edition()})
}
