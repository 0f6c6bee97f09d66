package db

import (
	"context"
	"maps"
	"slices"
	"time"
)

// A FetchCount is how often a version was fetched.
type FetchCount struct {
	Key, SortKey string
	Count        int64
}

// AddFetches adds to today's counts. Those of a version that was erased meanwhile are never read.
func (tx *Tx) AddFetches(counts []FetchCount) {
	// Replicas lock rows in one order, here and below, so that they can't deadlock.
	tx.exec(`
		INSERT INTO fetches AS f (key, sort_key, day, count)
		SELECT key, sort_key, current_date, count FROM unnest($1::text[], $2::text[], $3::bigint[]) AS n (key, sort_key, count)
		ORDER BY key, sort_key
		ON CONFLICT (key, sort_key, day) DO UPDATE SET count = f.count + excluded.count`,
		column(counts, func(c FetchCount) string { return c.Key }),
		column(counts, func(c FetchCount) string { return c.SortKey }),
		column(counts, func(c FetchCount) int64 { return c.Count }))
}

// SaveCredentialUses stores when credentials, given by their ids, were used, unless a later use is known.
func (tx *Tx) SaveCredentialUses(uses map[string]time.Time) {
	ids := slices.Sorted(maps.Keys(uses))
	tx.exec(`
		INSERT INTO credential_uses AS u (credential, used_at) SELECT * FROM unnest($1::text[], $2::timestamptz[])
		ON CONFLICT (credential) DO UPDATE SET used_at = greatest(u.used_at, excluded.used_at)`,
		ids, column(ids, func(id string) time.Time { return uses[id] }))
}

// A DayFetches is the fetches of one day.
type DayFetches struct {
	Date    string
	Fetches int64
}

// FetchesByDay sums the fetches of some versions of a skill over the last days, oldest first.
func (tx *Tx) FetchesByDay(key string, sortKeys []string, days int) ([]DayFetches, error) {
	return queryRows[DayFetches](tx, `
		SELECT to_char(day, 'YYYY-MM-DD') AS date, sum(count)::bigint AS fetches FROM fetches
		WHERE key = $1 AND sort_key = ANY ($2) AND day > current_date - $3::int GROUP BY day ORDER BY day`, key, sortKeys, days)
}

// A VersionFetches is the recent fetches of one version.
type VersionFetches struct {
	Version     string
	Fetches     int64
	LastFetched string
}

// FetchesByVersion sums the fetches of some versions of a skill over the last days, highest version first.
func (tx *Tx) FetchesByVersion(key string, sortKeys []string, days int) ([]VersionFetches, error) {
	return queryRows[VersionFetches](tx, `
		SELECT (SELECT version FROM versions WHERE key = $1 AND sort_key = f.sort_key),
			coalesce(sum(count) FILTER (WHERE day > current_date - $3::int), 0)::bigint AS fetches,
			to_char(max(day), 'YYYY-MM-DD') AS last_fetched
		FROM fetches f WHERE key = $1 AND sort_key = ANY ($2) GROUP BY sort_key ORDER BY sort_key DESC`, key, sortKeys, days)
}

// PruneFetches drops some of the counts that are older than keep, and reports whether there were any.
func (d *DB) PruneFetches(ctx context.Context, keep time.Duration) (bool, error) {
	return d.prune(ctx, `
		DELETE FROM fetches WHERE ctid = ANY (ARRAY(SELECT ctid FROM fetches WHERE day < (now() - $1::interval)::date LIMIT 10000))
		RETURNING true`, keep)
}
