package store

import (
	"io/fs"
	"maps"
	"slices"
	"testing"

	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

// If a new migration fails this test, it makes or removes a relation in a way that readLayouts must learn.
func TestLayoutsAreWhatTheMigrationsMake(t *testing.T) {
	t.Parallel()
	known := laterRelease(t, `
		-- It's not as if we'd CREATE TABLE remarked here.
		/* CREATE TABLE hidden (); */
		create unlogged table if not exists Lowered (note text DEFAULT 'DROP TABLE head -- ''');
		CREATE TABLE "Two Words" (n int); CREATE INDEX ON "Two Words" (n);
		CREATE TABLE one (); CREATE TABLE two (); DROP TABLE IF EXISTS one, two;
		ALTER TABLE settings RENAME TO options;
		ALTER TABLE options RENAME value TO text;
		CREATE OR REPLACE VIEW seen AS TABLE options;
-- +goose Down
		DROP TABLE Lowered;`)
	s := emptySite(t)
	all, migrator := layoutsOf(t, known), s.migrator(known)
	for _, version := range slices.Sorted(maps.Keys(all))[1:] {
		if _, err := migrator.UpTo(t.Context(), version); err != nil {
			t.Fatal(err)
		}
		made := slices.DeleteFunc(s.tables(), func(name string) bool { return name == usualHistory })
		if got := all[version].tables(); !slices.Equal(got, slices.Sorted(slices.Values(made))) {
			t.Errorf("version %d: read the tables %q, and PostgreSQL made %q", version, got, made)
		}
	}
}

func layoutsOf(t *testing.T, known fs.FS) layouts {
	t.Helper()
	all, err := readLayouts(known)
	if err != nil {
		t.Fatal(err)
	}
	return all
}

// migrator knows nothing of other applications, like that of the first release.
func (s site) migrator(known fs.FS) *goose.Provider {
	s.t.Helper()
	handle := stdlib.OpenDB(*s.aloneConfig())
	s.t.Cleanup(func() { _ = handle.Close() })
	migrator, err := newMigrator(handle, known, usualHistory)
	if err != nil {
		s.t.Fatal(err)
	}
	return migrator
}
