package service

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/store"
	"github.com/skillregistry/skill-registry/wire"
)

const minAdminTokenLength = 24

// CheckAdminToken refuses a chosen admin token that is short, or that a header couldn't carry.
func CheckAdminToken(secret string) error {
	if secret != "" && (len(secret) < minAdminTokenLength || strings.ContainsFunc(secret, func(r rune) bool { return r <= ' ' || r > '~' })) {
		return fmt.Errorf("REGISTRY_ADMIN_TOKEN must have at least %d characters, all printable ASCII without spaces", minAdminTokenLength)
	}
	return nil
}

// Bootstrap creates the account admin and its token on the first start. If secret is given, that
// is the token, and it replaces an earlier one that differs. Otherwise the token is generated and
// returned, this once.
func (s *Service) Bootstrap(ctx context.Context, secret string) (generated string, err error) {
	err = s.store.Write(ctx, func(tx *store.Tx) error {
		old, err := tx.Bootstrap()
		switch {
		case err != nil:
			return err
		case old != nil && (secret == "" || old.Hash == hashToken(secret)):
			return nil
		case old != nil:
			tx.Retire(old)
			Session{}.auditRemoved(tx, store.Tokens, []store.Item{{ID: old.ID, Account: old.Account}})
		case secret == "":
			generated = newSecret()
			secret = generated
		}
		inUse, err := tx.HashInUse(hashToken(secret))
		if err != nil {
			return err
		}
		if inUse {
			return errors.New("REGISTRY_ADMIN_TOKEN is the secret of another token: choose a new value")
		}
		return addAdminToken(tx, "bootstrap", secret, true)
	})
	return generated, err
}

// MintAdminToken makes one more admin token, for someone who has the database but no token.
func MintAdminToken(ctx context.Context, db *store.Store) (string, error) {
	secret := newSecret()
	return secret, db.Write(ctx, func(tx *store.Tx) error { return addAdminToken(tx, "minted with database access", secret, false) })
}

func addAdminToken(tx *store.Tx, name, secret string, bootstrap bool) error {
	var registry Session
	account, err := tx.Account(policy.AdminAccount)
	if err == nil && account == nil {
		err = registry.addAccount(tx, &wire.Account{Name: policy.AdminAccount})
	}
	if err != nil {
		return err
	}
	ask := wire.NewIdentity{Account: policy.AdminAccount, Name: name, Scopes: []wire.Scope{wire.ScopeAdmin}}
	registry.addCredential(tx, store.Tokens, newToken(ask, secret), bootstrap)
	return nil
}

// Seed publishes descriptors as admin if the registry has never held a skill.
func (s *Service) Seed(ctx context.Context, descriptors [][]byte) error {
	job := &publishJob{
		caller:         policy.Caller{Scopes: []wire.Scope{wire.ScopeAdmin}},
		PublishOptions: PublishOptions{Account: policy.AdminAccount},
	}
	outcomes := make([]Outcome, len(descriptors))
	var err error
	if job.items, err = s.verify(ctx, s.admit(descriptors, outcomes), false); err != nil {
		return err
	}
	return s.store.Write(ctx, func(tx *store.Tx) error {
		if used, err := tx.HasSkills(); err != nil || used {
			return err
		}
		return s.decideAndSave(tx, []*publishJob{job})
	})
}
