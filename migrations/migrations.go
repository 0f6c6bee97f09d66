// Package migrations holds the database's schema, as goose migrations. A released migration is
// never edited: add another.
package migrations

import "embed"

// FS holds the SQL files.
//
//go:embed *.sql
var FS embed.FS
