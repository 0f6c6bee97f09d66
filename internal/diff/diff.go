// Package diff compares two versions of a descriptor, and marks what would break a caller.
package diff

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"mime"
	"slices"
	"strings"

	"github.com/skillregistry/skill-registry/internal/jsondoc"
	"github.com/skillregistry/skill-registry/skill"
	"github.com/skillregistry/skill-registry/wire"
)

// Compare returns what changed from one valid descriptor to another. A change that is uncertain
// also counts as breaking, so that "not breaking" can be relied on.
func Compare(from, to []byte) wire.Diff {
	diff, _ := CompareCounting(from, to)
	return diff
}

// CompareCounting is Compare for a caller that must bound the work of many comparisons. It also
// returns the steps that went into comparing schemas.
func CompareCounting(from, to []byte) (_ wire.Diff, steps int) {
	a, _ := jsondoc.Decode(jsondoc.UTF8(from))
	b, _ := jsondoc.Decode(jsondoc.UTF8(to))
	d := differ{changes: []wire.Difference{}, budget: budgetFor(len(from) + len(to))}
	d.members("", a, b)
	return wire.Diff{
		ID: text(b, "/id"), From: text(a, "/version"), To: text(b, "/version"), Changes: d.changes,
		Breaking: slices.ContainsFunc(d.changes, func(c wire.Difference) bool { return c.Breaking }),
	}, d.spent
}

// A side is a field's value in one version. JSON null is a value, so absence needs its own mark.
type side struct {
	value   any
	present bool
}

func member(object any, key string) side {
	members, _ := object.(map[string]any)
	value, present := members[key]
	return side{value, present}
}

func (s side) same(other side) bool {
	return s.present == other.present && jsondoc.Equal(s.value, other.value)
}

func (s side) raw() json.RawMessage {
	if !s.present {
		return nil
	}
	raw, _ := json.Marshal(s.value) // a decoded value always encodes
	return raw
}

func text(value any, pointer string) string {
	s, _ := jsondoc.At(value, pointer).(string)
	return s
}

// keys returns the keys of either object, in order.
func keys(a, b any) []string {
	x, _ := a.(map[string]any)
	y, _ := b.(map[string]any)
	all := slices.AppendSeq(slices.Collect(maps.Keys(x)), maps.Keys(y))
	slices.Sort(all)
	return slices.Compact(all)
}

type differ struct {
	changes       []wire.Difference
	budget, spent int
}

func (d *differ) add(path string, a, b side, breaking bool, message string) {
	kind := "changed"
	if !a.present {
		kind = "added"
	} else if !b.present {
		kind = "removed"
	}
	if message == "" {
		message = strings.ReplaceAll(path[1:], "/", ".") + " was " + kind
	}
	d.changes = append(d.changes, wire.Difference{Path: path, Kind: kind, Breaking: breaking, Message: message, From: a.raw(), To: b.raw()})
}

func (d *differ) members(path string, a, b any) {
	for _, key := range keys(a, b) {
		if x, y := member(a, key), member(b, key); !x.same(y) {
			d.field(jsondoc.Child(path, key), x, y)
		}
	}
}

// field reports a field that differs.
func (d *differ) field(path string, a, b side) {
	switch path {
	case "/version", "/proof":
	case "/protocol", "/provider", "/endpoint", "/output", "/auth":
		d.members(path, a.value, b.value)
	case "/auth/oauth2", "/auth/custom":
		if a.present && b.present {
			d.members(path, a.value, b.value)
		} else {
			d.add(path, a, b, false, "") // it matters only through auth.type, which is reported
		}
	case "/inputs", "/auth/custom/parameters":
		d.parameters(path, a.value, b.value)
	case "/output/schema":
		d.addJudged(path, a, b, d.judgeOutput(a, b))
	case "/access":
		levels := skill.AccessLevels()
		from, to := skill.Access(text(a.value, "")), skill.Access(text(b.value, ""))
		d.add(path, a, b, slices.Index(levels, to) > slices.Index(levels, from), fmt.Sprintf("access changed from %s to %s", from, to))
	default:
		d.add(path, a, b, breaks(path, a, b), "")
	}
}

// breaks reports whether a change to a plain field breaks a caller.
func breaks(path string, a, b side) bool {
	switch path {
	case "/endpoint/method", "/auth/type", "/auth/oauth2/authorization_url", "/auth/oauth2/token_url":
		return true
	case "/auth/header":
		return !strings.EqualFold(cmp.Or(text(a.value, ""), defaultKeyHeader), cmp.Or(text(b.value, ""), defaultKeyHeader))
	case "/endpoint/content_type", "/output/content_type":
		return mediaType(a) != mediaType(b)
	case "/auth/oauth2/scopes":
		return !slices.Equal(keys(a.value, nil), keys(b.value, nil))
	case "/protocol/version":
		from, _, _ := strings.Cut(text(a.value, ""), ".")
		return !strings.HasPrefix(text(b.value, ""), from+".")
	}
	return false
}

const defaultKeyHeader = "X-API-Key"

// mediaType spells a content type in one way, without what goes without saying.
func mediaType(s side) string {
	written := cmp.Or(text(s.value, ""), "application/json")
	name, parameters, err := mime.ParseMediaType(written)
	if err != nil {
		return written
	}
	if charset, ok := parameters["charset"]; ok {
		parameters["charset"] = strings.ToLower(charset)
	}
	if parameters["charset"] == "utf-8" && (name == "application/json" || strings.HasSuffix(name, "+json")) {
		delete(parameters, "charset")
	}
	return mime.FormatMediaType(name, parameters)
}
