package store

import (
	"context"
	"encoding/json"
	"time"

	"github.com/skillregistry/skill-registry/wire"
)

// A Sync is a source that one replica has leased, with what its last sync left for the next.
type Sync struct {
	wire.Source
	Lease      string          `json:"lease"`
	Validators json.RawMessage `json:"validators"` // of the index
	Failures   int             `json:"failures"`   // in a row
}

// LeaseTime is how long a source stays with a replica that stops renewing its lease.
const LeaseTime = 45 * time.Second

// AddSource inserts a source, and reports whether it was new.
func (tx *Tx) AddSource(s wire.Source) (bool, error) {
	return tx.insert(s.Account, `
		INSERT INTO sources (id, account, url, interval_seconds, status, next_sync_at, created_at, created_by) VALUES ($1, $2, $3, $4, $5::text::jsonb, $6, $7, $8)`,
		s.ID, s.Account, s.URL, s.IntervalSeconds, jsonText(s.Status), s.NextSyncAt, s.CreatedAt, s.CreatedBy)
}

// LeaseSource leases the source with an id or, if that is empty, one that is due. It returns nil
// if there is none, if another replica holds it, or if its account is disabled.
func (s *Store) LeaseSource(ctx context.Context, id, lease string) (*Sync, error) {
	return singleRow[Sync](ctx, s, `
		UPDATE sources t SET lease = $2, lease_until = now() + $3::interval, next_sync_at = least(next_sync_at, now())
		WHERE id = (
			SELECT s.id FROM sources s JOIN accounts a ON a.name = s.account
			WHERE (s.id = $1 OR $1 = '' AND next_sync_at <= now()) AND lease_until < now() AND NOT a.disabled
				-- An account's sources take turns, so that they can't hold every worker.
				AND NOT EXISTS (SELECT FROM sources o WHERE o.account = s.account AND o.lease_until > now())
			ORDER BY next_sync_at LIMIT 1 FOR UPDATE OF s SKIP LOCKED)
		RETURNING to_json(t)`, id, lease, LeaseTime)
}

// ExtendLease keeps a lease for some time from now, and reports whether it was still held.
func (s *Store) ExtendLease(ctx context.Context, sync *Sync, by time.Duration) (bool, error) {
	held, err := single[bool](ctx, s, `UPDATE sources SET lease_until = now() + $3::interval WHERE id = $1 AND lease = $2 RETURNING true`, sync.ID, sync.Lease, by)
	return len(held) > 0, err
}

// EndSync stores a sync's outcome and frees the source, unless the lease was lost.
func (s *Store) EndSync(ctx context.Context, sync *Sync, nextIn time.Duration) error {
	_, err := single[bool](ctx, s, `
		UPDATE sources SET status = $3::text::jsonb, validators = $4::text::jsonb, failures = $5, next_sync_at = now() + $6::interval, lease = '', lease_until = 'epoch'
		WHERE id = $1 AND lease = $2`, sync.ID, sync.Lease, jsonText(sync.Status), string(sync.Validators), sync.Failures, nextIn)
	return err
}

// A Tracked is a skill that a source has published.
type Tracked struct {
	Key        string          `json:"key"`
	EntryHash  string          `json:"entry_hash"`
	Validators json.RawMessage `json:"validators"` // of the descriptor
	Gone       bool            `json:"gone"`       // from the index
}

// Tracked returns the skills that a source has published.
func (tx *Tx) Tracked(sourceID string) ([]Tracked, error) {
	return query[Tracked](tx, `SELECT to_json(t) FROM source_skills t WHERE source_id = $1`, sourceID)
}

// Track stores what a source knows of some skills.
func (tx *Tx) Track(sourceID string, skills ...Tracked) {
	tx.exec(`
		INSERT INTO source_skills
		SELECT $1, key, entry_hash, validators::jsonb, gone FROM unnest($2::text[], $3::text[], $4::text[], $5::bool[]) AS n (key, entry_hash, validators, gone)
		ON CONFLICT (source_id, key) DO UPDATE SET entry_hash = excluded.entry_hash, validators = excluded.validators, gone = excluded.gone`,
		sourceID,
		column(skills, func(t Tracked) string { return t.Key }),
		column(skills, func(t Tracked) string { return t.EntryHash }),
		column(skills, func(t Tracked) string { return string(t.Validators) }),
		column(skills, func(t Tracked) bool { return t.Gone }))
}

// ListedElsewhere reports whether another source of the same account still lists a skill.
func (tx *Tx) ListedElsewhere(source wire.Source, key string) (bool, error) {
	others, err := query[string](tx, `
		SELECT s.id FROM sources s JOIN source_skills t ON t.source_id = s.id AND t.key = $3
		WHERE s.account = $1 AND s.id <> $2 AND NOT t.gone`, source.Account, source.ID, key)
	return len(others) > 0, err
}
