package openapi

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"mime/multipart"
	"net/textproto"
	"slices"
	"strings"
	"unicode"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/skillregistry/skill-registry/internal/bridge"
	"github.com/skillregistry/skill-registry/internal/bridge/schema"
	"github.com/skillregistry/skill-registry/internal/inputs"
	"github.com/skillregistry/skill-registry/internal/jsondoc"
)

// encode returns a call's body and its type, which is empty if there is none.
func (b *body) encode(given map[string]any) (content []byte, contentType string, err error) {
	value, present := given[schema.Body]
	path := jsondoc.Child(inputs.Path, schema.Body)
	if !b.whole {
		members := make(map[string]any, len(given))
		for _, name := range b.fields {
			if member, ok := given[name]; ok {
				members[name] = member
			}
		}
		value, present, path = members, len(members) > 0 || b.required, inputs.Path
	}
	if !present {
		return nil, "", nil
	}
	members, isObject := value.(map[string]any)
	if err := cmp.Or(b.complete(members), b.checkKeys(path, members)); err != nil {
		return nil, "", err
	}
	switch {
	case b.kind == asJSON:
		return jsonOf(value), b.contentType, nil
	case b.kind == asRaw:
		f, err := fileOf(path, value)
		return f.content, cmp.Or(f.contentType, b.contentType), err
	case b.kind == asForm && !isObject:
		return []byte(textOf(value)), formType, nil
	case b.kind == asForm:
		return b.form(members), formType, nil
	case !isObject:
		return nil, "", invalid(path, "an object of the form's fields", jsondoc.TypeOf(value))
	default:
		return b.multipart(path, members)
	}
}

// complete sees that an optional body has the fields that it needs.
func (b *body) complete(members map[string]any) error {
	for _, name := range slices.Sorted(maps.Keys(b.needed)) {
		if _, given := members[name]; given {
			continue
		}
		if members[name] = b.needed[name]; members[name] == nil {
			return invalid(jsondoc.Child(inputs.Path, name), "given along with the body's other fields", "nothing")
		}
	}
	return nil
}

// checkKeys keeps an exploded object in a form from setting another of its fields.
func (b *body) checkKeys(path string, members map[string]any) error {
	isField := func(name string) bool { _, ok := b.encodings[name]; return ok }
	for name, value := range members {
		if s := b.encodings[name].style; s != nil {
			if err := checkKeys(jsondoc.Child(path, name), name, s.pairs(name, value, escape), isField); err != nil {
				return err
			}
		}
	}
	return nil
}

// fieldPairs writes a field of a form. Unless the document says otherwise, a list is repeated and an object is JSON.
func (e encoding) fieldPairs(name string, value any, escape func(string) string) []pair {
	if e.style != nil {
		return e.style.pairs(name, value, escape)
	}
	_, isObject := value.(map[string]any)
	_, isText := value.(string) // it may be JSON already
	s := style{name: openapi3.SerializationForm, explode: true, asJSON: isObject || bridge.IsJSON(e.contentType) && !isText}
	return s.pairs(name, value, escape)
}

func (b *body) form(members map[string]any) []byte {
	var pairs []pair
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if members[name] != nil {
			pairs = append(pairs, b.encodings[name].fieldPairs(name, members[name], escape)...)
		}
	}
	return []byte(joinPairs(pairs, "&"))
}

// multipart puts the files last, as servers that stream them need the other fields first.
func (b *body) multipart(path string, members map[string]any) ([]byte, string, error) {
	var fields, files []part
	for _, name := range slices.Sorted(maps.Keys(members)) {
		value, e := members[name], b.encodings[name]
		items, isList := value.([]any)
		if !isList {
			items = []any{value}
		}
		switch {
		case value == nil:
		case e.file:
			for _, item := range items {
				f, err := fileOf(jsondoc.Child(path, name), item)
				if err != nil {
					return nil, "", err
				}
				f.name, f.filename, f.contentType = name, cmp.Or(f.filename, name), cmp.Or(f.contentType, e.contentType, octetType)
				files = append(files, f)
			}
		default:
			if e.style == nil && slices.ContainsFunc(items, func(item any) bool { return jsondoc.TypeOf(item) == "object" }) {
				e.contentType, e.style = cmp.Or(e.contentType, jsonType), new(style{explode: true, asJSON: !isList || e.contentType != ""})
			}
			for _, p := range e.fieldPairs(name, value, verbatim) {
				fields = append(fields, part{name: p.key, contentType: e.contentType, content: []byte(p.value)})
			}
		}
	}
	var out bytes.Buffer
	w := multipart.NewWriter(&out)
	for _, p := range append(fields, files...) {
		if strings.ContainsFunc(p.name+p.filename, unicode.IsControl) {
			return nil, "", invalid(jsondoc.Child(path, p.name), "named without control characters", jsondoc.Clip(p.name+p.filename))
		}
		to, _ := w.CreatePart(p.header()) // a Buffer can't fail
		_, _ = to.Write(p.content)
	}
	_ = w.Close()
	return out.Bytes(), bridge.MediaType(b.contentType) + "; boundary=" + w.Boundary(), nil
}

// A part is a file, or a field of a multipart form.
type part struct {
	name, filename, contentType string
	content                     []byte
}

var quoted = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

func (p part) header() textproto.MIMEHeader {
	header := textproto.MIMEHeader{"Content-Disposition": {fmt.Sprintf(`form-data; name="%s"`, quoted.Replace(p.name))}}
	if p.filename != "" {
		header.Set("Content-Disposition", multipart.FileContentDisposition(p.name, p.filename))
	}
	if p.contentType != "" {
		header.Set("Content-Type", p.contentType)
	}
	return header
}

// fileOf reads a value that fits fileSchema.
func fileOf(path string, value any) (f part, err error) {
	members, ok := value.(map[string]any)
	if !ok {
		return part{content: []byte(textOf(value))}, nil
	}
	f.filename, f.contentType = textOf(members["filename"]), textOf(members["content_type"])
	if f.contentType != "" && !isConcrete(f.contentType) {
		return f, invalid(path+"/content_type", "a media type, such as image/png", jsondoc.Clip(f.contentType))
	}
	if f.content, err = base64.StdEncoding.DecodeString(textOf(members["base64"])); err != nil {
		return f, invalid(path+"/base64", "in base64, with padding", err.Error())
	}
	return f, nil
}
