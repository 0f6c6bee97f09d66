package service

import (
	"context"
	"fmt"

	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/store"
	"github.com/skillregistry/skill-registry/wire"
)

func needAccount(tx *store.Tx, name string) (*wire.Account, error) {
	account, err := tx.Account(name)
	if err == nil && account == nil {
		err = policy.NotFound("account", name)
	}
	return account, err
}

// Accounts lists accounts by name: all for an admin, and otherwise the caller's own.
func (s Session) Accounts(ctx context.Context, only string, paging Paging) (*wire.Page[wire.Account], error) {
	only, err := s.Oversees(only)
	if err != nil {
		return nil, err
	}
	var after string
	if err := decodeCursor("accounts", paging.Cursor, &after); err != nil {
		return nil, err
	}
	var accounts []wire.Account
	err = s.read(ctx, func(tx *store.Tx) (err error) {
		accounts, err = tx.Accounts(only, after, paging.limit()+1)
		return err
	})
	return cutPage("accounts", accounts, paging.limit(), func(a wire.Account) any { return a.Name }), err
}

// CreateAccount creates an account, and reserves the prefixes that come with its name.
func (s Session) CreateAccount(ctx context.Context, ask wire.NewAccount) (*wire.Account, error) {
	if err := s.Require(wire.ScopeAdmin); err != nil {
		return nil, err
	}
	if err := policy.CheckAccountName("/name", ask.Name); err != nil {
		return nil, err
	}
	account := &wire.Account{Name: ask.Name}
	return account, s.write(ctx, func(tx *store.Tx) error {
		existing, err := tx.Account(ask.Name)
		if err := needNew(existing == nil, err, fmt.Sprintf("the account %q exists", ask.Name)); err != nil {
			return err
		}
		return s.addAccount(tx, account)
	})
}

func (s Session) addAccount(tx *store.Tx, account *wire.Account) error {
	account.Made = s.made(tx)
	tx.SaveAccount(*account)
	tx.Audit(s.Caller, "account.create", account.Name, account.Name, nil)
	for _, text := range policy.AccountPrefixes(account.Name) {
		prefix, err := s.reserve(tx, wire.NewPrefix{Account: account.Name, Prefix: text}, prefixOfAccount)
		if err != nil {
			return err
		}
		account.ForeignIDs = append(account.ForeignIDs, prefix.ForeignIDs...)
	}
	return nil
}

// UpdateAccount disables an account, which stops its credentials and sources and leaves its
// skills, or enables it again.
func (s Session) UpdateAccount(ctx context.Context, name string, change wire.AccountChange) (account *wire.Account, err error) {
	if err := s.Require(wire.ScopeAdmin); err != nil {
		return nil, err
	}
	if change.Disabled == nil {
		return nil, policy.Invalid("/disabled", "is required", "boolean", "missing")
	}
	if name == policy.AdminAccount && *change.Disabled {
		return nil, policy.Conflict("protected", "the account admin can't be disabled, as it is the way back in: revoke its tokens instead", "")
	}
	err = s.write(ctx, func(tx *store.Tx) error {
		if account, err = needAccount(tx, name); err != nil || account.Disabled == *change.Disabled {
			return err
		}
		account.Disabled = *change.Disabled
		tx.SaveAccount(*account)
		tx.Audit(s.Caller, map[bool]string{true: "account.disable", false: "account.enable"}[account.Disabled], name, name, nil)
		return nil
	})
	return account, err
}
