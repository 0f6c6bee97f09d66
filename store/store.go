// Package store holds all of the registry's SQL, a file a topic. It applies no rule itself: the
// service reads through a [Tx], decides with package policy, and writes through the same Tx.
//
// Any method may fail with [ErrUnavailable].
package store

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// ErrUnavailable means that the database is down, frozen, full, a standby or too busy.
// A write that fails with it may still have been committed.
var ErrUnavailable = errors.New("the database is unavailable")

const (
	// waitTimeout bounds the wait for a connection, or for this replica's turn to write.
	waitTimeout = 3 * time.Second
	// roundTripTimeout bounds one exchange with the database.
	roundTripTimeout = 5 * time.Second
	// bulkTimeout bounds an exchange whose size follows the catalog's.
	bulkTimeout = 10 * time.Minute

	defaultPoolSize = 10
	// followPoolSize is for one connection in use. The other places are for lost ones, which pgx
	// keeps for up to 15 seconds while it tries to cancel their query.
	followPoolSize = 8
	oldestServer   = 15
)

// A Store is a connection to the registry's database.
type Store struct {
	pool *pool
	// follow serves only the catalog, so that busy requests can't keep it from confirming the head.
	follow *pool
	// turn admits one writer at a time. The rest would only wait for the head lock, each holding a connection.
	turn chan struct{}
	// lastReset is the second in which the pools were last emptied.
	lastReset atomic.Int64
}

// Open connects to PostgreSQL 15 or later. It does not migrate.
func Open(ctx context.Context, url string) (*Store, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		// pgx's message quotes the URL, and finds the password in it only when it is well-formed.
		return nil, errors.New("the database URL is malformed: want postgres://user:password@host:port/database")
	}
	if !strings.Contains(url, "pool_max_conns") {
		config.MaxConns = defaultPoolSize
	}
	config.ConnConfig.RuntimeParams["timezone"] = "UTC"
	config.ConnConfig.RuntimeParams["client_encoding"] = "UTF8"
	if config.ConnConfig.RuntimeParams["application_name"] == "" {
		config.ConnConfig.RuntimeParams["application_name"] = "skill-registry"
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = roundTripTimeout
	}
	if err := probe(ctx, config.ConnConfig); err != nil {
		return nil, err
	}
	// Otherwise pgx would wait for a silent server's goodbye, and keep the connection's place meanwhile.
	config.BeforeClose = func(conn *pgx.Conn) {
		if conn.IsClosed() {
			_ = conn.PgConn().Conn().Close()
		}
	}
	s := &Store{turn: make(chan struct{}, 1)}
	if s.pool, err = s.newPool(ctx, config.Copy()); err != nil {
		return nil, err
	}
	config.MaxConns, config.MinConns, config.MinIdleConns = followPoolSize, 0, 0
	if s.follow, err = s.newPool(ctx, config); err != nil {
		s.pool.Close()
		return nil, err
	}
	return s, nil
}

// probe checks the server, and adapts config to a pooler in front of it.
func probe(ctx context.Context, config *pgx.ConnConfig) error {
	ctx, cancel := context.WithTimeout(ctx, 2*roundTripTimeout)
	defer cancel()
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && !isOutage(refusal) {
			return fmt.Errorf("connect to the database: %w", err)
		}
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	defer conn.Close(ctx)
	var (
		major    int
		pid      uint32
		standby  bool
		encoding string
	)
	err = conn.QueryRow(ctx, `SELECT current_setting('server_version_num')::int / 10000, pg_backend_pid(), pg_is_in_recovery(), current_setting('server_encoding')`,
		pgx.QueryExecModeSimpleProtocol).Scan(&major, &pid, &standby, &encoding)
	switch {
	case err != nil:
		return classify(err)
	case standby:
		return errStandby
	case major < oldestServer:
		return fmt.Errorf("the database is PostgreSQL %d, and the registry needs %d or later", major, oldestServer)
	case encoding != "UTF8":
		return fmt.Errorf("the database's encoding is %s, and the registry needs UTF8", encoding)
	}
	// A pooler such as PgBouncer makes up the process id, and may not keep named statements.
	if pid != conn.PgConn().PID() && config.DefaultQueryExecMode == pgx.QueryExecModeCacheStatement {
		config.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}
	return nil
}

