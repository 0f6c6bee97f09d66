package service

import (
	"context"
	"crypto/sha256"
	"slices"
	"strings"
	"time"

	"github.com/skillregistry/skill-registry/internal/jsondoc"
	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/store"
	"github.com/skillregistry/skill-registry/wire"
)

// A Session is one request's caller, with a catalog that was confirmed after the request arrived.
// Get one from [Service.Begin], and don't keep it for another request.
type Session struct {
	policy.Caller
	svc *Service
}

// Credentials are what a request presents.
type Credentials struct {
	// Secret is a token or a JWT, or empty for an anonymous caller.
	Secret string
	// Account chooses among the identities that a JWT matches.
	Account string
}

// Begin authenticates a request. A bad credential is AUTH_REQUIRED, never an anonymous session.
func (s *Service) Begin(ctx context.Context, credentials Credentials) (Session, error) {
	if err := s.catalog.Confirm(); err != nil {
		return Session{}, err
	}
	if credentials.Secret == "" {
		return Session{svc: s}, nil
	}
	caller, err := s.authenticate(ctx, credentials)
	if err == nil && caller.Expired(time.Now()) {
		err = policy.BadCredential()
	}
	if err != nil {
		return Session{}, err
	}
	return Session{caller, s}, nil
}

// BeginPublish is Begin for a request that only publishes. It spares a known token the wait for
// the catalog, as the commit checks the token again under the head lock. If the request is refused
// before that, call Begin after all, so that a revoked token gets AUTH_REQUIRED and nothing else.
func (s *Service) BeginPublish(ctx context.Context, credentials Credentials) (Session, error) {
	if token := s.catalog.Token(hashToken(credentials.Secret)); token != nil && !callerOf(token.Identity).Expired(time.Now()) {
		return Session{callerOf(token.Identity), s}, nil
	}
	return s.Begin(ctx, credentials)
}

func (s *Service) authenticate(ctx context.Context, credentials Credentials) (policy.Caller, error) {
	if token := s.catalog.Token(hashToken(credentials.Secret)); token != nil {
		return callerOf(token.Identity), nil
	}
	if s.Issuers == nil || strings.Count(credentials.Secret, ".") != 2 {
		return policy.Caller{}, policy.BadCredential()
	}
	jwt, err := s.Issuers.Verify(ctx, credentials.Secret)
	if err != nil {
		return policy.Caller{}, err
	}
	now := time.Now()
	identities := slices.DeleteFunc(s.catalog.Identities(jwt.Issuer), func(i wire.Identity) bool { return callerOf(i).Expired(now) })
	identity, err := policy.MatchIdentity(identities, jwt.Claims, credentials.Account)
	if err != nil {
		return policy.Caller{}, err
	}
	caller := callerOf(identity)
	caller.Subject = jsondoc.Clip(strings.ReplaceAll(jwt.Subject, "\x00", ""))
	if !caller.Expired(jwt.Expiry) {
		caller.ExpiresAt = jwt.Expiry
	}
	return caller, nil
}

func callerOf(credential wire.Identity) policy.Caller {
	return policy.Caller{Account: credential.Account, Credential: credential.ID, Scopes: credential.Scopes, ExpiresAt: credential.ExpiresAt}
}

// A token is long and random, so a fast hash is enough.
func hashToken(secret string) store.Hash { return sha256.Sum256([]byte(secret)) }

// Me says who the caller is.
func (s Session) Me() (*wire.Me, error) {
	if err := s.Authenticated(); err != nil {
		return nil, err
	}
	return &wire.Me{Account: s.Account, Scopes: s.Scopes, Credential: s.Credential, ExpiresAt: s.ExpiresAt.UTC()}, nil
}

// write runs fn under the head lock, once the caller's credential is seen to be good under it.
func (s Session) write(ctx context.Context, fn func(*store.Tx) error) error {
	return s.svc.store.Write(ctx, s.confirmed(fn))
}

// read runs fn on a snapshot in which the caller's credential is good.
func (s Session) read(ctx context.Context, fn func(*store.Tx) error) error {
	return s.svc.store.Read(ctx, s.confirmed(fn))
}

func (s Session) confirmed(fn func(*store.Tx) error) func(*store.Tx) error {
	if s.Anonymous() {
		return fn
	}
	return func(tx *store.Tx) error {
		live, err := tx.Live(s.Credential)
		if err != nil {
			return err
		}
		if !live || s.Expired(time.Now()) {
			return policy.BadCredential()
		}
		return fn(tx)
	}
}

func (s Session) made(tx *store.Tx) wire.Made {
	return wire.Made{CreatedAt: tx.Now(), CreatedBy: s.Credential}
}
