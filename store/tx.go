package store

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// A Tx is a transaction. Round trips are what a write costs, as each is made under the head lock,
// so statements are queued: a method that returns something sends the queue, and one that returns
// nothing waits for the next that does, or for the commit.
type Tx struct {
	ctx     context.Context
	pool    *pool
	conn    *pgxpool.Conn
	batch   *pgx.Batch
	timeout time.Duration

	now      time.Time
	revision int64 // the revision that this transaction will commit
	wrote    bool
	skills   map[string]bool
	accounts map[string]bool
	audit    []auditRow
}

// Every statement of a request has an index to use. Without this, a plan made while the tables
// were empty would be kept, and would scan them, until they are next analysed. Plans are kept
// because making one costs more than running it.
const useIndexes = `set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true), set_config('plan_cache_mode', 'force_generic_plan', true)`

// Write runs fn once, under the head lock, and commits unless it fails. If fn touched a skill or
// an account, the head advances and the change log records what. Fn must not call the outside.
//
// The transaction outlives a cancelled ctx, so that a client that hangs up can't fail others
// who share the commit.
func (s *Store) Write(ctx context.Context, fn func(*Tx) error) error {
	wait := time.NewTimer(waitTimeout)
	defer wait.Stop()
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-wait.C:
		return fmt.Errorf("%w: too many writes are waiting", ErrUnavailable)
	}
	return s.pool.run(ctx, func(tx *Tx) error {
		tx.batch.Queue(`BEGIN ISOLATION LEVEL READ COMMITTED`)
		// The server gives up on a replica that is cut off while it holds the lock.
		tx.batch.Queue(`SELECT set_config('idle_in_transaction_session_timeout', '5s', true), set_config('lock_timeout', '4s', true), ` + useIndexes)
		tx.batch.Queue(`SELECT revision + 1, greatest(clock_timestamp(), at + interval '1 microsecond') FROM head WHERE only_row FOR UPDATE`).
			QueryRow(func(row pgx.Row) error { return row.Scan(&tx.revision, &tx.now) })
		if err := fn(tx); err != nil {
			return err
		}
		return tx.commit()
	})
}

// Read runs fn once, on one snapshot of the database.
func (s *Store) Read(ctx context.Context, fn func(*Tx) error) error {
	return s.pool.run(ctx, func(tx *Tx) error {
		tx.beginRead()
		tx.batch.Queue(`SELECT ` + useIndexes)
		return fn(tx)
	})
}

func (tx *Tx) beginRead() { tx.batch.Queue(`BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY`) }

// run lends fn a connection, and rolls back whatever transaction it leaves open.
func (p *pool) run(ctx context.Context, fn func(*Tx) error) error {
	conn, err := p.acquire(ctx)
	if err != nil {
		return err
	}
	defer conn.Release()
	tx := &Tx{ctx: context.WithoutCancel(ctx), pool: p, conn: conn, batch: &pgx.Batch{}, timeout: roundTripTimeout}
	defer func() {
		if pg := conn.Conn().PgConn(); !pg.IsClosed() && pg.TxStatus() != 'I' {
			ctx, cancel := context.WithTimeout(tx.ctx, time.Second)
			defer cancel()
			_ = pg.Exec(ctx, `ROLLBACK`).Close() // the pool drops a connection that is still in a transaction
		}
	}()
	return fn(tx)
}

// flush sends the queue, in one round trip.
func (tx *Tx) flush() error {
	ctx, cancel := context.WithTimeout(tx.ctx, tx.timeout)
	defer cancel()
	batch := tx.batch
	tx.batch = &pgx.Batch{}
	if err := tx.conn.SendBatch(ctx, batch).Close(); err != nil {
		return tx.pool.failed(tx.conn, err)
	}
	return nil
}

// Now is the time of a write, which rises with every revision. It is known after the first read.
func (tx *Tx) Now() time.Time { return tx.now.UTC() }

func (tx *Tx) exec(sql string, args ...any) {
	tx.wrote = true
	tx.batch.Queue(sql, args...)
}

func touch(set *map[string]bool, name string) {
	if *set == nil {
		*set = map[string]bool{}
	}
	(*set)[name] = true
}

func (tx *Tx) commit() error {
	if !tx.wrote {
		return nil
	}
	if tx.now.IsZero() {
		if err := tx.flush(); err != nil {
			return err
		}
	}
	if len(tx.skills)+len(tx.accounts)+len(tx.audit) > 0 {
		tx.queueAudit()
		tx.batch.Queue(`
			WITH advanced AS (UPDATE head SET revision = $1, stamp = $2, at = $3 WHERE only_row)
			INSERT INTO changes VALUES ($1, $2, $3, $4, $5)`,
			tx.revision, rand.Int64(), tx.now, //nolint:gosec // a stamp must differ between histories, not be secret
			slices.AppendSeq([]string{}, maps.Keys(tx.skills)), slices.AppendSeq([]string{}, maps.Keys(tx.accounts)))
	}
	tx.batch.Queue(`COMMIT`)
	return tx.flush()
}

// queueRows queues a query whose rows are appended to out when the queue is sent.
func queueRows[T any](tx *Tx, out *[]T, scan pgx.RowToFunc[T], sql string, args ...any) {
	tx.batch.Queue(sql, args...).Query(func(rows pgx.Rows) (err error) {
		*out, err = pgx.AppendRows(*out, rows, scan)
		return err
	})
}

// query sends the queue and a query of one column. A json column fills any struct with matching tags.
func query[T any](tx *Tx, sql string, args ...any) ([]T, error) {
	out := []T{}
	queueRows(tx, &out, pgx.RowTo[T], sql, args...)
	err := tx.flush()
	return out, err
}

// first is query for at most one row. It returns nil for none.
func first[T any](tx *Tx, sql string, args ...any) (*T, error) {
	return firstOf(query[T](tx, sql, args...))
}

func firstOf[T any](rows []T, err error) (*T, error) {
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	return &rows[0], nil
}

// single runs one statement by itself, without the head lock. It is for what no catalog holds.
func single[T any](ctx context.Context, s *Store, sql string, args ...any) (rows []T, err error) {
	err = s.pool.run(ctx, func(tx *Tx) error {
		rows, err = query[T](tx, sql, args...)
		return err
	})
	return rows, err
}

// singleRow is single for at most one row. It returns nil for none.
func singleRow[T any](ctx context.Context, s *Store, sql string, args ...any) (*T, error) {
	return firstOf(single[T](ctx, s, sql, args...))
}

// jsonText encodes plain data for a jsonb column.
func jsonText(value any) string {
	text, _ := json.Marshal(value) // plain data always encodes
	return string(text)
}

// column collects one field of each item, for unnest.
func column[T, F any](items []T, field func(T) F) []F {
	out := make([]F, len(items))
	for i, item := range items {
		out[i] = field(item)
	}
	return out
}
