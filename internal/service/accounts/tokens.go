package accounts

import (
	"context"
	"crypto/rand"

	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/skillregistry/skill-registry/internal/db"
	"github.com/skillregistry/skill-registry/internal/service/auth"
	"github.com/skillregistry/skill-registry/internal/service/owned"
	"github.com/skillregistry/skill-registry/internal/service/request"
	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/wire"
)

// Tokens lists an account's tokens, without their secrets.
func Tokens(ctx context.Context, s auth.Session, account string, page request.Page) (*wire.Page[wire.Token], error) {
	tokens, err := owned.List(ctx, s, db.Tokens, db.Credential.Token, account, page)
	if err == nil && !s.Catalog().HasAccount(account) {
		return nil, policy.NotFound("account", account)
	}
	return tokens, err
}

// CreateToken makes a token, and returns its secret this once.
func CreateToken(ctx context.Context, s auth.Session, account string, ask wire.NewToken) (token wire.Token, err error) {
	if account, err = s.ActFor(wire.ScopeManage, account); err != nil {
		return token, err
	}
	if ask.Name == "" {
		return token, policy.Invalid("/name", "is required: say what the token is for", "a non-empty string", "missing")
	}
	secret := newSecret()
	c := newToken(account, ask, secret)
	err = createCredential(ctx, s, db.Tokens, c)
	token = c.Token()
	token.Token = secret
	return token, err
}

// AddLoginToken makes the token of a device's login that a caller has approved. Unlike CreateToken it
// needs no scope, so the token only stands in for its approver's credential, and is revoked with that.
func AddLoginToken(tx *db.ChangeTx, by policy.Caller, ask wire.NewToken) (secret string, err error) {
	tx.RetireExpiredLogins(by.Account)
	if err := owned.NeedRoom(tx, by, db.Tokens, by.Account); err != nil {
		return "", err
	}
	secret = newSecret()
	c := newToken(by.Account, ask, secret)
	c.FromLogin = true
	addCredential(tx, by, db.Tokens, c)
	return secret, nil
}

func revokeLogins(tx *db.ChangeTx, by policy.Caller, approver string) error {
	revoked, err := tx.RevokeLogins(approver)
	owned.AuditDeleted(tx, by, revoked...)
	return err
}

func newSecret() string { return policy.TokenPrefix + rand.Text() + rand.Text()[:18] }

func newToken(account string, ask wire.NewToken, secret string) *db.Credential {
	return &db.Credential{
		Owned: db.Owned{ID: owned.NewID("tok"), Account: account},
		Name:  ask.Name, Scopes: ask.Scopes, ExpiresAt: zeronull.Timestamptz(ask.ExpiresAt), Hash: auth.HashToken(secret),
	}
}

// RevokeToken revokes a token and, with cascade, deletes what it created.
func RevokeToken(ctx context.Context, s auth.Session, account, id string, cascade bool) error {
	return revoke(ctx, s, db.Tokens, account, id, cascade)
}
