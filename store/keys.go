package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// A KeyDocument is the cached copy of a provider's keys.
type KeyDocument struct {
	URL       string
	Body      []byte // nil while there is none to be had
	Digest    string // of Body, or empty
	FetchedAt time.Time
	CheckedAt time.Time
}

// KeyDocument returns the cached key document at a URL. It has only its URL if there is none.
func (tx *Tx) KeyDocument(url string) (KeyDocument, error) {
	var found []KeyDocument
	queueRows(tx, &found, pgx.RowToStructByPos[KeyDocument], `SELECT url, body, digest, fetched_at, checked_at FROM key_documents WHERE url = $1`, url)
	if err := tx.flush(); err != nil || len(found) == 0 {
		return KeyDocument{URL: url}, err
	}
	return found[0], nil
}

// SaveKeyDocument caches a key document, unless a later check is already stored.
func (s *Store) SaveKeyDocument(ctx context.Context, d KeyDocument, nextCheckIn time.Duration) error {
	_, err := single[bool](ctx, s, `
		INSERT INTO key_documents AS d VALUES ($1, $2, $3, $4, $5, now() + $6::interval)
		ON CONFLICT (url) DO UPDATE SET body = $2, digest = $3, fetched_at = $4, checked_at = $5, next_check_at = least(d.next_check_at, excluded.next_check_at)
		WHERE d.checked_at <= $5`, d.URL, d.Body, d.Digest, d.FetchedAt, d.CheckedAt, nextCheckIn)
	return err
}

// ClaimKeyDocument returns the URL of a key document that is due for a check, or nil. It is due
// again after interval. Those that have keys go first, so that dead sites can't delay a revocation.
func (s *Store) ClaimKeyDocument(ctx context.Context, interval time.Duration) (*string, error) {
	return singleRow[string](ctx, s, `
		UPDATE key_documents SET next_check_at = now() + $1::interval
		WHERE url = (SELECT url FROM key_documents WHERE next_check_at <= now() ORDER BY body IS NULL, next_check_at LIMIT 1 FOR UPDATE SKIP LOCKED)
		RETURNING url`, interval)
}

// TidyKeyDocuments drops the key documents that no version needs, and schedules any that one
// needs and that is missing, as when a publish raced with its removal.
func (s *Store) TidyKeyDocuments(ctx context.Context) error {
	_, err := single[bool](ctx, s, `
		WITH dropped AS (DELETE FROM key_documents d WHERE NOT EXISTS (SELECT FROM versions WHERE key_url = d.url AND key_url <> ''))
		INSERT INTO key_documents SELECT DISTINCT key_url, NULL::bytea, '', 'epoch'::timestamptz, 'epoch'::timestamptz, now() FROM versions WHERE key_url <> ''
		ON CONFLICT DO NOTHING`)
	return err
}

// Stale returns up to a hundred versions, with their bodies, that were judged by another key
// document than the one that is now at its URL.
func (tx *Tx) Stale(d KeyDocument) ([]Face, error) {
	var stale []Face
	tx.queueFaces(func(face Face) { stale = append(stale, face) }, `
		SELECT s.id, s.account, `+versionColumns+`, v.body FROM versions v JOIN skills s USING (key)
		WHERE v.key_url = $1 AND v.key_url <> '' AND v.key_digest <> $2 LIMIT 100`, d.URL, d.Digest)
	err := tx.flush()
	return stale, err
}
