package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"reflect"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/pressly/goose/v3"

	"github.com/skillregistry/skill-registry/internal/backup"
	"github.com/skillregistry/skill-registry/internal/db"
	"github.com/skillregistry/skill-registry/migrations"
)

// A BackupSummary describes a backup that was taken or restored.
type BackupSummary struct {
	TakenAt time.Time
	// Rows has the count of each table.
	Rows map[string]int64
	// Skipped are the tables that a restore left out, as no migration makes them.
	Skipped []string
}

// bulkSettings lift the server's timeouts, and fix the text of every type, so that it reads back the
// same on any server. SET takes no snapshot, where set_config would.
const bulkSettings = `SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0; SET LOCAL row_security = off;
	SET LOCAL DateStyle = 'ISO, YMD'; SET LOCAL IntervalStyle = postgres; SET LOCAL extra_float_digits = 3; SET LOCAL bytea_output = hex;`

// Backup writes one snapshot of every table to out, while replicas go on reading and writing.
// It doesn't migrate, so it can be run ahead of an upgrade. Release is the program's version.
func (s *Store) Backup(ctx context.Context, out io.Writer, release string) (*BackupSummary, error) {
	return s.backup(ctx, out, release, migrations.FS)
}

func (s *Store) backup(ctx context.Context, out io.Writer, release string, known fs.FS) (*BackupSummary, error) {
	conn, err := s.connectAlone(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Close(context.WithoutCancel(ctx))
	tables, err := beginSnapshot(ctx, conn)
	if err != nil {
		return nil, err
	}
	header := backup.Header{Release: release, TakenAt: time.Now().UTC()}
	if header.Schema, err = knownSchema(ctx, conn, known); err != nil {
		return nil, err
	}
	w, err := backup.NewWriter(out, header)
	if err != nil {
		return nil, err
	}
	summary := &BackupSummary{TakenAt: header.TakenAt, Rows: map[string]int64{}}
	for _, table := range tables {
		err := w.Table(table, func(rows io.Writer) (int64, error) {
			done, err := conn.PgConn().CopyTo(ctx, rows, `COPY `+copyTarget(table)+` TO STDOUT`)
			summary.Rows[table.Name] = done.RowsAffected()
			return done.RowsAffected(), db.Classify(err)
		})
		if err != nil {
			return nil, fmt.Errorf("back up the table %s: %w", table.Name, err)
		}
	}
	return summary, w.Close()
}

// CheckSchema fails unless the database holds a registry with this release's schema. It changes nothing.
func (s *Store) CheckSchema(ctx context.Context) error {
	conn, err := s.connectAlone(ctx)
	if err != nil {
		return err
	}
	defer conn.Close(context.WithoutCancel(ctx))
	if _, err := listTables(ctx, conn); err != nil {
		return err
	}
	schema, err := knownSchema(ctx, conn, migrations.FS)
	if newest := newestSchema(migrations.FS); err == nil && schema < newest {
		return fmt.Errorf(`the database's schema is at version %d, and this release needs %d: `+
			`use the release that serves it, or upgrade with "registry serve"`, schema, newest)
	}
	return err
}

// connectAlone opens a connection outside the pools, whose timeouts suit only requests.
func (s *Store) connectAlone(ctx context.Context) (*pgx.Conn, error) {
	conn, err := pgx.ConnectConfig(ctx, s.aloneConfig())
	return conn, db.Classify(err)
}

func (s *Store) aloneConfig() *pgx.ConnConfig {
	config := s.db.ConnConfig()
	config.DefaultQueryExecMode = pgx.QueryExecModeExec
	return config
}

// beginSnapshot returns the tables of a new snapshot. They are locked before it is taken, because
// a table that a migration rewrites looks empty to an older snapshot.
func beginSnapshot(ctx context.Context, conn *pgx.Conn) ([]backup.Table, error) {
	locked, err := listTables(ctx, conn)
	if err != nil {
		return nil, err
	}
	_, err = conn.Exec(ctx, `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; `+bulkSettings+`
		LOCK `+tableNames(locked)+` IN ACCESS SHARE MODE`)
	if err != nil {
		return nil, fmt.Errorf("take a snapshot: %w", db.Classify(err))
	}
	tables, err := listTables(ctx, conn)
	if err == nil && !reflect.DeepEqual(tables, locked) {
		err = errors.New("the schema changed as the backup began: try again once the upgrade is done")
	}
	return tables, err
}

// headTable is null unless the schema in which migrations run holds a registry.
const headTable = `to_regclass(quote_ident(current_schema()) || '.head')`

// registryTables selects from the database's catalog, so that a later table can't be forgotten.
// What an extension or another role keeps in the same schema is not the registry's, and
// a table that is marked as derived is filled again by the registry itself.
const registryTables = `
	SELECT c.oid, c.relname FROM pg_class c JOIN pg_class head USING (relnamespace, relowner)
	WHERE head.oid = ` + headTable + ` AND c.relkind = 'r' AND c.relname <> '` + goose.DefaultTablename + `'
		AND obj_description(c.oid, 'pg_class') IS DISTINCT FROM 'derived'
		AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = c.tableoid AND objid = c.oid AND deptype = 'e')`

func listTables(ctx context.Context, conn *pgx.Conn) ([]backup.Table, error) {
	rows, _ := conn.Query(ctx, `
		SELECT relname::text, ARRAY(
			SELECT attname::text FROM pg_attribute
			WHERE attrelid = t.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum)
		FROM (`+registryTables+`) t ORDER BY relname`)
	tables, err := pgx.CollectRows(rows, pgx.RowToStructByPos[backup.Table])
	if err == nil && len(tables) == 0 {
		return nil, errors.New("the database holds no registry: check --database-url or --data-dir")
	}
	return tables, db.Classify(err)
}

// knownSchema returns the version of the database's schema, unless it is beyond the known migrations.
func knownSchema(ctx context.Context, conn *pgx.Conn, known fs.FS) (schema int64, err error) {
	if err := conn.QueryRow(ctx, `SELECT max(version_id) FROM `+goose.DefaultTablename).Scan(&schema); err != nil {
		return 0, fmt.Errorf("read the schema's version: %w", db.Classify(err))
	}
	if newest := newestSchema(known); schema > newest {
		return 0, fmt.Errorf("the database's schema is at version %d, and this release knows only %d: use a newer registry", schema, newest)
	}
	return schema, nil
}

func newestSchema(known fs.FS) (newest int64) {
	names, _ := fs.Glob(known, "*.sql") // fails only for a bad pattern
	for _, name := range names {
		version, _ := goose.NumericComponent(name) // goose ignores a file that has none
		newest = max(newest, version)
	}
	return newest
}

func quote(name string) string { return pgx.Identifier{name}.Sanitize() }

func tableNames(tables []backup.Table) string {
	names := make([]string, len(tables))
	for i, table := range tables {
		names[i] = table.Name
	}
	return quoteAll(names)
}

func quoteAll(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = quote(name)
	}
	return strings.Join(quoted, ", ")
}

func copyTarget(table backup.Table) string {
	return quote(table.Name) + " (" + quoteAll(table.Columns) + ")"
}