var errStandby = fmt.Errorf("%w: it is a standby, which may be behind; connect to the primary", ErrUnavailable)

// Close closes every connection.
func (s *Store) Close() {
	s.pool.Close()
	s.follow.Close()
}

// PoolStats describes the connections that serve requests.
func (s *Store) PoolStats() *pgxpool.Stat { return s.pool.Stat() }

type pool struct {
	*pgxpool.Pool
	store *Store
}

func (s *Store) newPool(ctx context.Context, config *pgxpool.Config) (*pool, error) {
	p, err := pgxpool.NewWithConfig(context.WithoutCancel(ctx), config)
	if err != nil {
		return nil, fmt.Errorf("open the connection pool: %w", err)
	}
	return &pool{Pool: p, store: s}, nil
}

func (p *pool) acquire(ctx context.Context) (*pgxpool.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, waitTimeout)
	defer cancel()
	conn, err := p.Acquire(ctx)
	if err != nil {
		return nil, fmt.Errorf("%w: get a connection: %w", ErrUnavailable, err)
	}
	return conn, nil
}

// failed classifies a connection's error, and does what keeps the next request from meeting it too.
func (p *pool) failed(conn *pgxpool.Conn, err error) error {
	const readOnly, lockTimeout = "25006", "55P03"
	var code string
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		code = refusal.Code
	}
	switch {
	case conn.Conn().IsClosed() || errors.Is(err, errStandby) || code == readOnly:
		p.store.reset()
	case code == lockTimeout:
		evictStalledWriter(conn.Conn().PgConn())
	}
	return classify(err)
}

// reset drops every connection, at most once a second. When one is lost, or finds itself on a
// standby, the others most likely are too, and each would fail a request.
func (s *Store) reset() {
	if now, last := time.Now().Unix(), s.lastReset.Load(); now != last && s.lastReset.CompareAndSwap(last, now) {
		s.pool.Reset()
		s.follow.Reset()
	}
}

// evictStalledWriter ends the session of a replica that was cut off in the middle of a round trip
// while it held the head lock. None of PostgreSQL's timeouts runs then, so every write would fail
// until TCP gave up. That replica has abandoned the round trip by now, and its write is rolled back.
// A COPY may rightly wait longer for its client.
func evictStalledWriter(conn *pgconn.PgConn) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	// If this fails, the next write that waits too long tries again.
	_ = conn.Exec(ctx, fmt.Sprintf(`ROLLBACK;
		SELECT pg_terminate_backend(pid) FROM pg_stat_activity
		WHERE datname = current_database() AND usename = session_user AND state = 'active' AND wait_event_type = 'Client'
			AND query_start < clock_timestamp() - interval '%d ms' AND query !~* '^\s*copy'
			AND pid IN (SELECT pid FROM pg_locks WHERE relation = 'head'::regclass AND mode = 'RowShareLock')`,
		roundTripTimeout.Milliseconds())).Close()
}

// classify marks as ErrUnavailable every error that isn't a fault in the statement itself.
func classify(err error) error {
	refusal, fromServer := errors.AsType[*pgconn.PgError](err)
	_, badScan := errors.AsType[pgx.ScanArgError](err)
	if err == nil || errors.Is(err, ErrUnavailable) || badScan || fromServer && !isOutage(refusal) {
		return err
	}
	return fmt.Errorf("%w: %w", ErrUnavailable, err)
}

func isOutage(err *pgconn.PgError) bool {
	// Connection, transaction state, rollback, resources, locks, operator, system.
	for _, class := range []string{"08", "25", "40", "53", "55", "57", "58"} {
		if strings.HasPrefix(err.Code, class) {
			return true
		}
	}
	return err.SeverityUnlocalized == "PANIC"
}
