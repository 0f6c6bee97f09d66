package openapi

import (
	"cmp"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
	"golang.org/x/net/http/httpguts"

	"github.com/skillregistry/skill-registry/internal/bridge"
	"github.com/skillregistry/skill-registry/internal/bridge/document"
	"github.com/skillregistry/skill-registry/internal/bridge/schema"
	"github.com/skillregistry/skill-registry/internal/jsondoc"
	"github.com/skillregistry/skill-registry/skill"
)

const (
	formType      = "application/x-www-form-urlencoded"
	multipartType = "multipart/form-data"
	octetType     = "application/octet-stream"
)

// A bodyKind is a way to write a body. Where an operation takes several, the lowest is chosen.
type bodyKind int

const (
	asJSON   bodyKind = iota
	asUpload          // multipart, with a file
	asForm
	asMultipart
	asRaw
)

// A body says how a request's body is made of the inputs.
type body struct {
	kind        bodyKind
	contentType string
	required    bool
	// fields are the inputs that are its members. If whole is set, it is the input schema.Body instead.
	fields    []string
	whole     bool
	encodings map[string]encoding
	// needed are the fields that an optional body must have if it is sent, each with its default or nil.
	needed map[string]any
}

// An encoding is how one field of a form is written.
type encoding struct {
	style       *style // nil if the document gives none
	contentType string
	file        bool
}

func isConcrete(contentType string) bool {
	return strings.Contains(contentType, "/") && !strings.Contains(contentType, "*") && httpguts.ValidHeaderFieldValue(contentType)
}

// addBody gives a request its body, if it has one, and returns all the inputs.
func (a *api) addBody(r *request, op document.Node, declared []document.Node, inputs []schema.Input) ([]schema.Input, error) {
	described, err := op.Get("requestBody").Follow()
	if err != nil {
		return nil, err
	}
	if a.swagger {
		described = a.swaggerBody(op, declared)
	}
	offers := a.offers(op, described, "consumes")
	if len(offers) == 0 {
		return inputs, nil
	}
	chosen := slices.MinFunc(offers, func(x, y offer) int {
		return cmp.Or(cmp.Compare(a.kindOf(x), a.kindOf(y)), x.jsonRank()-y.jsonRank())
	})
	b := &body{kind: a.kindOf(chosen), contentType: chosen.contentType, required: described.Is("required")}
	if r.body = b; !isConcrete(b.contentType) {
		b.contentType = map[bodyKind]string{asJSON: jsonType, asRaw: octetType}[b.kind]
	}
	whole := schema.Input{
		Name: schema.Body, Description: described.Text("description"), Required: b.required,
		Schemas: []document.Node{chosen.media.Get("schema")},
	}
	if b.kind == asRaw {
		whole.Description = strings.TrimSpace(whole.Description + " The request's body, of the type " + chosen.contentType + ".")
		whole.Schemas = []document.Node{document.Of("file", fileSchema())}
		return withWholeBody(r, inputs, whole), nil
	}
	object := a.inputs.Object(whole.Schemas[0])
	fields := object.Inputs()
	if b.kind != asJSON {
		b.encodings = encodingsOf(chosen.media, fields, b.kind != asForm)
	}
	collides := slices.ContainsFunc(fields, func(field schema.Input) bool { return freeName(inputs, field.Name, "") != field.Name })
	if object.Irregular || object.Parent || object.Open || len(object.Fields) == 0 || collides ||
		len(inputs)+len(fields) > schema.MaxInputs {
		if b.kind == asUpload && !object.Irregular {
			whole.Schemas, whole.Fields = nil, fields
		}
		return withWholeBody(r, inputs, whole), nil
	}
	for _, field := range fields {
		b.fields = append(b.fields, field.Name)
	}
	return append(inputs, fields...), nil
}

// makeOptional lets a caller leave out all of the body. What its schema requires is checked when it is sent.
func (b *body) makeOptional(parameters []skill.Parameter) {
	b.needed = map[string]any{}
	for i := range parameters {
		if p := &parameters[i]; p.Required && slices.Contains(b.fields, p.Name) {
			b.needed[p.Name], _ = jsondoc.Decode(p.Default)
			p.Required, p.Default = false, nil
			if b.needed[p.Name] == nil {
				p.Description = strings.TrimSpace(p.Description + " Required, unless the whole body is left out.")
			}
		}
	}
}

