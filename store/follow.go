package store

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/skillregistry/skill-registry/wire"
)

// A Head is one point in one history of the database.
type Head struct {
	Revision int64
	Stamp    int64
}

const (
	headQuery = `SELECT revision, stamp, pg_is_in_recovery() FROM head WHERE only_row`
	// headTimeout is short, as every read waits for the head.
	headTimeout = 2 * time.Second
)

func scanHead(row pgx.Row, head *Head) error {
	var standby bool
	if err := row.Scan(&head.Revision, &head.Stamp, &standby); err != nil {
		return err
	}
	if standby {
		return errStandby
	}
	return nil
}

func (tx *Tx) queueHead(head *Head) {
	tx.batch.Queue(headQuery).QueryRow(func(row pgx.Row) error { return scanHead(row, head) })
}

// queueContinues finds whether the log still holds a head, and so all that came after it.
func (tx *Tx) queueContinues(from Head, continues *bool) {
	tx.batch.Queue(`SELECT EXISTS (SELECT FROM changes WHERE revision = $1 AND stamp = $2)`, from.Revision, from.Stamp).
		QueryRow(func(row pgx.Row) error { return row.Scan(continues) })
}

// Head returns the current head. It refuses a standby.
func (s *Store) Head(ctx context.Context) (Head, error) {
	ctx, cancel := context.WithTimeout(ctx, headTimeout)
	defer cancel()
	conn, err := s.follow.Acquire(ctx)
	if err != nil {
		return Head{}, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	defer conn.Release()
	var head Head
	if err := scanHead(conn.QueryRow(ctx, headQuery), &head); err != nil {
		return Head{}, s.follow.failed(conn, err)
	}
	return head, nil
}

// A Face is a skill with the version that represents it.
type Face struct {
	ID      string
	Account string
	Version
}

// Access is what decides who an account's credentials are, and who sees its skills.
type Access struct {
	Name        string       `json:"name"`
	Credentials []Credential `json:"credentials"` // those that may act
	Grants      []wire.Grant `json:"grants"`
	Domains     []string     `json:"domains"` // verified
}

// An Update is what a catalog needs, besides the skills, to reach a head.
type Update struct {
	Head Head
	// FeedRevision is the last revision that changed what anonymous callers find.
	FeedRevision int64
	Accounts     []Access
}

const (
	facesQuery = `SELECT s.id, s.account, ` + versionColumns + `, v.body
		FROM skills s JOIN versions v ON v.key = s.key AND v.sort_key = s.face`
	accessQuery = `SELECT json_build_object('name', a.name,
			'credentials', (SELECT json_agg(c) FROM credentials c WHERE c.account = a.name AND c.revoked_at IS NULL AND NOT a.disabled),
			'grants', (SELECT json_agg(g) FROM grants g WHERE g.account = a.name),
			'domains', (SELECT json_agg(d.domain) FROM domains d WHERE d.account = a.name AND d.status = 'verified'))
		FROM accounts a`
)

func (tx *Tx) queueUpdate(u *Update) {
	tx.queueHead(&u.Head)
	tx.batch.Queue(`SELECT coalesce(max(feed_revision), 0) FROM skills`).QueryRow(func(row pgx.Row) error { return row.Scan(&u.FeedRevision) })
}

func (tx *Tx) queueFaces(each func(Face), sql string, args ...any) {
	tx.batch.Queue(sql, args...).Query(func(rows pgx.Rows) error {
		var face Face
		_, err := pgx.ForEachRow(rows, append([]any{&face.ID, &face.Account}, face.fields()...), func() error {
			each(face)
			face = Face{}
			return nil
		})
		return err
	})
}

// whileRowsArrive lets a read take as long as its size needs, but gives up soon on a connection
// that goes silent. The function that it returns must be given the rows.
func (tx *Tx) whileRowsArrive(ctx context.Context, silence time.Duration, each func(Face)) (watched func(Face), stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	watchdog := time.AfterFunc(silence, cancel)
	tx.ctx, tx.timeout = ctx, bulkTimeout
	watched = func(face Face) {
		watchdog.Reset(silence)
		each(face)
	}
	return watched, func() {
		watchdog.Stop()
		cancel()
	}
}

// Load reads the whole catalog from one snapshot, and passes each skill to each. Unlike a
// request's query, it stops when ctx is cancelled.
func (s *Store) Load(ctx context.Context, each func(Face)) (*Update, error) {
	u := &Update{}
	err := s.follow.run(ctx, func(tx *Tx) error {
		each, stop := tx.whileRowsArrive(ctx, 3*roundTripTimeout, each)
		defer stop()
		tx.beginRead()
		// The join's hash of skills takes about 150 bytes each. If that doesn't fit, PostgreSQL writes
		// every descriptor to a temporary file. Parallel workers would only pass each row on once more.
		tx.batch.Queue(`SELECT set_config('work_mem', '128MB', true), set_config('max_parallel_workers_per_gather', '0', true), set_config('jit', 'off', true)`)
		tx.queueUpdate(u)
		queueRows(tx, &u.Accounts, pgx.RowTo[Access], accessQuery)
		tx.queueFaces(each, facesQuery)
		tx.batch.Queue(`COMMIT`)
		return tx.flush()
	})
	return u, err
}

// Since reads, from one snapshot, the skills and accounts that were touched after a head.
// The Update is nil if the log doesn't continue from that head, or if loading everything is the better way.
func (s *Store) Since(ctx context.Context, from, seen Head, each func(Face)) (*Update, error) {
	const mostRevisions = 20_000
	if seen.Revision <= from.Revision || seen.Revision-from.Revision > mostRevisions {
		return nil, nil
	}
	u := &Update{}
	var continues bool
	err := s.follow.run(ctx, func(tx *Tx) error {
		each, stop := tx.whileRowsArrive(ctx, roundTripTimeout, each)
		defer stop()
		tx.beginRead()
		tx.batch.Queue(`SELECT ` + useIndexes)
		tx.queueUpdate(u)
		tx.queueContinues(from, &continues)
		queueRows(tx, &u.Accounts, pgx.RowTo[Access],
			accessQuery+` WHERE a.name = ANY (ARRAY(SELECT unnest(accounts) FROM changes WHERE revision > $1))`, from.Revision)
		tx.queueFaces(each, `SELECT s.id, s.account, `+versionColumns+`, v.body
			FROM skills s, LATERAL (SELECT * FROM versions WHERE key = s.key AND sort_key = s.face OFFSET 0) v
			WHERE s.key = ANY (ARRAY(SELECT unnest(skills) FROM changes WHERE revision > $1))`, from.Revision)
		tx.batch.Queue(`COMMIT`)
		return tx.flush()
	})
	if err != nil || !continues {
		return nil, err
	}
	return u, nil
}

// PruneChanges drops up to ten thousand of the oldest revisions from the log, if they have
// not been the head within keep. A catalog that is further behind reloads, and a feed's cursor expires.
func (s *Store) PruneChanges(ctx context.Context, keep time.Duration) error {
	_, err := single[int](ctx, s, `
		DELETE FROM changes
		WHERE revision < (SELECT coalesce(max(revision), 0) FROM (SELECT * FROM changes ORDER BY revision LIMIT 10000) oldest WHERE at < now() - $1::interval)`, keep)
	return err
}

// A FeedPosition is a place in the order in which skills last changed for anonymous callers.
type FeedPosition struct {
	Revision int64  `json:"revision"`
	ID       string `json:"id"`
}

// A FeedPage is the skills after a FeedPosition.
type FeedPage struct {
	Head Head
	// Continues says that the history of the follower's last page is this database's too.
	Continues bool
	Skills    []FeedPosition
}

// Feed returns skills that changed after a position. It leaves out those that were already gone
// at the revision start, which a follower who began then has never heard of.
func (tx *Tx) Feed(last Head, start int64, after FeedPosition, limit int) (*FeedPage, error) {
	page := &FeedPage{}
	tx.queueHead(&page.Head)
	tx.queueContinues(last, &page.Continues)
	queueRows(tx, &page.Skills, pgx.RowToStructByPos[FeedPosition], `
		SELECT feed_revision, id FROM skills
		WHERE feed_revision IS NOT NULL AND (feed_revision, key) > ($1, lower($2 COLLATE "C")) AND (discoverable OR feed_revision > $3)
		ORDER BY feed_revision, key LIMIT $4`, after.Revision, after.ID, start, limit)
	return page, tx.flush()
}
