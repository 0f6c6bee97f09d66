package api

import (
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/skillregistry/skill-registry/internal/service"
)

// An entrance is how a route's requests get in.
type entrance int

const (
	withSession entrance = iota // authenticated if they carry a credential, on a confirmed catalog
	publisher                   // the same, but the commit confirms the credential
	sessionless                 // rate-limited, and otherwise left alone
	probe                       // never refused: an overloaded replica is still alive
)

// A route is one operation of openapi.yaml. The service decides who may use it.
type route struct {
	method, path string
	// query lists the valid parameters. One that ends in "*" may be repeated.
	query    string
	entrance entrance
	handle   func(*call) error
}

func routes() []route {
	const (
		get, post, put, patch, del = http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete

		paged      = "limit cursor"
		listed     = "account limit cursor"
		publishing = "dry_run strict* account"
	)
	type s = service.Session
	return []route{
		{get, "/.well-known/skill-sharing", "type*", withSession, (*call).index},
		{get, "/accounts/:name/.well-known/skill-sharing", "type*", withSession, (*call).accountIndex},
		{get, "/skills", "q type* access* auth* tag* account* prefix* trust protocol include limit cursor", withSession, (*call).listSkills},
		{get, "/skills/:id", "version protocol", withSession, (*call).getSkill},
		{get, "/skills/:id/-/versions", paged, withSession, (*call).listVersions},
		{get, "/skills/:id/-/diff", "from to", withSession, (*call).diff},
		{get, "/changes", "cursor limit wait", withSession, (*call).changes},

		{post, "/skills", publishing, publisher, (*call).publish},
		{post, "/skills/-/batch", publishing, withSession, (*call).publishBatch},
		{post, "/skills/-/validate", "", sessionless, (*call).validate},
		{patch, "/skills/:id/-/versions/:version", "widen", withSession, (*call).setStatus},
		{del, "/skills/:id/-/versions/:version", "widen", withSession, (*call).deleteVersion},
		{del, "/skills/:id", "", withSession, remove(s.DeleteSkill)},
		{put, "/skills/:id/-/owner", "", withSession, (*call).transfer},

		{get, "/me", "", withSession, (*call).me},
		{get, "/accounts", listed, withSession, list(s.Accounts)},
		{post, "/accounts", "", withSession, create(s.CreateAccount)},
		{patch, "/accounts/:name", "", withSession, (*call).updateAccount},
		{get, "/accounts/:name/tokens", paged, withSession, list(s.Tokens)},
		{post, "/accounts/:name/tokens", "", withSession, (*call).createToken},
		{del, "/accounts/:name/tokens/:id", "cascade", withSession, (*call).revokeToken},
		{get, "/identities", listed, withSession, list(s.Identities)},
		{post, "/identities", "", withSession, create(s.CreateIdentity)},
		{del, "/identities/:id", "cascade", withSession, (*call).deleteIdentity},
		{get, "/grants", listed, withSession, list(s.Grants)},
		{post, "/grants", "", withSession, create(s.CreateGrant)},
		{del, "/grants/:id", "", withSession, remove(s.DeleteGrant)},
		{get, "/prefixes", listed, withSession, list(s.Prefixes)},
		{post, "/prefixes", "", withSession, create(s.CreatePrefix)},
		{del, "/prefixes/:id", "", withSession, remove(s.DeletePrefix)},
		{get, "/domains", listed, withSession, list(s.DomainClaims)},
		{post, "/domains", "", withSession, create(s.CreateDomain)},
		{del, "/domains/:id", "", withSession, remove(s.DeleteDomain)},
		{post, "/domains/:id/verify", "", withSession, (*call).verifyDomain},
		{get, "/sources", listed, withSession, list(s.Sources)},
		{post, "/sources", "", withSession, create(s.CreateSource)},
		{get, "/sources/:id", "", withSession, (*call).getSource},
		{del, "/sources/:id", "", withSession, remove(s.DeleteSource)},
		{post, "/sources/:id/sync", "", withSession, (*call).syncSource},
		{get, "/audit", "account actor credential action target since until limit cursor", withSession, (*call).audit},

		{get, "/healthz", "", probe, (*call).health},
		{get, "/readyz", "", probe, (*call).readiness},
		{get, "/metrics", "", withSession, (*call).metrics},
		{get, "/schema.json", "", sessionless, (*call).schema},
		{get, "/openapi.yaml", "", sessionless, (*call).openAPI},
	}
}

// serve makes Echo's handler for a route.
func (h *Handler) serve(r route) echo.HandlerFunc {
	valid := parseParameters(r.query)
	return func(c echo.Context) (err error) {
		// Echo lets a last parameter swallow further segments.
		for _, value := range c.ParamValues() {
			if value == "" || strings.Contains(value, "/") {
				return echo.ErrNotFound
			}
		}
		x := &call{Exchange: h.gate.Exchange(c.Response(), c.Request()), handler: h, echo: c}
		defer x.End()
		switch r.entrance {
		case withSession:
			err = x.BeginWithHeaders()
		case publisher:
			if err = x.BeginPublish(); err == nil {
				defer func() { err = x.unlessRevoked(err) }()
			}
		case sessionless:
			err = x.Admit()
		case probe:
		}
		if err == nil && h.traits.WireVersion != "" {
			err = h.edition.Negotiate(strings.Join(x.Request.Header.Values("SSP-Supported-Versions"), ","))
		}
		if err == nil {
			x.query, err = valid.parse(x.Request.URL.RawQuery)
		}
		if err != nil {
			return err
		}
		return r.handle(x)
	}
}
