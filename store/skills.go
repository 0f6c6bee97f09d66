package store

import (
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/wire"
)

// A Skill is an id and its owner. It stays when all its versions are deleted.
type Skill struct {
	Key     string
	ID      string
	Account string
	// Face is the SortKey of the version that outranks the others.
	Face string
	// Versions counts those that are not deleted.
	Versions int
	// Discoverable says that anonymous callers find the skill in lists.
	Discoverable bool
	// Announce, on saving, says that what they find has changed, which wakes the feed.
	Announce bool `db:"-"`
}

// A Version is one stored version.
type Version struct {
	Key string
	policy.Release
	Reason      string
	PriorStatus wire.Status // before a source yanked it
	Digest      string
	Size        int
	Verification
	PublishedAt time.Time
	Body        []byte // nil unless it was asked for
}

// A Verification is how a version's proof fared. It is zero in the standard edition.
type Verification struct {
	Trust     policy.Trust
	KeyURL    string
	KeyDigest string // of the key document that was used, or empty if there was none
}

const (
	skillColumns   = `key, id, account, face, versions, discoverable`
	versionColumns = `v.key, v.sort_key, v.version, v.status, v.yanked_by, v.access, v.reason, v.prior_status,
		v.digest, coalesce(octet_length(v.body), 0), v.trust, v.key_url, v.key_digest, v.published_at`
)

// fields are the targets for versionColumns and then a body.
func (v *Version) fields() []any {
	return []any{
		&v.Key, &v.SortKey, &v.Version, (*string)(&v.Status), &v.YankedBy, (*string)(&v.Access), &v.Reason, (*string)(&v.PriorStatus),
		&v.Digest, &v.Size, &v.Trust, &v.KeyURL, &v.KeyDigest, &v.PublishedAt, &v.Body,
	}
}

func scanVersion(row pgx.CollectableRow) (*Version, error) {
	v := &Version{}
	return v, row.Scan(v.fields()...)
}

func (tx *Tx) queueSkills(out *[]*Skill, keys []string) {
	queueRows(tx, out, pgx.RowToAddrOfStructByPos[Skill], `SELECT `+skillColumns+` FROM skills WHERE key = ANY ($1)`, keys)
}

// A History is one skill with all that decides who sees it.
type History struct {
	Skill    *Skill     // nil if there is none
	Versions []*Version // highest first, without bodies, and without the deleted
	Grants   []wire.Grant
}

// History reads a skill, its versions and the grants that cover it. If only is not empty, it reads
// just the version with that SortKey and the face.
func (tx *Tx) History(key, only string) (*History, error) {
	h := &History{}
	var skills []*Skill
	tx.queueSkills(&skills, []string{key})
	const versions = `SELECT ` + versionColumns + `, NULL::bytea FROM versions v WHERE key = $1 AND status <> 'deleted' `
	if only == "" {
		queueRows(tx, &h.Versions, scanVersion, versions+`ORDER BY sort_key DESC`, key)
	} else {
		queueRows(tx, &h.Versions, scanVersion, versions+`AND sort_key IN ($2, (SELECT face FROM skills WHERE key = $1)) ORDER BY sort_key DESC`, key, only)
	}
	queueRows(tx, &h.Grants, pgx.RowTo[wire.Grant],
		`SELECT to_json(g) FROM skills s JOIN grants g ON g.account = s.account AND g.skill IN ('', s.id) WHERE s.key = $1`, key)
	if err := tx.flush(); err != nil {
		return nil, err
	}
	if len(skills) > 0 {
		h.Skill = skills[0]
	}
	return h, nil
}

// ReadBody fills in the body of a version that this transaction has read.
func (tx *Tx) ReadBody(v *Version) error {
	tx.batch.Queue(`SELECT body FROM versions WHERE key = $1 AND sort_key = $2`, v.Key, v.SortKey).
		QueryRow(func(row pgx.Row) error { return row.Scan(&v.Body) })
	return tx.flush()
}

