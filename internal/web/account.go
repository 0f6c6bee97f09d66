package web

import (
	"strings"

	"github.com/skillregistry/skill-registry/internal/service/domains"
	"github.com/skillregistry/skill-registry/internal/service/request"
	"github.com/skillregistry/skill-registry/internal/service/sources"
	"github.com/skillregistry/skill-registry/wire"
)

const accountsPath = "/ui/accounts/"

type accountPage struct {
	Name    string
	Domains []string
	Listing *listing
	// Claims and Sources are nil unless the caller manages the account.
	Claims  *wire.Page[wire.Domain]
	Sources *wire.Page[wire.Source]
}

func (v *visit) account() (err error) {
	p := accountPage{Name: strings.TrimPrefix(v.Request.URL.Path, accountsPath)}
	if p.Domains, err = domains.Verified(v.Session, p.Name); err != nil {
		return err
	}
	if p.Listing, err = v.browse(accountsPath+p.Name, p.Name); err != nil {
		return err
	}
	if _, refused := v.Session.ActFor(wire.ScopeManage, p.Name); refused == nil {
		if p.Claims, err = domains.List(v.Context(), v.Session, p.Name, request.Page{}); err != nil {
			return err
		}
		if p.Sources, err = sources.List(v.Context(), v.Session, p.Name, request.Page{}); err != nil {
			return err
		}
	}
	return v.show(p.Listing.status(), "account", p.Name, p)
}
