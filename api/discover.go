package api

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/skillregistry/skill-registry/internal/catalog"
	"github.com/skillregistry/skill-registry/internal/gate"
	"github.com/skillregistry/skill-registry/internal/service"
	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/wire"
)

func (x *call) index() error { return x.sendIndex("Skill Registry", nil) }

func (x *call) accountIndex() error {
	name := policy.Key(x.param("name"))
	if _, err := x.Session.Domains(name); err != nil {
		return err
	}
	return x.sendIndex(name, []string{name})
}

func (x *call) sendIndex(provider string, accounts []string) error {
	listing, err := x.Session.List(service.Search{Filter: catalog.Filter{Types: x.query.Values["type"], Accounts: accounts}})
	if err != nil {
		return err
	}
	return x.sendListing(&listingEncoder{
		Listing: listing, skillsURL: x.SkillsURL(),
		head: `{` + x.protocolMember() + `,"provider":{"name":"` + provider + `","url":"` + x.BaseURL() + `"},`,
	})
}

func (x *call) protocolMember() string {
	return `"protocol":{"version":"` + x.handler.traits.ProtocolVersion + `"}`
}

func (x *call) listSkills() error {
	q := &x.query
	ask := service.Search{Text: q.Get("q"), Paging: q.paging(), Filter: catalog.Filter{
		Types: q.Values["type"], Access: q.Values["access"], Auth: q.Values["auth"], Tags: q.Values["tag"],
		Accounts: q.Values["account"], Prefixes: q.Values["prefix"], Protocol: q.Get("protocol"), Trust: q.Get("trust"),
	}}
	if q.Has("include") {
		_, err := policy.OneOf("/include", q.Get("include"), []string{"details"})
		q.fail(err)
	}
	if q.err != nil {
		return q.err
	}
	listing, err := x.Session.List(ask)
	if err != nil {
		return err
	}
	enc := &listingEncoder{Listing: listing, skillsURL: x.SkillsURL(), head: `{`, totals: true, details: q.Has("include")}
	if x.handler.traits.ListsDescriptors {
		enc.head += x.protocolMember() + `,`
		enc.body = func(hit catalog.Hit) ([]byte, error) { return x.Session.Body(x.ctx(), hit) }
	}
	return x.sendListing(enc)
}

func (x *call) getSkill() error {
	d, err := x.Session.Descriptor(x.ctx(), x.param("id"), x.query.Get("version"), x.query.Get("protocol"))
	if err != nil {
		return err
	}
	// One array backs three headers, as this is the busiest route.
	values := [...]string{`"` + d.Digest + `"`, string(d.Status), d.Digest}
	h := x.Writer.Header()
	h["Etag"], h[wire.HeaderStatus], h[wire.HeaderDigest] = values[0:1:1], values[1:2:2], values[2:3:3]
	if d.Reason != "" {
		h.Set(wire.HeaderReason, url.PathEscape(d.Reason))
	}
	if d.Trust != nil {
		trust := d.Trust.Status
		if d.Trust.Reason != "" {
			trust += "; reason=" + d.Trust.Reason
		}
		h.Set(wire.HeaderTrust, trust)
	}
	return x.Send(http.StatusOK, gate.JSON, d.Body)
}

func (x *call) listVersions() error {
	paging := x.query.paging()
	if x.query.err != nil {
		return x.query.err
	}
	return x.ok(x.Session.Versions(x.ctx(), x.param("id"), paging))
}

func (x *call) diff() error {
	return x.ok(x.Session.Diff(x.ctx(), x.param("id"), x.query.Get("from"), x.query.Get("to")))
}

func (x *call) changes() error {
	paging, wait := x.query.paging(), x.query.integer("wait", 0, int(service.MaxWait.Seconds()))
	if x.query.err != nil {
		return x.query.err
	}
	ctx, cancel := context.WithTimeout(x.ctx(), time.Duration(wait)*time.Second)
	defer cancel()
	if wait > 0 {
		if err := x.Wait(); err != nil {
			return err
		}
		defer context.AfterFunc(x.handler.serving, cancel)()
	}
	return x.ok(x.Session.Changes(ctx, paging, x.SkillsURL()))
}
