package store

import (
	"encoding/hex"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/skillregistry/skill-registry/wire"
)

// Account returns an account, or nil.
func (tx *Tx) Account(name string) (*wire.Account, error) {
	return first[wire.Account](tx, `SELECT to_json(a) FROM accounts a WHERE name = $1`, name)
}

// Accounts lists accounts by name. Only, if not empty, confines the list to one.
func (tx *Tx) Accounts(only, after string, limit int) ([]wire.Account, error) {
	return query[wire.Account](tx, `SELECT to_json(a) FROM accounts a WHERE $1 IN ('', name) AND name > $2 ORDER BY name LIMIT $3`, only, after, limit)
}

// SaveAccount inserts an account, or updates whether it is disabled.
func (tx *Tx) SaveAccount(a wire.Account) {
	touch(&tx.accounts, a.Name)
	tx.exec(`INSERT INTO accounts (name, disabled, created_at, created_by) VALUES ($1, $2, $3, $4)
		ON CONFLICT (name) DO UPDATE SET disabled = excluded.disabled`, a.Name, a.Disabled, a.CreatedAt, a.CreatedBy)
}

// A Credential is a token, which has a Hash, or an identity, which has an Issuer.
type Credential struct {
	wire.Identity
	Hash Hash `json:"hash"`
}

// A Hash is the SHA-256 of a token.
type Hash [32]byte

// UnmarshalText reads the form that PostgreSQL gives a bytea in JSON.
func (h *Hash) UnmarshalText(text []byte) error {
	_, err := hex.Decode(h[:], []byte(strings.TrimPrefix(string(text), `\x`)))
	return err
}

func (tx *Tx) queueLive(out *[]string, credentials []string) {
	queueRows(tx, out, pgx.RowTo[string], `SELECT id FROM live_credentials WHERE id = ANY ($1)`, credentials)
}

// Live reports whether a credential or a source may still act: it isn't revoked, and its account
// isn't disabled.
func (tx *Tx) Live(credential string) (bool, error) {
	var live []string
	tx.queueLive(&live, []string{credential})
	err := tx.flush()
	return len(live) > 0, err
}

// AddCredential inserts a token or an identity. Bootstrap marks the admin token of the server's settings.
func (tx *Tx) AddCredential(c Credential, bootstrap bool) {
	touch(&tx.accounts, c.Account)
	var hash []byte
	if c.Issuer == "" {
		hash = c.Hash[:]
	}
	tx.exec(`
		INSERT INTO credentials (id, account, name, scopes, expires_at, hash, issuer, claims, bootstrap, created_at, created_by)
		VALUES ($1, $2, $3, $4, $5, $6, nullif($7, ''), $8, $9, $10, $11)`,
		c.ID, c.Account, c.Name, column(c.Scopes, func(s wire.Scope) string { return string(s) }),
		optional(c.ExpiresAt), hash, c.Issuer, c.Claims, bootstrap, c.CreatedAt, c.CreatedBy)
}

// optional makes the zero time NULL.
func optional(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return &t
}

// Bootstrap returns the newest admin token that the server's settings or first start made,
// even if it is revoked, or nil.
func (tx *Tx) Bootstrap() (*Credential, error) {
	return first[Credential](tx, `SELECT to_json(c) FROM credentials c WHERE bootstrap ORDER BY created_at DESC LIMIT 1`)
}

// Retire revokes a token and forgets its hash, so that the same secret can be set again.
func (tx *Tx) Retire(c *Credential) {
	touch(&tx.accounts, c.Account)
	tx.exec(`UPDATE credentials SET revoked_at = coalesce(revoked_at, $2), hash = NULL WHERE id = $1`, c.ID, tx.now)
}

// HashInUse reports whether some token, even a revoked one, has this hash.
func (tx *Tx) HashInUse(hash Hash) (bool, error) {
	ids, err := query[string](tx, `SELECT id FROM credentials WHERE hash = $1`, hash[:])
	return len(ids) > 0, err
}

// Lineage returns a credential's id and those of all that it made, and that they made in turn,
// revoked or not. It is empty if account, when given, has no such credential.
func (tx *Tx) Lineage(id, account string) ([]string, error) {
	return query[string](tx, `
		WITH RECURSIVE lineage AS (
			SELECT id FROM credentials WHERE id = $1 AND $2 IN ('', account)
			UNION SELECT c.id FROM credentials c JOIN lineage l ON c.created_by = l.id)
		SELECT id FROM lineage`, id, account)
}