// withWholeBody keeps the name body for the body, even from a parameter.
func withWholeBody(r *request, inputs []schema.Input, whole schema.Input) []schema.Input {
	r.body.whole = true
	for i := range r.parameters {
		if p := &r.parameters[i]; p.input == schema.Body {
			p.input = freeName(inputs, p.input, p.in)
			inputs[i].Name = p.input
		}
	}
	return append(inputs, whole)
}

func (a *api) kindOf(o offer) bodyKind {
	switch media := bridge.MediaType(o.contentType); {
	case o.isJSON():
		return asJSON
	case media == formType:
		return asForm
	case media != multipartType && media != "multipart/mixed":
		return asRaw
	}
	for _, schemas := range a.inputs.Object(o.media.Get("schema")).Fields {
		if slices.ContainsFunc(schemas, isFile) || slices.ContainsFunc(schemas, isFileList) {
			return asUpload
		}
	}
	return asMultipart
}

// swaggerBody returns the parameter that is the body, or else describes the form's parameters as
// OpenAPI 3 would. Each stays its own schema, and has its own collectionFormat.
func (a *api) swaggerBody(op document.Node, declared []document.Node) document.Node {
	properties, required, encodings := map[string]any{}, []any{}, map[string]any{}
	contentType := formType
	for _, p := range declared {
		switch name := p.Text("name"); p.Text("in") {
		case inBody:
			return p
		case inFormData:
			properties[name], encodings[name] = p.Value, map[string]any{"collectionFormat": cmp.Or(p.Text("collectionFormat"), "csv")}
			if p.Is("required") {
				required = append(required, name)
			}
			if isFile(p) || isFileList(p) {
				contentType = multipartType
			}
		}
	}
	if len(properties) == 0 {
		return document.Node{}
	}
	types := strings.Join(a.listedTypes(op, "consumes"), " ")
	if strings.Contains(types, multipartType) && !strings.Contains(types, formType) {
		contentType = multipartType
	}
	form := map[string]any{"type": "object", "properties": properties, "required": required}
	media := map[string]any{"schema": form, "encoding": encodings}
	return op.Below("/parameters", map[string]any{"content": map[string]any{contentType: media}, "required": len(required) > 0})
}

// encodingsOf returns how each field of a form is written, and gives those that are files the schema of one.
func encodingsOf(media document.Node, fields []schema.Input, multipart bool) map[string]encoding {
	encodings := map[string]encoding{}
	for i, field := range fields {
		given := media.Get("encoding").Get(field.Name)
		var e encoding
		if first, _, _ := strings.Cut(given.Text("contentType"), ","); isConcrete(first) {
			e.contentType = strings.TrimSpace(first)
		}
		switch {
		case given.Has("collectionFormat"):
			e.style = new(collectionStyle(openapi3.SerializationForm, given))
		case given.Has("style") || given.Has("explode"):
			method := (&openapi3.Encoding{Style: given.Text("style"), Explode: explodeOf(given)}).SerializationMethod()
			e.style = &style{name: method.Style, explode: method.Explode}
		}
		for _, n := range field.Schemas {
			var file any = fileSchema()
			if isFileList(n) {
				file = map[string]any{"type": "array", "items": file}
			} else if !isFile(n) {
				continue
			}
			if e.file = multipart; e.file {
				fields[i].Description, fields[i].Schemas = n.Text("description"), []document.Node{document.Of("file", file)}
			}
		}
		encodings[field.Name] = e
	}
	return encodings
}

func isFile(n document.Node) bool {
	n, _ = n.Follow() // a broken one is reported where it is converted
	return n.Text("type") == "file" || n.Text("format") == "binary" || n.Text("contentEncoding") == "binary" ||
		n.Has("contentMediaType") && !n.Has("contentEncoding") && !bridge.IsText(n.Text("contentMediaType")) ||
		slices.ContainsFunc(slices.Concat(n.Get("anyOf").Items(), n.Get("oneOf").Items()), func(branch document.Node) bool {
			return branch.Text("format") == "binary" || branch.Text("contentMediaType") == octetType // as an optional file is written
		})
}

func isFileList(n document.Node) bool {
	n, _ = n.Follow()
	return isFile(n.Get("items"))
}

// fileSchema describes an input that is a file. It takes what an output of any type gives.
func fileSchema() map[string]any {
	text := map[string]any{"type": "string"}
	return map[string]any{
		"title": `A file: its text, or {"base64", "content_type"?, "filename"?}.`,
		"type":  []any{"string", "object"}, "required": []any{"base64"}, "additionalProperties": false,
		"properties": map[string]any{
			"base64": map[string]any{"type": "string", "contentEncoding": "base64"}, "content_type": text, "filename": text,
		},
	}
}
