package service

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"github.com/skillregistry/skill-registry/internal/origin"
	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/store"
	"github.com/skillregistry/skill-registry/wire"
)

// DomainClaims lists an account's claims on domains, proved or not.
func (s Session) DomainClaims(ctx context.Context, account string, paging Paging) (*wire.Page[wire.Domain], error) {
	page, err := listItems(ctx, s, store.Domains, account, paging, func(d wire.Domain) (string, wire.Made) { return d.ID, d.Made })
	if err != nil {
		return nil, err
	}
	for i := range page.Items {
		instruct(&page.Items[i])
	}
	return page, nil
}

// instruct adds where the token goes.
func instruct(d *wire.Domain) *wire.Domain {
	d.DNSName, d.URL = origin.ProofName(d.Domain), origin.ProofURL(d.Domain)
	return d
}

// CreateDomain claims a domain, and returns the token that will prove it.
func (s Session) CreateDomain(ctx context.Context, ask wire.NewDomain) (*wire.Domain, error) {
	var err error
	if ask.Account, err = s.ActFor(wire.ScopeManage, ask.Account); err != nil {
		return nil, err
	}
	if ask.Domain, err = policy.ParseDomain("/domain", ask.Domain); err != nil {
		return nil, err
	}
	d := &wire.Domain{ID: newID("dom"), NewDomain: ask, Status: wire.DomainPending, Token: "skill-registry-verification=" + strings.ToLower(rand.Text())}
	return instruct(d), s.write(ctx, func(tx *store.Tx) error {
		if err := s.roomFor(tx, store.Domains, ask.Account); err != nil {
			return err
		}
		d.Made = s.made(tx)
		tx.Audit(s.Caller, "domain.create", d.Account, d.ID, ask)
		inserted, err := tx.AddDomain(*d, nextDomainCheck(d, tx.Now()))
		return needNew(inserted, err, fmt.Sprintf("the account already claims %s", d.Domain))
	})
}

// DeleteDomain gives up a domain and its prefix. The ids under it keep their owner.
func (s Session) DeleteDomain(ctx context.Context, id string) error {
	return s.removeItem(ctx, store.Domains, id)
}

// VerifyDomain checks a domain's proof now.
func (s Session) VerifyDomain(ctx context.Context, id string) (*wire.Domain, error) {
	d, err := readItem[wire.Domain](ctx, s, store.Domains, id)
	if err != nil {
		return nil, err
	}
	return s.checkDomain(ctx, d)
}

func (s *Service) dueDomain(ctx context.Context) (job, error) {
	d, err := s.store.ClaimDomain(ctx)
	if d == nil {
		return nil, err
	}
	return func(ctx context.Context) error {
		if _, err := (Session{svc: s}).checkDomain(ctx, d); !isRefusal(err) { // it may have been deleted meanwhile
			return err
		}
		return nil
	}, nil
}

// checkDomain looks for the proof outside any transaction, and then records what it found.
func (s Session) checkDomain(ctx context.Context, claim *wire.Domain) (d *wire.Domain, err error) {
	missing := s.svc.Outside.ProveDomain(ctx, claim.Domain, claim.Token)
	if ctx.Err() != nil {
		return nil, fmt.Errorf("%w: the check was interrupted", store.ErrUnavailable)
	}
	err = s.write(ctx, func(tx *store.Tx) error {
		if d, err = store.Get[wire.Domain](tx, store.Domains, "", claim.ID); err != nil {
			return err
		}
		if d == nil {
			return policy.NotFound(store.Domains.Name, claim.ID)
		}
		before := d.Status
		d.Status, d.CheckedAt, d.Error = policy.DomainStatus(*d, missing == nil, tx.Now()), tx.Now(), ""
		if missing == nil {
			d.VerifiedAt = tx.Now()
		} else {
			d.Error = storable(missing.Error())
		}
		tx.SaveDomainCheck(*d, d.Status != before, nextDomainCheck(d, tx.Now()))
		if d.Status != before {
			action := map[string]string{wire.DomainVerified: "domain.verify", wire.DomainLapsed: "domain.lapse"}[d.Status]
			tx.Audit(s.Caller, action, d.Account, d.ID, d.NewDomain)
		}
		if d.Status != wire.DomainVerified {
			d.Prefix = ""
		} else if d.Prefix == "" && missing == nil {
			return s.reserveForDomain(tx, instruct(d))
		}
		instruct(d)
		return nil
	})
	return d, err
}

func (s Session) reserveForDomain(tx *store.Tx, d *wire.Domain) error {
	text := policy.DomainPrefix(d.Domain)
	prefix := wire.Prefix{ID: prefixID(text), NewPrefix: wire.NewPrefix{Account: d.Account, Prefix: text}, Kind: prefixOfDomain, Made: s.made(tx)}
	reserved, err := tx.Reserved(prefix.Prefix)
	if err != nil || !policy.MayReserve(d.Account, prefix.Prefix, reserved) {
		return err
	}
	inserted, err := tx.AddPrefix(prefix, d.ID)
	if inserted {
		d.Prefix = prefix.Prefix
		tx.Audit(s.Caller, "prefix.create", d.Account, prefix.ID, prefix.NewPrefix)
	}
	return err
}

// nextDomainCheck is soon while someone is likely to be setting up or mending the proof.
func nextDomainCheck(d *wire.Domain, now time.Time) time.Time {
	switch {
	case d.Status == wire.DomainPending && now.Sub(d.CreatedAt) < 24*time.Hour:
		return now.Add(10 * time.Minute)
	case d.Status == wire.DomainVerified && d.Error != "":
		return now.Add(time.Hour)
	default:
		return now.Add(24 * time.Hour)
	}
}
