// Package store looks after a registry's database as a whole: it migrates it, backs it up and restores it.
//
// The queries of the server's use cases are in internal/db, where they can change with each feature.
// The names here that once exposed them are deprecated, and still work.
//
// Any method may fail with [ErrUnavailable].
package store

import (
	"context"

	"github.com/skillregistry/skill-registry/internal/db"
)

// ErrUnavailable means that the database is down, frozen, full, a standby or too busy.
// A write that fails with it may still have been committed.
var ErrUnavailable = db.ErrUnavailable

// A Store is a connection to the registry's database.
type Store struct{ db *db.DB }

// Open connects to PostgreSQL 15 or later. It does not migrate.
func Open(ctx context.Context, url string) (*Store, error) {
	database, err := db.Open(ctx, url)
	if err != nil {
		return nil, err
	}
	return &Store{database}, nil
}

// Close closes every connection.
func (s *Store) Close() { s.db.Close() }
