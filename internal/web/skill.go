package web

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/skillregistry/skill-registry/internal/catalog"
	"github.com/skillregistry/skill-registry/internal/service/discover"
	"github.com/skillregistry/skill-registry/internal/service/domains"
	"github.com/skillregistry/skill-registry/internal/service/request"
	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/skill"
	"github.com/skillregistry/skill-registry/wire"
)

const skillsPath = "/ui/skills/"

// skillPages serves all that is under a skill's id. The request's path is already decoded, once.
func (v *visit) skillPages() error {
	id, rest, _ := strings.Cut(strings.TrimPrefix(v.Request.URL.Path, skillsPath), "/-/")
	switch rest {
	case "":
		return v.skill(id)
	case "versions":
		return v.versions(id)
	case "diff":
		return v.diff(id)
	default:
		return v.noPage()
	}
}

// A skillPage shows one version of a skill.
type skillPage struct {
	// Entry describes the version that is shown. Latest is empty if every version is yanked.
	wire.Entry
	Latest  string
	History history
	// The rest is empty if the caller may list the skill but not read it.
	Descriptor *skill.Descriptor
	Body       []byte
	Snippets   []snippet
	// RawURL is the descriptor in the API, if a browser can have it: the API doesn't read the cookie.
	RawURL string
}

func (v *visit) skill(id string) error {
	const versionsShown = 8
	h, err := v.history(id, "")
	if err != nil {
		return err
	}
	latest, err := v.latest(id)
	if err != nil {
		return err
	}
	want := v.query.Get("version")
	if want == "" && latest.ID == "" && len(h.Rows) > 0 {
		want = h.Rows[0].Version.Version // all are yanked, and the page says why
	}
	p := skillPage{Entry: latest, Latest: latest.Version}
	stored, err := discover.Get(v.Context(), v.Session, id, want, "")
	switch {
	case err == nil:
		err = v.describe(&p, stored, h)
	case latest.ID != "" && (errors.Is(err, skill.CodeAuthRequired) || errors.Is(err, skill.CodePermissionDenied)):
		p.Access, err = skill.Restricted, nil
		if row := h.find(want); row != nil {
			p.Version = row.Version
			p.Details = &wire.Details{Account: p.Details.Account, Status: row.Status, Reason: row.Reason, PublishedAt: row.PublishedAt}
		}
	}
	if err != nil {
		return err
	}
	h.ID, h.Current = p.ID, p.Version
	h.More = len(h.Rows) > versionsShown
	h.Rows = h.Rows[:min(len(h.Rows), versionsShown)]
	p.History = h
	return v.show(http.StatusOK, "skill", excerpt(60, p.Name), p)
}

// latest returns a skill's entry in lists, which is zero if it has none.
func (v *visit) latest(id string) (wire.Entry, error) {
	// Of the ids that start with it, an id sorts first.
	first := discover.Query{Filter: catalog.Filter{Prefixes: []string{id}}, Page: request.Page{Limit: 1}}
	found, err := v.site.discover().Search(v.Context(), v.Session, first)
	if err != nil {
		return wire.Entry{}, err
	}
	if entries := v.entries(found); len(entries) > 0 && policy.Key(entries[0].ID) == policy.Key(id) {
		return entries[0], nil
	}
	return wire.Entry{}, nil
}

// describe fills the page from a descriptor that the caller may read.
func (v *visit) describe(p *skillPage, stored *discover.Descriptor, h history) error {
	d, err := v.site.edition().Parse(stored.Body)
	if err != nil {
		return errors.New("a stored descriptor is damaged: " + stored.ID) // not wrapped, as it would read as the caller's fault
	}
	verified, err := domains.Verified(v.Session, stored.Account)
	if err != nil {
		return err
	}
	details := &wire.Details{
		Account: stored.Account, Tags: d.Tags, Status: stored.Status, Reason: stored.Reason, Trust: stored.Trust, Digest: stored.Digest,
	}
	if endpoint, err := url.Parse(d.Endpoint.URL); err == nil {
		details.VerifiedDomain = policy.VerifiedDomain(endpoint.Hostname(), verified)
	}
	if row := h.find(stored.Version); row != nil {
		details.PublishedAt = row.PublishedAt
	}
	skillAccess := p.Access
	if skillAccess == "" && len(h.Rows) > 0 {
		skillAccess = h.Rows[0].Access
	}
	open := policy.SightOf(v.site.edition(), false, cmp.Or(skillAccess, d.Access), d.Access) == policy.Readable
	u := usage{d, v.site.edition(), v.BaseURL, !open}
	if open {
		p.RawURL = v.site.link(u.path())
	}
	p.Entry = wire.Entry{Details: details, IndexEntry: skill.IndexEntry{
		ID: stored.ID, Name: d.Name, CapabilityType: d.CapabilityType, Description: d.Description, Access: d.Access, Version: d.Version,
	}}
	p.Descriptor, p.Body, p.Snippets = d, stored.Body, u.snippets()
	return nil
}
