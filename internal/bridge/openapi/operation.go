package openapi

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/skillregistry/skill-registry/internal/bridge"
	"github.com/skillregistry/skill-registry/internal/bridge/document"
	"github.com/skillregistry/skill-registry/internal/bridge/schema"
	"github.com/skillregistry/skill-registry/skill"
)

func (a *api) operation(path, method string, item, op document.Node) bridge.Operation {
	op, err := op.Follow()
	o := bridge.Operation{
		Name: op.Text("operationId"), Key: method + " " + path, Method: method, Err: err,
		ReadOnly:    slices.Contains([]string{http.MethodGet, http.MethodHead, http.MethodOptions, http.MethodTrace, "QUERY"}, method),
		Destructive: method == http.MethodDelete,
	}
	o.Skill.Descriptor = skill.Descriptor{
		Name: op.Text("summary"), Description: describe(item, op), Tags: op.Texts("tags"),
		Provider: skill.Provider{Name: a.root.Get("info").Text("title")},
	}
	if docs := cmp.Or(op.Get("externalDocs").Text("url"), a.root.Get("externalDocs").Text("url")); docs != "" {
		o.Skill.Descriptor.DocumentationURL = &docs
	}
	switch {
	case err != nil:
	case op.Object() == nil:
		o.Err = op.Errorf("must be an object that describes the operation")
	default:
		o.Err = a.convert(&o, path, item, op)
	}
	return o
}

func describe(item, op document.Node) string {
	summary, details := strings.TrimSpace(op.Text("summary")), strings.TrimSpace(op.Text("description"))
	if summary+details == "" {
		summary, details = item.Text("summary"), item.Text("description")
	}
	if strings.HasPrefix(details, strings.TrimSuffix(summary, ".")) {
		summary = ""
	}
	if op.Is("deprecated") {
		details += "\n\nThe API marks this operation as deprecated."
	}
	return strings.TrimSpace(summary + "\n\n" + details)
}

// convert gives an operation's skill its inputs, its output, its auth and its function.
func (a *api) convert(o *bridge.Operation, path string, item, op document.Node) error {
	base, err := a.server(item, op)
	if err != nil {
		return err
	}
	declared, err := declaredParameters(item, op)
	if err != nil {
		return err
	}
	r := &request{client: a.client, method: o.Method, security: a.security(item, op, declared)}
	d := &o.Skill.Descriptor
	d.Auth = r.security.auth()
	inputs, err := a.parameters(r, path, declared)
	if err != nil {
		return err
	}
	if inputs, err = a.addBody(r, op, declared, inputs); err != nil {
		return err
	}
	if d.Inputs, err = a.inputs.Parameters(inputs); err != nil {
		return err
	}
	if r.body != nil && !r.body.required {
		r.body.makeOptional(d.Inputs)
	}
	d.Output, r.accept, o.Doubt = a.output(op)
	r.target = newTarget(base, path, a.paths)
	o.Skill.Run, o.Skill.Authorize = r.run, r.security.authorize
	return nil
}

// An offer is one of the content types of a request or a response.
type offer struct {
	contentType string
	media       document.Node // has its schema
}

// offers returns the content types of an OpenAPI 3 body, or pairs a Swagger one with those that
// the operation or the document lists under a keyword.
func (a *api) offers(op, body document.Node, keyword string) (offers []offer) {
	content := body.Get("content")
	for _, contentType := range content.Keys() {
		offers = append(offers, offer{contentType, content.Get(contentType)})
	}
	if a.swagger && body.Has("schema") {
		for _, contentType := range a.listedTypes(op, keyword) {
			offers = append(offers, offer{contentType, body})
		}
	}
	return offers
}

func (a *api) listedTypes(op document.Node, keyword string) []string {
	for _, level := range []document.Node{op, a.root} {
		if types := level.Texts(keyword); len(types) > 0 {
			return types
		}
	}
	return []string{jsonType}
}

const jsonType = "application/json"

// isJSON takes a wildcard for JSON unless its schema is a file's, as generators write */* where they weren't told.
func (o offer) isJSON() bool {
	media := bridge.MediaType(o.contentType)
	return bridge.IsJSON(media) || (media == "*/*" || media == "application/*") && !isFile(o.media.Get("schema"))
}

// jsonRank orders the types of JSON: plain JSON says the least about what else the body must be.
func (o offer) jsonRank() int {
	if bridge.MediaType(o.contentType) == jsonType {
		return 0
	}
	return 1 + strings.Count(o.contentType, "*")
}

// output describes what a successful answer holds, and returns the Accept header that asks for it.
// A fault in that description is only a doubt: the operation can be called without it.
func (a *api) output(op document.Node) (out skill.Output, accept string, doubt error) {
	responses := op.Get("responses")
	codes := slices.DeleteFunc(responses.Keys(), func(code string) bool { return !strings.HasPrefix(code, "2") })
	if len(codes) == 0 && responses.Has("default") && len(responses.Keys()) == 1 {
		codes = []string{"default"}
	}
	var schemas []document.Node
	var jsonTypes, otherTypes []string
	described, empty := true, false
	for _, code := range codes {
		response, err := responses.Get(code).Follow()
		doubt = cmp.Or(doubt, err)
		if text := response.Text("description"); out.Description == nil && text != "" {
			out.Description = &text
		}
		offers := a.offers(op, response, "produces")
		inJSON := slices.DeleteFunc(slices.Clone(offers), func(o offer) bool { return !o.isJSON() })
		if len(inJSON) == 0 {
			for _, o := range offers {
				otherTypes = append(otherTypes, o.contentType)
			}
			described, empty = described && len(offers) == 0 && err == nil, true
			continue
		}
		best := slices.MinFunc(inJSON, func(x, y offer) int { return x.jsonRank() - y.jsonRank() })
		body := best.media.Get("schema")
		jsonTypes, schemas = append(jsonTypes, best.contentType), append(schemas, body)
		described = described && body.Value != nil && !isFile(body)
	}
	out.ContentType = jsonType
	switch {
	case len(schemas) > 0 && described:
		if empty {
			schemas = append(schemas, document.Of("null", map[string]any{"type": "null"}))
		}
		var err error
		out.Schema, err = a.outputs.Output(schemas...)
		doubt = cmp.Or(doubt, err)
	case len(schemas) > 0 || len(otherTypes) == 0:
	case bridge.IsText(otherTypes[0]):
		out.ContentType = otherTypes[0]
	case !slices.ContainsFunc(otherTypes, mayBeText):
		out.Schema = json.RawMessage(bridge.BinarySchema)
	}
	return out, acceptHeader(jsonTypes, otherTypes), doubt
}

// mayBeText counts the types under which documents list a file of any kind.
func mayBeText(contentType string) bool {
	return bridge.IsText(contentType) || strings.HasPrefix(contentType, "*") || contentType == octetType
}

// acceptHeader accepts anything as a last resort, as errors come in types of their own.
func acceptHeader(jsonTypes, otherTypes []string) string {
	types := slices.DeleteFunc(slices.Concat(jsonTypes, otherTypes), func(t string) bool { return !isConcrete(t) })
	if len(types) == 0 {
		types = []string{jsonType}
	}
	return strings.Join(slices.Compact(types), ", ") + ", */*;q=0.1"
}

// freeName returns a name that no input has yet: the one wanted, or else that with a word after it.
func freeName(inputs []schema.Input, name, word string) string {
	for slices.ContainsFunc(inputs, func(input schema.Input) bool { return input.Name == name }) {
		name += "_" + word
	}
	return name
}