// SaveSkills inserts or updates skills.
func (tx *Tx) SaveSkills(skills ...*Skill) {
	for _, s := range skills {
		touch(&tx.skills, s.Key)
	}
	tx.exec(`
		INSERT INTO skills AS s
		SELECT key, id, account, face, versions, discoverable, CASE WHEN announce THEN $8::bigint END
		FROM unnest($1::text[], $2::text[], $3::text[], $4::text[], $5::int[], $6::bool[], $7::bool[]) AS n (`+skillColumns+`, announce)
		ON CONFLICT (key) DO UPDATE SET account = excluded.account, face = excluded.face, versions = excluded.versions,
			discoverable = excluded.discoverable, feed_revision = coalesce(excluded.feed_revision, s.feed_revision)`,
		column(skills, func(s *Skill) string { return s.Key }),
		column(skills, func(s *Skill) string { return s.ID }),
		column(skills, func(s *Skill) string { return s.Account }),
		column(skills, func(s *Skill) string { return s.Face }),
		column(skills, func(s *Skill) int { return s.Versions }),
		column(skills, func(s *Skill) bool { return s.Discoverable }),
		column(skills, func(s *Skill) bool { return s.Announce }),
		tx.revision)
}

// AddVersions inserts new, active versions of skills that are saved.
func (tx *Tx) AddVersions(versions []*Version) {
	tx.exec(`
		INSERT INTO versions (key, sort_key, version, access, digest, body, key_url, key_digest, trust, status, reason, yanked_by, prior_status, published_at)
		SELECT key, sort_key, version, access, digest, body, key_url, key_digest, nullif(trust, '')::jsonb, 'active', '', '', '', $10
		FROM unnest($1::text[], $2::text[], $3::text[], $4::text[], $5::text[], $6::bytea[], $7::text[], $8::text[], $9::text[])
			AS n (key, sort_key, version, access, digest, body, key_url, key_digest, trust)`,
		column(versions, func(v *Version) string { return v.Key }),
		column(versions, func(v *Version) string { return v.SortKey }),
		column(versions, func(v *Version) string { return v.Version }),
		column(versions, func(v *Version) string { return string(v.Access) }),
		column(versions, func(v *Version) string { return v.Digest }),
		column(versions, func(v *Version) []byte { return v.Body }),
		column(versions, func(v *Version) string { return v.KeyURL }),
		column(versions, func(v *Version) string { return v.KeyDigest }),
		column(versions, func(v *Version) string { return v.trustJSON() }),
		tx.now)
}

func (v Verification) trustJSON() string {
	if v.Trust == nil {
		return ""
	}
	return jsonText(v.Trust)
}

// SaveStatus stores a version's status, and why and by whom it was set.
func (tx *Tx) SaveStatus(v *Version) {
	touch(&tx.skills, v.Key)
	tx.exec(`UPDATE versions SET status = $3, reason = $4, yanked_by = $5, prior_status = $6 WHERE key = $1 AND sort_key = $2`,
		v.Key, v.SortKey, v.Status, v.Reason, v.YankedBy, v.PriorStatus)
}

// SaveProof stores a version's Verification, and its body if that carries a renewed proof.
// It changes nothing if the stored digest is no longer the given one.
func (tx *Tx) SaveProof(v *Version, storedDigest string) {
	touch(&tx.skills, v.Key)
	tx.exec(`
		UPDATE versions SET body = coalesce($4, body), digest = $5, trust = nullif($6, '')::jsonb, key_url = $7, key_digest = $8
		WHERE key = $1 AND sort_key = $2 AND digest = $3`,
		v.Key, v.SortKey, storedDigest, v.Body, v.Digest, v.trustJSON(), v.KeyURL, v.KeyDigest)
}

