package web

import (
	"net/http"
	"slices"
	"strings"

	"github.com/skillregistry/skill-registry/internal/service/discover"
	"github.com/skillregistry/skill-registry/internal/service/request"
	"github.com/skillregistry/skill-registry/wire"
)

// A history is a page of a skill's versions.
type history struct {
	ID      string
	Current string // the version that the page is about, if any
	Rows    []historyRow
	More    bool // whether Rows was cut short
	Cursor  string
}

type historyRow struct {
	wire.Version
	// Previous is the version to compare with, if the caller may read both.
	Previous string
}

func (v *visit) history(id, cursor string) (history, error) {
	list, err := discover.Versions(v.Context(), v.Session, id, request.Page{Cursor: cursor})
	if err != nil {
		return history{}, err
	}
	h := history{ID: id, Cursor: list.NextCursor}
	for i, version := range list.Versions {
		row := historyRow{Version: version}
		if below := list.Versions[i+1:]; len(below) > 0 && version.Digest != "" && below[0].Digest != "" {
			row.Previous = below[0].Version
		}
		h.Rows = append(h.Rows, row)
	}
	return h, nil
}

func (h history) find(version string) *wire.Version {
	if i := slices.IndexFunc(h.Rows, func(row historyRow) bool { return row.Version.Version == version }); i >= 0 {
		return &h.Rows[i].Version
	}
	return nil
}

func (v *visit) versions(id string) error {
	h, err := v.history(id, v.query.Get("cursor"))
	if err != nil {
		return err
	}
	return v.show(http.StatusOK, "versions", "Versions of "+id, h)
}

type diffPage struct {
	ID, From, To string
	Versions     []string // to choose from
	Changes      []change // the breaking ones first
	Breaking     int
}

type change struct {
	wire.Difference
	Lines []diffLine
}

type diffLine struct {
	Kind string // same, removed or added
	Text string
}

func (v *visit) diff(id string) error {
	d, err := discover.Diff(v.Context(), v.Session, id, v.query.Get("from"), v.query.Get("to"))
	if err != nil {
		return err
	}
	h, err := v.history(id, "")
	if err != nil {
		return err
	}
	p := diffPage{ID: d.ID, From: d.From, To: d.To}
	for _, row := range h.Rows {
		p.Versions = append(p.Versions, row.Version.Version)
	}
	for _, version := range []string{d.To, d.From} {
		if !slices.Contains(p.Versions, version) {
			p.Versions = append(p.Versions, version)
		}
	}
	for _, difference := range d.Changes {
		at := len(p.Changes)
		if difference.Breaking {
			at = p.Breaking
			p.Breaking++
		}
		p.Changes = slices.Insert(p.Changes, at, change{difference, compareLines(difference.From, difference.To)})
	}
	return v.show(http.StatusOK, "diff", "Changes in "+d.ID, p)
}

// compareLines shows two JSON values as one listing, in which the lines that both begin and end
// with appear once. Values that are too long to read line by line are shown whole.
func compareLines(from, to []byte) []diffLine {
	const mostLines = 200
	split := func(value []byte) []string {
		if value == nil {
			return nil
		}
		if text := indented(value); strings.Count(text, "\n") < mostLines {
			return strings.Split(text, "\n")
		}
		return []string{string(value)}
	}
	a, b := split(from), split(to)
	head, tail := 0, 0
	for head < min(len(a), len(b)) && a[head] == b[head] {
		head++
	}
	for head+tail < min(len(a), len(b)) && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	var lines []diffLine
	add := func(kind string, texts []string) {
		for _, text := range texts {
			lines = append(lines, diffLine{kind, text})
		}
	}
	add("same", a[:head])
	add("removed", a[head:len(a)-tail])
	add("added", b[head:len(b)-tail])
	add("same", a[len(a)-tail:])
	return lines
}
