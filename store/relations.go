package store

import (
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pressly/goose/v3"
)

// A layout has the kind of each relation, such as "table" or "index", by name.
type layout map[string]string

func (l layout) tables() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(l)), func(name string) bool { return l[name] != "table" })
}

// layouts has the relations that the registry owns at each version of its schema.
type layouts map[int64]layout

func (all layouts) newest() int64 { return slices.Max(slices.Collect(maps.Keys(all))) }

// madeAfter returns the names that the migrations after a version need for themselves.
func (all layouts) madeAfter(version int64) []string {
	made := layout{}
	for later, relations := range all {
		if later > version {
			maps.Copy(made, relations)
		}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(made)), func(name string) bool { return all[version][name] != "" })
}

const sqlName = `(?:\w+|"[^"]+")`

var (
	// inert is what a migration may say without doing it.
	inert      = regexp.MustCompile(`(?s)-- \+goose Down.*|--[^\n]*|/\*.*?\*/|'[^']*'`)
	identifier = regexp.MustCompile(sqlName)
	definition = regexp.MustCompile(`(?i)\b(CREATE|DROP|ALTER)\s+(?:(?:UNIQUE|UNLOGGED|MATERIALIZED|OR\s+REPLACE)\s+)?` +
		`(TABLE|VIEW|INDEX|SEQUENCE)\s+(?:IF\s+(?:NOT\s+)?EXISTS\s+)?(` + sqlName + `(?:\s*,\s*` + sqlName + `)*)` +
		`(?:\s+RENAME\s+TO\s+(` + sqlName + `))?`)
)

// readLayouts reads the migrations' text, because running them aside would need rights that the
// registry's role may lack. A test holds the result to what PostgreSQL makes of them.
func readLayouts(known fs.FS) (layouts, error) {
	files, _ := fs.Glob(known, "*.sql") // fails only for a bad pattern
	all, relations := layouts{0: {}}, layout{}
	for _, file := range files {
		version, err := goose.NumericComponent(file)
		if err != nil {
			return nil, err
		}
		text, err := fs.ReadFile(known, file)
		if err != nil {
			return nil, err
		}
		relations.apply(string(text))
		all[version] = maps.Clone(relations)
	}
	return all, nil
}

func (l layout) apply(migration string) {
	for _, match := range definition.FindAllStringSubmatch(inert.ReplaceAllString(migration, " "), -1) {
		verb, kind, newName := strings.ToUpper(match[1]), strings.ToLower(match[2]), unquote(match[4])
		for _, written := range identifier.FindAllString(match[3], -1) {
			switch name := unquote(written); {
			case verb == "CREATE" && !strings.EqualFold(written, "ON"): // PostgreSQL finds a free name for such an index
				l[name] = kind
			case verb == "DROP":
				delete(l, name)
			case newName != "":
				l[newName] = l[name]
				delete(l, name)
			}
		}
	}
}

func unquote(name string) string {
	if strings.HasPrefix(name, `"`) {
		return strings.Trim(name, `"`)
	}
	return strings.ToLower(name)
}
