package store

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"github.com/skillregistry/skill-registry/internal/db"
	"github.com/skillregistry/skill-registry/migrations"
)

// Migrate brings the schema up to date. Replicas may call it together. It refuses a schema that
// a later release has migrated.
func (s *Store) Migrate(ctx context.Context) error {
	return s.withMigrations(ctx, func(provider *goose.Provider) error {
		current, known, err := provider.GetVersions(ctx)
		if err != nil {
			return err
		}
		if current > known {
			return fmt.Errorf("the database's schema is at version %d, and this release knows only %d: run a newer registry",
				current, known)
		}
		_, err = provider.Up(ctx)
		return err
	})
}

// withMigrations runs fn while it holds this schema's migration lock.
//
// The lock belongs to a transaction on a connection of its own, where goose's would belong to a
// session. So it works through a pooler in transaction mode, and also covers the creation of
// goose's own table.
func (s *Store) withMigrations(ctx context.Context, fn func(*goose.Provider) error) error {
	config := s.db.ConnConfig()
	lock, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return db.Classify(err)
	}
	defer lock.Close(context.WithoutCancel(ctx))
	if err := lockMigrations(ctx, lock); err != nil {
		return fmt.Errorf("take the migration lock: %w", db.Classify(err))
	}
	config.DefaultQueryExecMode = pgx.QueryExecModeExec
	handle := stdlib.OpenDB(*config)
	defer handle.Close()
	provider, err := goose.NewProvider(goose.DialectPostgres, handle, migrations.FS, goose.WithDisableGlobalRegistry(true))
	if err == nil {
		err = fn(provider)
	}
	if err != nil {
		return fmt.Errorf("migrate: %w", err)
	}
	return nil
}

// lockMigrations leaves conn in a transaction that holds the lock. It waits outside one, because
// waiters would otherwise take all of a pooler's connections and leave none for the migration.
func lockMigrations(ctx context.Context, conn *pgx.Conn) error {
	for {
		results, err := conn.PgConn().Exec(ctx, `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = 0;
			SELECT WHERE pg_try_advisory_xact_lock(
				hashtextextended('skill-registry migrations in ' || coalesce(current_schema(), ''), 0))`).ReadAll()
		if err != nil || results[len(results)-1].CommandTag.RowsAffected() == 1 {
			return err
		}
		if _, err := conn.Exec(ctx, `ROLLBACK`); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(50 * time.Millisecond):
		}
	}
}
