package openapi

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
	"golang.org/x/net/http/httpguts"

	"github.com/skillregistry/skill-registry/internal/bridge"
	"github.com/skillregistry/skill-registry/internal/bridge/document"
	"github.com/skillregistry/skill-registry/internal/bridge/schema"
)

// Where a parameter goes. The last two are Swagger's.
const (
	inPath     = openapi3.ParameterInPath
	inQuery    = openapi3.ParameterInQuery
	inHeader   = openapi3.ParameterInHeader
	inCookie   = openapi3.ParameterInCookie
	inBody     = "body"
	inFormData = "formData"
)

// A parameter is an input that goes in the path, the query, a header or a cookie.
type parameter struct {
	input, name, in string
	style           style
}

// declaredParameters returns the path's parameters and the operation's, which replace their namesakes.
func declaredParameters(item, op document.Node) (declared []document.Node, _ error) {
	for _, list := range []document.Node{item.Get("parameters"), op.Get("parameters")} {
		if _, ok := list.Value.([]any); !ok && list.Value != nil {
			return nil, list.Errorf("must be a list")
		}
		for _, entry := range list.Items() {
			p, err := entry.Follow()
			if err != nil {
				return nil, err
			}
			if p.Text("in") == "" || p.Text("name") == "" && p.Text("in") != inBody {
				return nil, p.Errorf(`a parameter needs a "name" and an "in"`)
			}
			declared = append(slices.DeleteFunc(declared, func(earlier document.Node) bool {
				return earlier.Text("in") == p.Text("in") && sameName(p.Text("in"), earlier.Text("name"), p.Text("name"))
			}), p)
		}
	}
	return declared, nil
}

func sameName(in, a, b string) bool { return a == b || in == inHeader && strings.EqualFold(a, b) }

// parameters adds to a request those that the caller gives, and returns their inputs.
func (a *api) parameters(r *request, path string, declared []document.Node) (inputs []schema.Input, _ error) {
	add := func(p parameter, input schema.Input) {
		p.input = freeName(inputs, p.name, p.in)
		input.Name = p.input
		r.parameters, inputs = append(r.parameters, p), append(inputs, input)
	}
	// The path decides which parameters it has. One that isn't declared is text.
	for _, mark := range placeholder.FindAllString(withoutFragment(path), -1) {
		p := parameter{name: strings.Trim(mark, "{}"), in: inPath, style: style{name: openapi3.SerializationSimple}}
		input := schema.Input{Schemas: []document.Node{document.Of("text", map[string]any{"type": "string"})}}
		if slices.ContainsFunc(r.parameters, func(known parameter) bool { return known.name == p.name }) {
			continue
		}
		i := slices.IndexFunc(declared, func(n document.Node) bool { return n.Text("in") == inPath && n.Text("name") == p.name })
		if i >= 0 {
			var err error
			if p.style, input, err = a.describeParameter(declared[i]); err != nil {
				return nil, err
			}
		}
		input.Required = true
		add(p, input)
	}
	for _, n := range declared {
		p := parameter{name: n.Text("name"), in: n.Text("in")}
		switch {
		case p.in == inPath, a.swagger && (p.in == inBody || p.in == inFormData):
			continue
		case p.in == inHeader && isReserved(p.name), r.security.covers(p.in, p.name):
			continue
		case (p.in == inHeader || p.in == inCookie) && !httpguts.ValidHeaderFieldName(p.name):
			return nil, n.Get("name").Errorf("%q can't be the name of a %s", p.name, p.in)
		}
		style, input, err := a.describeParameter(n)
		if err != nil {
			return nil, err
		}
		p.style = style
		add(p, input)
	}
	return inputs, nil
}

// isReserved reports whether a header is no input: it frames or routes the request, or the bridge sets it.
func isReserved(header string) bool {
	return slices.Contains([]string{
		"Accept", "Accept-Encoding", "Authorization", "Connection", "Content-Length", "Content-Type", "Expect", "Host",
		"Keep-Alive", "Proxy-Authorization", "Proxy-Connection", "Te", "Trailer", "Transfer-Encoding", "Upgrade",
	}, http.CanonicalHeaderKey(header))
}

func (a *api) describeParameter(n document.Node) (style, schema.Input, error) {
	input := schema.Input{Description: n.Text("description"), Required: n.Is("required")}
	method, err := (&openapi3.Parameter{In: n.Text("in"), Style: n.Text("style"), Explode: explodeOf(n)}).SerializationMethod()
	if err != nil {
		return style{}, input, n.Get("in").Errorf("must be path, query, header or cookie, not %q", n.Text("in"))
	}
	s := style{name: method.Style, explode: method.Explode, allowReserved: n.Is("allowReserved")}
	switch content := n.Get("content"); {
	case n.Has("schema"):
		input.Schemas = []document.Node{n.Get("schema")}
	case len(content.Keys()) > 0:
		contentType := content.Keys()[0]
		input.Schemas, s.asJSON = []document.Node{content.Get(contentType).Get("schema")}, bridge.IsJSON(contentType)
	default: // in Swagger, a parameter is its own schema
		input.Schemas = []document.Node{n}
	}
	if a.swagger {
		s = collectionStyle(s.name, n)
	}
	if !s.suits(n.Text("in")) {
		return s, input, n.Get("style").Errorf("%q is no style for a parameter in the %s", s.name, n.Text("in"))
	}
	return s, input, nil
}

func explodeOf(n document.Node) *bool {
	if !n.Has("explode") {
		return nil
	}
	return new(n.Is("explode"))
}

// collectionStyle reads Swagger's collectionFormat.
func collectionStyle(name string, n document.Node) style {
	format := cmp.Or(n.Text("collectionFormat"), "csv")
	return style{name: name, explode: format == "multi", separator: map[string]string{"ssv": " ", "tsv": "\t", "pipes": "|"}[format]}
}
