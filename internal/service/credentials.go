package service

import (
	"context"
	"crypto/rand"
	"slices"
	"time"

	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/store"
	"github.com/skillregistry/skill-registry/wire"
)

// Tokens lists an account's tokens, without their secrets.
func (s Session) Tokens(ctx context.Context, account string, paging Paging) (*wire.Page[wire.Token], error) {
	page, err := listItems(ctx, s, store.Tokens, account, paging, func(t wire.Token) (string, wire.Made) { return t.ID, t.Made })
	if err == nil && !s.svc.catalog.HasAccount(account) {
		return nil, policy.NotFound("account", account)
	}
	return page, err
}

// CreateToken makes a token, and returns its secret this once.
func (s Session) CreateToken(ctx context.Context, account string, ask wire.NewToken) (*wire.Token, error) {
	account, err := s.ActFor(wire.ScopeManage, account)
	if err != nil {
		return nil, err
	}
	if ask.Name == "" {
		return nil, policy.Invalid("/name", "is required: say what the token is for", "a non-empty string", "missing")
	}
	secret := newSecret()
	c := newToken(wire.NewIdentity{Account: account, Name: ask.Name, Scopes: ask.Scopes, ExpiresAt: ask.ExpiresAt}, secret)
	if err := s.createCredential(ctx, store.Tokens, c); err != nil {
		return nil, err
	}
	return &wire.Token{
		ID: c.ID, Account: account, NewToken: wire.NewToken{Name: c.Name, Scopes: c.Scopes, ExpiresAt: c.ExpiresAt}, Made: c.Made, Token: secret,
	}, nil
}

func newSecret() string { return policy.TokenPrefix + rand.Text() + rand.Text()[:18] }

func newToken(ask wire.NewIdentity, secret string) *store.Credential {
	return &store.Credential{Identity: wire.Identity{ID: newID("tok"), NewIdentity: ask}, Hash: hashToken(secret)}
}

// RevokeToken revokes a token and, with cascade, removes what it made.
func (s Session) RevokeToken(ctx context.Context, account, id string, cascade bool) error {
	return s.revoke(ctx, store.Tokens, account, id, cascade)
}

// Identities lists an account's OpenID Connect identities.
func (s Session) Identities(ctx context.Context, account string, paging Paging) (*wire.Page[wire.Identity], error) {
	return listItems(ctx, s, store.Identities, account, paging, func(i wire.Identity) (string, wire.Made) { return i.ID, i.Made })
}

// CreateIdentity lets the JWTs of a trusted issuer that carry certain claims act for an account.
func (s Session) CreateIdentity(ctx context.Context, ask wire.NewIdentity) (*wire.Identity, error) {
	var err error
	if ask.Account, err = s.ActFor(wire.ScopeManage, ask.Account); err != nil {
		return nil, err
	}
	if trusted := s.svc.Issuers.Names(); !slices.Contains(trusted, ask.Issuer) {
		return nil, policy.Invalid("/issuer", "is not a trusted issuer: an admin lists those with --oidc-issuer", trusted, ask.Issuer)
	}
	if err := policy.CheckClaims(ask.Claims); err != nil {
		return nil, err
	}
	c := &store.Credential{Identity: wire.Identity{ID: newID("idn"), NewIdentity: ask}}
	return &c.Identity, s.createCredential(ctx, store.Identities, c)
}

// DeleteIdentity removes an identity and, with cascade, what it made.
func (s Session) DeleteIdentity(ctx context.Context, id string, cascade bool) error {
	return s.revoke(ctx, store.Identities, "", id, cascade)
}

func (s Session) createCredential(ctx context.Context, kind store.Kind, c *store.Credential) (err error) {
	if c.Scopes, err = policy.CheckCredential(c.Name, c.Scopes, c.ExpiresAt, time.Now()); err != nil {
		return err
	}
	if c.ExpiresAt, err = s.Confer(c.Scopes, c.ExpiresAt); err != nil {
		return err
	}
	c.ExpiresAt = c.ExpiresAt.UTC().Truncate(time.Microsecond) // as it is stored
	return s.write(ctx, func(tx *store.Tx) error {
		if err := s.roomFor(tx, kind, c.Account); err != nil {
			return err
		}
		s.addCredential(tx, kind, c, false)
		return nil
	})
}

func (s Session) addCredential(tx *store.Tx, kind store.Kind, c *store.Credential, bootstrap bool) {
	c.Made = s.made(tx)
	tx.AddCredential(*c, bootstrap)
	details := map[string]any{"name": c.Name, "scopes": c.Scopes}
	if kind == store.Identities {
		details["issuer"], details["claims"] = c.Issuer, c.Claims
	}
	tx.Audit(s.Caller, kind.Name+".create", c.Account, c.ID, details)
}

// revoke with cascade also works on a credential that is already revoked, as the need to cascade
// is often seen later. It reaches into other accounts only for an admin.
func (s Session) revoke(ctx context.Context, kind store.Kind, account, id string, cascade bool) error {
	account, err := s.Oversees(account)
	if err != nil {
		return err
	}
	reach, _ := s.Oversees("")
	return s.write(ctx, func(tx *store.Tx) error {
		if !cascade {
			return s.remove(tx, kind, account, id)
		}
		lineage, err := tx.Lineage(id, account)
		if err != nil {
			return err
		}
		removed, err := tx.Remove(kind, account, id)
		if err != nil {
			return err
		}
		s.auditRemoved(tx, kind, removed)
		count := len(removed)
		for _, made := range []store.Kind{store.Tokens, store.Identities, store.Grants, store.Prefixes, store.Domains, store.Sources} {
			if removed, err = tx.RemoveMadeBy(made, reach, lineage); err != nil {
				return err
			}
			s.auditRemoved(tx, made, removed)
			count += len(removed)
		}
		if count == 0 {
			return policy.NotFound(kind.Name, id)
		}
		return nil
	})
}
