package store

import (
	"context"
	"time"

	"github.com/skillregistry/skill-registry/wire"
)

// AddDomain inserts a claim on a domain, and reports whether it was new.
func (tx *Tx) AddDomain(d wire.Domain, nextCheck time.Time) (bool, error) {
	return tx.insert(d.Account, `
		INSERT INTO domains (id, account, domain, token, status, next_check_at, created_at, created_by) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
		d.ID, d.Account, d.Domain, d.Token, d.Status, nextCheck, d.CreatedAt, d.CreatedBy)
}

// SaveDomainCheck stores the outcome of a check. A domain that isn't verified loses its prefix.
func (tx *Tx) SaveDomainCheck(d wire.Domain, statusChanged bool, nextCheck time.Time) {
	if statusChanged {
		touch(&tx.accounts, d.Account)
	}
	tx.exec(`UPDATE domains SET status = $2, verified_at = $3, checked_at = $4, error = $5, next_check_at = $6 WHERE id = $1`,
		d.ID, d.Status, optional(d.VerifiedAt), d.CheckedAt, d.Error, nextCheck)
	if d.Status != wire.DomainVerified {
		tx.exec(`DELETE FROM prefixes WHERE domain_id = $1`, d.ID)
	}
}

// ClaimDomain returns a domain that is due for a check, or nil. No other replica gets it for five minutes.
func (s *Store) ClaimDomain(ctx context.Context) (*wire.Domain, error) {
	return singleRow[wire.Domain](ctx, s, `
		UPDATE domains t SET next_check_at = now() + interval '5 minutes'
		WHERE id = (SELECT id FROM domains WHERE next_check_at <= now() ORDER BY status <> 'verified', next_check_at LIMIT 1 FOR UPDATE SKIP LOCKED)
		RETURNING to_json(t)`)
}
