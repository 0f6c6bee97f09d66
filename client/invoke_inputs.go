package client

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/skillregistry/skill-registry/internal/jsondoc"
	"github.com/skillregistry/skill-registry/internal/safeschema"
	"github.com/skillregistry/skill-registry/skill"
)

// inputsPath is where the inputs are in a request, and so in the paths of their errors.
const inputsPath = "/inputs"

// ParseInputs turns text, as from a command line or a form, into [Call.Inputs]. The text of an
// input of type string is taken as it is, and that of any other type is read as JSON. If the type
// is not one of JSON Schema's, text that isn't JSON is a string.
//
// The values are checked against the descriptor later, by [Invoker.Invoke].
func ParseInputs(descriptor []byte, text map[string]string) (json.RawMessage, error) {
	d, _, err := invocable(descriptor)
	if err != nil {
		return nil, err
	}
	types := map[string]string{}
	for _, parameter := range d.Inputs {
		types[parameter.Name] = parameter.Type
	}
	inputs := map[string]any{}
	var fields []skill.FieldError
	for _, name := range slices.Sorted(maps.Keys(text)) {
		path := jsondoc.Child(inputsPath, name)
		value, problem := jsondoc.Decode([]byte(text[name]))
		switch {
		case !utf8.ValidString(text[name]):
			fields = append(fields, mustBe(path, "text in UTF-8", "other bytes"))
		case types[name] == "string", problem != nil && !isTypeName(types[name]):
			inputs[name] = text[name]
		case problem != nil:
			fields = append(fields, mustBe(path, "of type "+types[name]+", written as JSON", jsondoc.Clip(text[name])))
		default:
			inputs[name] = value
		}
	}
	if fields != nil {
		return nil, skill.Invalid(fields...)
	}
	return json.Marshal(inputs)
}

func isTypeName(name string) bool {
	return slices.Contains(jsondoc.TypeNames(), name)
}

// completeInputs checks the given inputs and adds the defaults. Defaults are not checked: they
// are the provider's own, and the caller could do nothing about a wrong one.
func (v *Invoker) completeInputs(ctx context.Context, parameters []skill.Parameter, given json.RawMessage) (json.RawMessage, error) {
	inputs, err := decodeInputs(given)
	if err != nil {
		return nil, err
	}
	var fields []skill.FieldError
	unknown := maps.Clone(inputs)
	names := []string{}
	seen := map[string]bool{}
	for _, parameter := range parameters {
		if ctx.Err() != nil {
			return nil, interrupted(ctx, 0, "")
		}
		if seen[parameter.Name] { // or one value could be checked thousands of times
			continue
		}
		seen[parameter.Name], names = true, append(names, parameter.Name)
		delete(unknown, parameter.Name)
		switch value, present := inputs[parameter.Name]; {
		case present:
			fields = append(fields, v.checkInput(parameter, value)...)
		case parameter.Default != nil:
			inputs[parameter.Name] = parameter.Default
		case parameter.Required:
			fields = append(fields, skill.FieldError{
				Path: jsondoc.Child(inputsPath, parameter.Name), Message: "is required", Expected: parameter.Type, Actual: "missing",
			})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(unknown)) {
		fields = append(fields, skill.FieldError{
			Path: jsondoc.Child(inputsPath, name), Message: "is not an input of this skill" + jsondoc.Hint(name, names),
			Expected: names, Actual: jsondoc.Clip(name),
		})
	}
	if fields != nil {
		return nil, skill.Invalid(fields...)
	}
	return json.Marshal(inputs)
}

func decodeInputs(given json.RawMessage) (map[string]any, error) {
	given = jsondoc.UTF8(given)
	if len(bytes.TrimSpace(given)) == 0 {
		return map[string]any{}, nil
	}
	value, problem := jsondoc.Decode(given)
	if problem != nil {
		problem.Path = inputsPath + problem.Path
		return nil, skill.Invalid(skill.FieldError(*problem))
	}
	inputs, ok := value.(map[string]any)
	if !ok {
		return nil, skill.Invalid(mustBe(inputsPath, "an object of the inputs by name", jsondoc.TypeOf(value)))
	}
	return inputs, nil
}

// checkInput leaves a value to the provider's judgement if its schema can't be run safely. The
// protocol allows any schema, and a skill with an exotic one should still be usable.
func (v *Invoker) checkInput(parameter skill.Parameter, value any) []skill.FieldError {
	const mostProblems = 100
	var problems []jsondoc.Problem
	if isTypeName(parameter.Type) {
		problems, _ = safeschema.Check(fmt.Appendf(nil, `{"type": %q}`, parameter.Type), value) // too simple to be refused
	}
	if problems == nil && parameter.Schema != nil {
		var err error
		if problems, err = safeschema.Check(parameter.Schema, value); err != nil {
			v.warnf("input %q was not checked against its schema, because %v", jsondoc.Clip(parameter.Name), err)
		}
	}
	var fields []skill.FieldError
	for _, problem := range problems[:min(len(problems), mostProblems)] {
		problem.Path = jsondoc.Child(inputsPath, parameter.Name) + problem.Path
		fields = append(fields, skill.FieldError(problem))
	}
	return fields
}
