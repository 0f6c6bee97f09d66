package db

import (
	"time"

	"github.com/skillregistry/skill-registry/wire"
)

// An Account owns skills and credentials.
type Account struct {
	Name        string
	Disabled    bool
	StoredBytes int64
	CreatedAt   time.Time
	CreatedBy   string
}

// Wire returns the account as the API shows it.
func (a Account) Wire() wire.Account {
	creation := wire.Creation{CreatedAt: a.CreatedAt, CreatedBy: a.CreatedBy}
	return wire.Account{Name: a.Name, Disabled: a.Disabled, StoredBytes: a.StoredBytes, Made: creation}
}

// Account returns an account, or nil.
func (tx *Tx) Account(name string) (*Account, error) {
	return queryRow[Account](tx, `SELECT name, disabled, stored_bytes, created_at, created_by FROM accounts WHERE name = $1`, name)
}

// Accounts lists accounts by name. Only, if not empty, confines the list to one.
func (tx *Tx) Accounts(only, after string, limit int) ([]Account, error) {
	return queryRows[Account](tx, `
		SELECT name, disabled, stored_bytes, created_at, created_by FROM accounts
		WHERE $1 IN ('', name) AND name > $2 ORDER BY name LIMIT $3`, only, after, limit)
}

// SaveAccount inserts an account, or updates whether it is disabled.
func (tx *ChangeTx) SaveAccount(a Account) {
	tx.changeAccount(a.Name, `
		INSERT INTO accounts (name, disabled, created_at, created_by) VALUES ($1, $2, $3, $4)
		ON CONFLICT (name) DO UPDATE SET disabled = excluded.disabled`, a.Name, a.Disabled, a.CreatedAt, a.CreatedBy)
}

// AddStoredBytes changes how much an account is counted as storing. No catalog holds that.
func (tx *ChangeTx) AddStoredBytes(account string, delta int64) {
	tx.exec(`UPDATE accounts SET stored_bytes = stored_bytes + $2 WHERE name = $1`, account, delta)
}
