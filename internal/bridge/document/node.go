// Package document reads an API's description, in JSON or YAML and in one file or several. Each
// value knows its place, so that an error can name it, and a $ref is followed only when it is
// needed, so that a broken one harms only what uses it.
package document

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/skillregistry/skill-registry/internal/jsondoc"
)

// A Node is a value in a document, and where it is. Its methods take a missing value, or one of
// the wrong type, for an empty one.
type Node struct {
	// Value is made of maps, slices and scalars, with numbers as json.Number. It may be shared.
	Value any
	Place
}

// A Place identifies a node. It is comparable.
type Place struct {
	file    *file
	pointer string
}

// Of returns the root of a document that is decoded already, and may refer only to itself.
func Of(name string, value any) Node { return (&file{name: name, root: value}).node() }

// Get returns a member of an object.
func (n Node) Get(key string) Node {
	return Node{n.Object()[key], Place{n.file, jsondoc.Child(n.pointer, key)}}
}

// Below returns the node of a value that is at a JSON Pointer within this one.
func (n Node) Below(pointer string, value any) Node {
	return Node{value, Place{n.file, n.pointer + pointer}}
}

// Object returns the node's members.
func (n Node) Object() map[string]any {
	object, _ := n.Value.(map[string]any)
	return object
}

// Keys returns the names of an object's members, in order.
func (n Node) Keys() []string { return slices.Sorted(maps.Keys(n.Object())) }

// Items returns the items of a list.
func (n Node) Items() []Node {
	values, _ := n.Value.([]any)
	items := make([]Node, len(values))
	for i, value := range values {
		items[i] = Node{value, Place{n.file, jsondoc.Item(n.pointer, i)}}
	}
	return items
}

// Text returns a member as text. A number or a boolean counts, as YAML's authors often leave off the quotes.
func (n Node) Text(key string) string { return text(n.Object()[key]) }

// Texts returns a member that is a list of text.
func (n Node) Texts(key string) []string {
	values, _ := n.Object()[key].([]any)
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = text(value)
	}
	return texts
}

func text(value any) string {
	switch v := value.(type) {
	case nil, map[string]any, []any:
		return ""
	case string:
		return v
	default:
		return fmt.Sprint(v)
	}
}

// Is reports whether a member is true.
func (n Node) Is(key string) bool { return n.Text(key) == "true" }

// Has reports whether a member is there, and not null.
func (n Node) Has(key string) bool { return n.Object()[key] != nil }

// Name is the last key on the way to the node, or its file's name.
func (p Place) Name() string {
	whole := p.file.name + p.pointer
	return whole[strings.LastIndexAny(whole, `/\`)+1:]
}

// Errorf returns an error that starts with the file, the line and the JSON Pointer.
func (p Place) Errorf(format string, args ...any) error {
	where := p.file.name
	if line := p.file.line(p.pointer); line > 0 {
		where += fmt.Sprintf(":%d", line)
	}
	if p.pointer != "" {
		where += ": " + p.pointer
	}
	return fmt.Errorf("%s: %w", where, fmt.Errorf(format, args...))
}

// Target returns what the node's $ref names.
func (n Node) Target() (Node, error) {
	ref := n.Text("$ref")
	target, err := n.file.resolve(ref)
	if err != nil {
		return Node{Place: n.Place}, n.Errorf("the $ref %q can't be followed: %w", jsondoc.Clip(ref), err)
	}
	return target, nil
}

// Follow returns the node at the end of a chain of $refs, which may be the node itself.
func (n Node) Follow() (_ Node, err error) {
	const longest = 32
	for range longest {
		if n.Text("$ref") == "" || err != nil {
			return n, err
		}
		n, err = n.Target()
	}
	return Node{Place: n.Place}, n.Errorf("the $ref leads back to itself")
}

func (f *file) resolve(ref string) (_ Node, err error) {
	address, fragment, _ := strings.Cut(ref, "#")
	if address != "" {
		if f, err = f.open(address); err != nil {
			return Node{}, err
		}
	}
	// Many documents leave a % in a name unescaped.
	plain, _ := url.PathUnescape(fragment)
	for _, pointer := range []string{plain, fragment} {
		if pointer == "" && fragment != "" {
			continue
		}
		if pointer != "" && pointer[0] != '/' {
			return f.anchored(pointer)
		}
		if value := jsondoc.At(f.root, pointer); value != nil {
			return Node{value, Place{f, pointer}}, nil
		}
	}
	return Node{}, errNothingThere
}

var errNothingThere = errors.New("there is nothing at that place")

// anchored finds the schema that has a name as its $anchor.
func (f *file) anchored(name string) (Node, error) {
	var index func(n Node)
	index = func(n Node) {
		if anchor := n.Text("$anchor"); anchor != "" {
			f.anchors[anchor] = n
		}
		for _, key := range n.Keys() {
			index(n.Get(key))
		}
		for _, item := range n.Items() {
			index(item)
		}
	}
	if f.anchors == nil {
		f.anchors = map[string]Node{}
		index(f.node())
	}
	if n, found := f.anchors[name]; found {
		return n, nil
	}
	return Node{}, errNothingThere
}
