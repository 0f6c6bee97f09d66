// Package diff compares two versions of a descriptor, and marks what would break a caller.
package diff

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/skillregistry/skill-registry/internal/jsondoc"
	"github.com/skillregistry/skill-registry/skill"
	"github.com/skillregistry/skill-registry/wire"
)

// Compare returns what changed from one valid descriptor to another.
func Compare(from, to []byte) wire.Diff {
	a, _ := jsondoc.Decode(jsondoc.UTF8(from))
	b, _ := jsondoc.Decode(jsondoc.UTF8(to))
	d := differ{changes: []wire.Difference{}}
	d.members("", a, b)
	return wire.Diff{
		ID: text(b, "/id"), From: text(a, "/version"), To: text(b, "/version"), Changes: d.changes,
		Breaking: slices.ContainsFunc(d.changes, func(c wire.Difference) bool { return c.Breaking }),
	}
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

type differ struct{ changes []wire.Difference }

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
	case "/endpoint/method", "/output/content_type", "/auth/type", "/auth/oauth2/authorization_url", "/auth/oauth2/token_url":
		return true
	case "/auth/header":
		return !strings.EqualFold(text(a.value, ""), text(b.value, ""))
	case "/endpoint/content_type":
		return a.present && a.value != "application/json" || b.present && b.value != "application/json"
	case "/output/schema":
		return !jsondoc.Equal(withoutAnnotations(a.value), withoutAnnotations(b.value))
	case "/auth/oauth2/scopes":
		return !slices.Equal(keys(a.value, nil), keys(b.value, nil))
	case "/protocol/version":
		from, _, _ := strings.Cut(text(a.value, ""), ".")
		return !strings.HasPrefix(text(b.value, ""), from+".")
	}
	return false
}

// parameters matches inputs by name, as their order means nothing to a caller.
func (d *differ) parameters(path string, from, to any) {
	byName := func(list any) map[string]any {
		items, _ := list.([]any)
		named := map[string]any{}
		for _, item := range items {
			named[text(item, "/name")] = item
		}
		return named
	}
	before, after := byName(from), byName(to)
	for _, name := range keys(before, after) {
		at, label := jsondoc.Child(path, name), fmt.Sprintf("input %q", jsondoc.Clip(name))
		switch a, b := member(before, name), member(after, name); {
		case !b.present:
			d.add(at, a, b, true, label+" was removed")
		case !a.present && jsondoc.At(b.value, "/required") == true:
			d.add(at, a, b, true, "required "+label+" was added")
		case !a.present:
			d.add(at, a, b, false, "optional "+label+" was added")
		default:
			d.parameter(at, label, a.value, b.value)
		}
	}
}

func (d *differ) parameter(path, label string, from, to any) {
	for _, key := range keys(from, to) {
		at := path + "/" + key
		switch a, b := member(from, key), member(to, key); {
		case a.same(b):
		case key == "required" && b.value == true:
			d.add(at, a, b, true, label+" is now required")
		case key == "required":
			d.add(at, a, b, false, label+" is now optional")
		case key == "type":
			d.add(at, a, b, !admitsTypes(b.value, a.value),
				fmt.Sprintf("%s changed type from %s to %s", label, jsondoc.Clip(text(a.value, "")), jsondoc.Clip(text(b.value, ""))))
		case key == "schema" && narrows(typed(a.value, from), typed(b.value, from)):
			d.add(at, a, b, true, label+" accepts fewer values")
		default:
			// Without its default, a required input must be sent by callers who could leave it out.
			lost := key == "default" && !b.present && jsondoc.At(to, "/required") == true
			d.add(at, a, b, lost, fmt.Sprintf("the %s of %s changed", key, label))
		}
	}
}

// typed gives a schema its parameter's type, so that merely restating that type narrows nothing.
func typed(schema, parameter any) any {
	merged := map[string]any{"type": jsondoc.At(parameter, "/type")}
	own, _ := schema.(map[string]any)
	maps.Copy(merged, own)
	return merged
}
