package api

import (
	"cmp"
	"context"
	"net/http"

	"github.com/skillregistry/skill-registry/internal/service"
	"github.com/skillregistry/skill-registry/store"
	"github.com/skillregistry/skill-registry/wire"
)

// list, create and remove make the handlers that every kind of item has.

func list[T any](page func(service.Session, context.Context, string, service.Paging) (*wire.Page[T], error)) func(*call) error {
	return func(x *call) error {
		paging := x.query.paging()
		if x.query.err != nil {
			return x.query.err
		}
		return x.ok(page(x.Session, x.ctx(), cmp.Or(x.param("name"), x.query.Get("account")), paging))
	}
}

func create[Ask, T any](add func(service.Session, context.Context, Ask) (*T, error)) func(*call) error {
	return func(x *call) error {
		ask, err := decode[Ask](x)
		if err != nil {
			return err
		}
		return x.created(add(x.Session, x.ctx(), ask))
	}
}

func remove(drop func(service.Session, context.Context, string) error) func(*call) error {
	return func(x *call) error { return x.noContent(drop(x.Session, x.ctx(), x.param("id"))) }
}

func (x *call) me() error { return x.ok(x.Session.Me()) }

func (x *call) updateAccount() error {
	change, err := decode[wire.AccountChange](x)
	if err != nil {
		return err
	}
	return x.ok(x.Session.UpdateAccount(x.ctx(), x.param("name"), change))
}

func (x *call) createToken() error {
	ask, err := decode[wire.NewToken](x)
	if err != nil {
		return err
	}
	return x.created(x.Session.CreateToken(x.ctx(), x.param("name"), ask))
}

func (x *call) revokeToken() error {
	cascade := x.query.flag("cascade")
	if x.query.err != nil {
		return x.query.err
	}
	return x.noContent(x.Session.RevokeToken(x.ctx(), x.param("name"), x.param("id"), cascade))
}

func (x *call) deleteIdentity() error {
	cascade := x.query.flag("cascade")
	if x.query.err != nil {
		return x.query.err
	}
	return x.noContent(x.Session.DeleteIdentity(x.ctx(), x.param("id"), cascade))
}

func (x *call) verifyDomain() error {
	if err := x.Wait(); err != nil {
		return err
	}
	return x.ok(x.Session.VerifyDomain(x.ctx(), x.param("id")))
}

func (x *call) getSource() error { return x.ok(x.Session.Source(x.ctx(), x.param("id"))) }

func (x *call) syncSource() error {
	if err := x.Wait(); err != nil {
		return err
	}
	source, ended, err := x.Session.SyncSource(x.ctx(), x.param("id"))
	if err == nil && !ended {
		return x.json(http.StatusAccepted, source)
	}
	return x.ok(source, err)
}

func (x *call) audit() error {
	q := &x.query
	paging := q.paging()
	filter := store.AuditFilter{
		Account: q.Get("account"), Actor: q.Get("actor"), Credential: q.Get("credential"), Action: q.Get("action"), Target: q.Get("target"),
		Since: q.time("since"), Until: q.time("until"),
	}
	if q.err != nil {
		return q.err
	}
	return x.ok(x.Session.Audit(x.ctx(), filter, paging))
}
