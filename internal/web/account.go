package web

import (
	"net/http"
	"strings"

	"github.com/skillregistry/skill-registry/internal/service"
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
	if p.Domains, err = v.Session.Domains(p.Name); err != nil {
		return err
	}
	if p.Listing, err = v.browse(accountsPath+p.Name, p.Name); err != nil {
		return err
	}
	if _, refused := v.Session.ActFor(wire.ScopeManage, p.Name); refused == nil {
		ctx := v.Request.Context()
		if p.Claims, err = v.Session.DomainClaims(ctx, p.Name, service.Paging{}); err != nil {
			return err
		}
		if p.Sources, err = v.Session.Sources(ctx, p.Name, service.Paging{}); err != nil {
			return err
		}
	}
	return v.show(http.StatusOK, "account", p.Name, p)
}