// Erase removes all of some versions of one skill but their place in the order, and what was
// derived from them in other tables.
func (tx *Tx) Erase(key string, versions []*Version) {
	touch(&tx.skills, key)
	tx.exec(`
		UPDATE versions SET status = 'deleted', version = '', reason = '', yanked_by = '', prior_status = '', access = '',
			digest = '', body = NULL, trust = NULL, key_url = '', key_digest = ''
		WHERE key = $1 AND sort_key = ANY ($2)`, key, column(versions, func(v *Version) string { return v.SortKey }))
	tx.exec(`DELETE FROM key_documents d WHERE url = ANY ($1) AND NOT EXISTS (SELECT FROM versions WHERE key_url = d.url AND key_url <> '')`,
		column(versions, func(v *Version) string { return v.KeyURL }))
	tx.exec(`UPDATE source_skills SET entry_hash = '', validators = '{}' WHERE key = $1`, key)
}

// AddStoredBytes changes how much an account is counted as storing.
func (tx *Tx) AddStoredBytes(account string, delta int64) {
	tx.exec(`UPDATE accounts SET stored_bytes = stored_bytes + $2 WHERE name = $1`, account, delta)
}

// HasSkills reports whether any skill was ever published.
func (tx *Tx) HasSkills() (bool, error) {
	found, err := first[bool](tx, `SELECT true FROM skills LIMIT 1`)
	return found != nil, err
}

// ForeignIDs returns the first thousand skills under a prefix that don't belong to an account.
func (tx *Tx) ForeignIDs(prefix, account string) ([]string, error) {
	return query[string](tx, `SELECT id FROM skills WHERE key >= $1 AND key < $1 || '~' AND account <> $2 ORDER BY key LIMIT 1000`, prefix, account)
}

// PublishState is what is stored that bears on some publishes.
type PublishState struct {
	Live        []string // the credentials that may still act
	StoredBytes map[string]int64
	Reserved    map[string]string // prefix → account, for at least the prefixes of the keys
	Skills      []*Skill
	// Versions has, for each candidate, its skill's face, the version with its number, and the
	// highest live stable version below it. The last two have bodies. Skills of other accounts have none here.
	Versions []*Version
}

// PublishState reads, in one round trip, the state for candidates given by their keys and sort keys.
func (tx *Tx) PublishState(credentials, accounts, keys, sortKeys []string) (*PublishState, error) {
	state := &PublishState{StoredBytes: map[string]int64{}, Reserved: map[string]string{}}
	tx.queueLive(&state.Live, credentials)
	queueMap(tx, state.StoredBytes, `SELECT name, stored_bytes FROM accounts WHERE name = ANY ($1)`, accounts)
	tx.queueReserved(state.Reserved, keys)
	tx.queueSkills(&state.Skills, keys)
	queueRows(tx, &state.Versions, scanVersion, `
		SELECT `+versionColumns+`, CASE WHEN w.wanted THEN v.body END
		FROM (
			SELECT c.key, n.sort_key, bool_or(n.wanted) AS wanted
			FROM unnest($1::text[], $2::text[]) AS c (key, sort_key),
				LATERAL (SELECT face FROM skills WHERE key = c.key AND account = ANY ($3) OFFSET 0) s,
				LATERAL (
					VALUES (c.sort_key COLLATE "C", true), (s.face, false)
					UNION ALL (
						SELECT sort_key, true FROM versions
						WHERE key = c.key AND sort_key < c.sort_key AND sort_key LIKE '%~' AND status IN ('active', 'deprecated')
						ORDER BY sort_key DESC LIMIT 1)
				) n (sort_key, wanted)
			GROUP BY 1, 2
		) w, LATERAL (SELECT * FROM versions WHERE key = w.key AND sort_key = w.sort_key OFFSET 0) v`, keys, sortKeys, accounts)
	return state, tx.flush()
}

func queueMap[V any](tx *Tx, out map[string]V, sql string, args ...any) {
	tx.batch.Queue(sql, args...).Query(func(rows pgx.Rows) error {
		var (
			key   string
			value V
		)
		_, err := pgx.ForEachRow(rows, []any{&key, &value}, func() error {
			out[key] = value
			return nil
		})
		return err
	})
}
