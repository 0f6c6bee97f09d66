package service

import (
	"context"
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"strings"

	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/store"
	"github.com/skillregistry/skill-registry/wire"
)

// Grants lists the grants that an account has given.
func (s Session) Grants(ctx context.Context, account string, paging Paging) (*wire.Page[wire.Grant], error) {
	return listItems(ctx, s, store.Grants, account, paging, func(g wire.Grant) (string, wire.Made) { return g.ID, g.Made })
}

// CreateGrant lets an account, or every account, see one skill or all of an owner's.
func (s Session) CreateGrant(ctx context.Context, ask wire.NewGrant) (*wire.Grant, error) {
	owner, err := s.ActFor(wire.ScopeManage, ask.Account)
	if err != nil {
		return nil, err
	}
	if ask.Grantee != wire.Everyone {
		if err := policy.CheckAccountName("/grantee", ask.Grantee); err != nil {
			return nil, err
		}
	}
	grant := &wire.Grant{ID: newID("grt"), NewGrant: wire.NewGrant{Account: owner, Grantee: ask.Grantee}}
	return grant, s.write(ctx, func(tx *store.Tx) error {
		if ask.Skill != "" {
			h, err := s.ownHistory(tx, ask.Skill)
			if err != nil {
				return err
			}
			if ask.Account != "" && ask.Account != h.Skill.Account {
				return policy.Invalid("/account", "is not the skill's owner", h.Skill.Account, ask.Account)
			}
			grant.Account, grant.Skill = h.Skill.Account, h.Skill.ID
		}
		if ask.Grantee != wire.Everyone {
			if _, err := needAccount(tx, ask.Grantee); err != nil {
				return err
			}
		}
		if err := s.roomFor(tx, store.Grants, grant.Account); err != nil {
			return err
		}
		grant.Made = s.made(tx)
		tx.Audit(s.Caller, "grant.create", grant.Account, grant.ID, grant.NewGrant)
		inserted, err := tx.AddGrant(*grant)
		return needNew(inserted, err, "the same grant exists")
	})
}

// DeleteGrant withdraws a grant.
func (s Session) DeleteGrant(ctx context.Context, id string) error {
	return s.removeItem(ctx, store.Grants, id)
}

// What reserved a prefix.
const (
	prefixOfAccount = "account"
	prefixOfAdmin   = "admin"
	prefixOfDomain  = "domain"
)

// prefixID is derived, so that prefixes reserved together are listed in the same order everywhere.
func prefixID(prefix string) string {
	sum := sha256.Sum256([]byte(prefix))
	return "pfx_" + strings.ToLower(base32.StdEncoding.EncodeToString(sum[:10]))
}

// Prefixes lists the prefixes that an account holds.
func (s Session) Prefixes(ctx context.Context, account string, paging Paging) (*wire.Page[wire.Prefix], error) {
	return listItems(ctx, s, store.Prefixes, account, paging, func(p wire.Prefix) (string, wire.Made) { return p.ID, p.Made })
}

// CreatePrefix reserves a prefix for an account, and reports the other accounts' ids under it.
func (s Session) CreatePrefix(ctx context.Context, ask wire.NewPrefix) (prefix *wire.Prefix, err error) {
	if ask.Account, err = s.ActFor(wire.ScopeAdmin, ask.Account); err != nil {
		return nil, err
	}
	if err := policy.CheckPrefix("/prefix", ask.Prefix); err != nil {
		return nil, err
	}
	ask.Prefix = policy.Key(ask.Prefix)
	err = s.write(ctx, func(tx *store.Tx) error {
		if err := s.roomFor(tx, store.Prefixes, ask.Account); err != nil {
			return err
		}
		if prefix, err = s.reserve(tx, ask, prefixOfAdmin); err != nil {
			return err
		}
		tx.Audit(s.Caller, "prefix.create", ask.Account, prefix.ID, ask)
		return nil
	})
	return prefix, err
}

// reserve is for admins only: the foreign ids that it reports may be private.
func (s Session) reserve(tx *store.Tx, ask wire.NewPrefix, kind string) (*wire.Prefix, error) {
	prefix := &wire.Prefix{ID: prefixID(ask.Prefix), NewPrefix: ask, Kind: kind, Made: s.made(tx)}
	inserted, err := tx.AddPrefix(*prefix, "")
	if err := needNew(inserted, err, fmt.Sprintf("the prefix %q is already reserved", ask.Prefix)); err != nil {
		return nil, err
	}
	prefix.ForeignIDs, err = tx.ForeignIDs(ask.Prefix, ask.Account)
	return prefix, err
}

// DeletePrefix releases a prefix that an admin reserved. The ids under it keep their owners.
func (s Session) DeletePrefix(ctx context.Context, id string) error {
	if err := s.Require(wire.ScopeAdmin); err != nil {
		return err
	}
	return s.write(ctx, func(tx *store.Tx) error {
		prefix, err := getItem[wire.Prefix](s, tx, store.Prefixes, id)
		if err != nil {
			return err
		}
		if prefix.Kind != prefixOfAdmin {
			return policy.Conflict("protected", fmt.Sprintf("the prefix %q comes with its %s, and stays as long as that does", prefix.Prefix, prefix.Kind), "")
		}
		return s.remove(tx, store.Prefixes, "", id)
	})
}
