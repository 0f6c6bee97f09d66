package client_test

import (
	"testing"

	"github.com/skillregistry/skill-registry/client"
	"github.com/skillregistry/skill-registry/skill"
	"github.com/skillregistry/skill-registry/wire"
)

func TestDomains(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	acme := w.account("acme")
	var last *wire.Domain
	for _, name := range []string{"a.example", "b.example", "c.example"} {
		last = must(acme.CreateDomain(ctx, wire.NewDomain{Domain: name}))(t)
	}
	if checked := must(acme.VerifyDomain(ctx, last.ID))(t); checked.Status != wire.DomainPending || checked.Error == "" {
		t.Errorf("with no proof, got %+v", checked)
	}
	name := func(d wire.Domain) string { return d.Domain }
	lists(t, acme.Domains(ctx, client.ListOptions{}), name, "a.example", "b.example", "c.example")
	succeeds(t, acme.DeleteDomain(ctx, last.ID))
	lists(t, acme.Domains(ctx, client.ListOptions{}), name, "a.example", "b.example")
}

func TestSources(t *testing.T) {
	upstream, w, ctx := newWorld(t), newWorld(t), t.Context()
	var ids []string
	for _, name := range []string{"a", "b", "c"} {
		upstream.publish(upstream.account(name), name+"/tides", "1.0.0")
		source := must(w.admin.CreateSource(ctx, wire.NewSource{URL: upstream.url + "/accounts/" + name + "/.well-known/skill-sharing"}))(t)
		if status := must(w.admin.SyncSource(ctx, source.ID))(t).Status; status.State != wire.SourceOK || status.Skills != 1 {
			t.Errorf("the sync gave %+v", status)
		}
		ids = append(ids, source.ID)
	}
	lists(t, w.stranger.Skills(ctx, client.Query{}), entryID, "a/tides", "b/tides", "c/tides")
	lists(t, w.admin.Sources(ctx, client.ListOptions{}), func(s wire.Source) string { return s.ID }, ids...)
	if source := must(w.admin.Source(ctx, ids[0]))(t); source.Status.SucceededAt.IsZero() {
		t.Errorf("got %+v", source)
	}
	succeeds(t, w.admin.DeleteSource(ctx, ids[0]))
	refused(t, errorOf(w.admin.Source(ctx, ids[0])), skill.CodeNotFound, "")
}
