package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"strings"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/labstack/echo/v4"

	"github.com/skillregistry/skill-registry/internal/gate"
	"github.com/skillregistry/skill-registry/internal/jsondoc"
	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/skill"
)

// A call is one request to a route.
type call struct {
	gate.Exchange
	handler *Handler
	echo    echo.Context
	query   query
}

func (x *call) ctx() context.Context { return x.Request.Context() }

// param returns a path parameter, decoded exactly once.
func (x *call) param(name string) string {
	return strings.ReplaceAll(x.echo.Param(name), slashInID, "/")
}

func (x *call) json(status int, value any) error {
	body, err := jsondoc.Encode(value)
	if err != nil {
		return fmt.Errorf("encode the reply: %w", err)
	}
	return x.Send(status, gate.JSON, body)
}

// ok answers with what the service returned.
func (x *call) ok(value any, err error) error {
	if err != nil {
		return err
	}
	return x.json(http.StatusOK, value)
}

func (x *call) created(value any, err error) error {
	if err != nil {
		return err
	}
	return x.json(http.StatusCreated, value)
}

func (x *call) noContent(err error) error {
	if err != nil {
		return err
	}
	return x.Send(http.StatusNoContent, nil, nil)
}

// decode reads a body of the registry's own, which only an authenticated caller sends.
func decode[T any](x *call) (body T, err error) {
	if err := x.Session.Authenticated(); err != nil {
		return body, err
	}
	data, err := x.ReadSmallBody()
	if err != nil {
		return body, err
	}
	data = jsondoc.UTF8(data)
	doc, problem := jsondoc.Decode(data)
	if problem != nil {
		problem.Path = policy.Redact(problem.Path)
		return body, skill.Invalid(skill.FieldError(*problem))
	}
	fields, isObject := doc.(map[string]any)
	if !isObject {
		return body, policy.Invalid("", "the body must be of type object, not "+jsondoc.TypeOf(doc), "object", jsondoc.TypeOf(doc))
	}
	for name, value := range fields {
		// Left out, these two mean "all skills" and "my account". An unset shell variable must not.
		if text, _ := value.(string); !isText(text) || (value == nil || value == "") && (name == "skill" || name == "account") {
			return body, policy.Invalid(jsondoc.Child("", name), "must not be empty or null, or hold NUL", "text", text)
		}
	}
	err = jsonv2.Unmarshal(data, &body, jsonv2.RejectUnknownMembers(true))
	if mismatch, ok := errors.AsType[*jsonv2.SemanticError](err); ok {
		return body, explain(mismatch, doc, reflect.TypeFor[T]())
	}
	return body, err
}

// explain names the field and its JSON type, where the decoder would name Go's.
func explain(mismatch *jsonv2.SemanticError, doc any, body reflect.Type) error {
	path := string(mismatch.JSONPointer)
	if errors.Is(mismatch.Err, jsonv2.ErrUnknownName) {
		var known []string
		for field := range body.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			known = append(known, name)
		}
		name := mismatch.JSONPointer.LastToken()
		return policy.Invalid(path, "is not a known field"+jsondoc.Hint(name, known), known, name)
	}
	actual := jsondoc.At(doc, path)
	if mismatch.GoType == reflect.TypeFor[time.Time]() {
		return badTime(path, actual)
	}
	expected := map[reflect.Kind]string{
		reflect.String: "string", reflect.Bool: "boolean", reflect.Int: "integer", reflect.Slice: "array", reflect.Map: "object",
	}[mismatch.GoType.Kind()]
	return policy.Invalid(path, fmt.Sprintf("must be of type %s, not %s", expected, jsondoc.TypeOf(actual)), expected, jsondoc.TypeOf(actual))
}

func badTime(path string, actual any) error {
	if _, ok := actual.(string); !ok {
		actual = jsondoc.TypeOf(actual)
	}
	return policy.Invalid(path, "must be a time such as 2027-01-31T00:00:00Z", "an RFC 3339 time", actual)
}
