package client_test

import (
	"testing"
	"time"

	"github.com/skillregistry/skill-registry/client"
	"github.com/skillregistry/skill-registry/internal/server"
	"github.com/skillregistry/skill-registry/skill"
	"github.com/skillregistry/skill-registry/wire"
)

func TestAccountsAndTokens(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	acme, globex := w.account("acme"), w.account("globex")
	name := func(a wire.Account) string { return a.Name }
	lists(t, w.admin.Accounts(ctx, client.ListOptions{}), name, "acme", "admin", "globex")
	lists(t, w.admin.Accounts(ctx, client.ListOptions{Account: "globex"}), name, "globex")

	must(w.admin.UpdateAccount(ctx, "globex", wire.AccountChange{Disabled: new(true)}))(t)
	refused(t, errorOf(globex.Me(ctx)), skill.CodeAuthRequired, "")

	expiry, manage := time.Now().Add(time.Hour).Truncate(time.Second), []wire.Scope{wire.ScopeManage}
	parent := must(acme.CreateToken(ctx, "acme", wire.NewToken{Name: "parent", Scopes: manage, ExpiresAt: expiry}))(t)
	child := must(w.client(parent.Token).CreateToken(ctx, "acme", wire.NewToken{Name: "child", Scopes: manage}))(t)
	if me := must(w.client(child.Token).Me(ctx))(t); me.Account != "acme" || me.Credential != child.ID || !me.ExpiresAt.Equal(expiry) {
		t.Errorf("the child is %+v", me)
	}
	nameAndSecret := func(token wire.Token) string { return token.Name + token.Token }
	lists(t, acme.Tokens(ctx, "acme"), nameAndSecret, "first", "parent", "child")
	succeeds(t, acme.RevokeToken(ctx, "acme", parent.ID, client.RevokeOptions{Cascade: true}))
	lists(t, acme.Tokens(ctx, "acme"), nameAndSecret, "first")
	refused(t, acme.RevokeToken(ctx, "acme", parent.ID, client.RevokeOptions{}), skill.CodeNotFound, "")
}

func TestIdentities(t *testing.T) {
	const issuer = "https://issuer.invalid" // contacted only when a JWT arrives
	w := newWorld(t, func(c *server.Config) { c.OIDCIssuers, c.OIDCAudiences = []string{issuer}, []string{"registry"} })
	acme, ctx := w.account("acme"), t.Context()
	var last *wire.Identity
	for _, subject := range []string{"a", "b", "c"} {
		last = must(acme.CreateIdentity(ctx, wire.NewIdentity{Issuer: issuer, Claims: map[string]string{"sub": subject}, Scopes: []wire.Scope{wire.ScopeRead}}))(t)
	}
	subject := func(i wire.Identity) string { return i.Claims["sub"] }
	lists(t, acme.Identities(ctx, client.ListOptions{}), subject, "a", "b", "c")
	succeeds(t, acme.DeleteIdentity(ctx, last.ID, client.RevokeOptions{}))
	lists(t, w.admin.Identities(ctx, client.ListOptions{Account: "acme"}), subject, "a", "b")
}

func TestGrants(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	acme, globex := w.account("acme"), w.account("globex")
	var grants []*wire.Grant
	for _, id := range []string{"acme/a", "acme/b", "acme/c"} {
		w.publish(acme, id, "1.0.0", `"public"`, `"private"`)
		grants = append(grants, must(acme.CreateGrant(ctx, wire.NewGrant{Grantee: "globex", Skill: id}))(t))
	}
	lists(t, acme.Grants(ctx, client.ListOptions{}), func(g wire.Grant) string { return g.Skill }, "acme/a", "acme/b", "acme/c")
	succeeds(t, acme.DeleteGrant(ctx, grants[1].ID))
	lists(t, globex.Skills(ctx, client.Query{}), entryID, "acme/a", "acme/c")
}

func TestPrefixes(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	w.account("acme")
	globex := w.account("globex")
	w.publish(globex, "com.acme.early", "1.0.0")
	prefix := must(w.admin.CreatePrefix(ctx, wire.NewPrefix{Account: "acme", Prefix: "com.acme."}))(t)
	if len(prefix.ForeignIDs) != 1 {
		t.Errorf("got %+v, want one foreign id", prefix)
	}
	kind := func(p wire.Prefix) string { return p.Kind }
	lists(t, w.admin.Prefixes(ctx, client.ListOptions{Account: "acme"}), kind, "account", "account", "admin")
	refused(t, errorOf(globex.Publish(ctx, tides("com.acme.late", "1.0.0"), client.PublishOptions{})), skill.CodePermissionDenied, "prefix_reserved")
	succeeds(t, w.admin.DeletePrefix(ctx, prefix.ID))
	w.publish(globex, "com.acme.late", "1.0.0")
}

func TestAudit(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	acme := w.account("acme")
	for _, id := range []string{"a", "b", "c"} {
		w.publish(acme, id, "1.0.0")
	}
	w.publish(w.admin, "d", "1.0.0")
	target := func(r wire.AuditRecord) string { return r.Target }
	yesterday := time.Now().AddDate(0, 0, -1)
	lists(t, w.admin.Audit(ctx, client.AuditQuery{Action: "skill", Since: yesterday}), target, "d", "c", "b", "a")
	lists(t, w.admin.Audit(ctx, client.AuditQuery{Until: yesterday}), target)
	lists(t, w.admin.Audit(ctx, client.AuditQuery{Target: "B"}), target, "b")
	for _, q := range []client.AuditQuery{{Actor: "acme"}, {Account: "acme", Action: "skill"}, {Credential: must(acme.Me(ctx))(t).Credential}} {
		lists(t, w.admin.Audit(ctx, q), target, "c", "b", "a")
	}
}
