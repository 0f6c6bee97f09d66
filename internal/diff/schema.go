package diff

import (
	"encoding/json"
	"slices"

	"github.com/skillregistry/skill-registry/internal/jsondoc"
)

// narrows reports whether the schema `to` may refuse a value that `from` accepts. It compares
// keyword by keyword, and counts a change that it can't judge as narrowing.
func narrows(from, to any) bool {
	if from == false || to == false {
		return from != false
	}
	for _, keyword := range keys(from, to) {
		a, b := member(from, keyword), member(to, keyword)
		if !isAnnotation(keyword) && !a.same(b) && keywordNarrows(keyword, a, b) {
			return true
		}
	}
	return false
}

func keywordNarrows(keyword string, a, b side) bool {
	switch keyword {
	case "properties":
		// A new optional property is an extension. One that is gone is like an input removed.
		return slices.ContainsFunc(keys(a.value, nil), func(name string) bool {
			now := member(b.value, name)
			return !now.present || narrows(member(a.value, name).value, now.value)
		})
	case "required":
		return !subset(b.value, a.value)
	case "items", "additionalProperties", "propertyNames":
		if _, tuple := b.value.([]any); !tuple {
			return narrows(a.value, b.value)
		}
	case "uniqueItems":
		return b.value == true
	}
	if !a.present || !b.present {
		return b.present
	}
	x, _ := a.value.(json.Number)
	y, _ := b.value.(json.Number)
	switch keyword {
	case "type":
		return !admitsTypes(b.value, a.value)
	case "enum":
		return !subset(a.value, b.value)
	case "anyOf":
		return !subset(withoutAnnotations(a.value), withoutAnnotations(b.value))
	case "minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties":
		return x == "" || y == "" || jsondoc.Compare(y, x) > 0
	case "maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties":
		return x == "" || y == "" || jsondoc.Compare(y, x) < 0
	}
	return !jsondoc.Equal(withoutAnnotations(map[string]any{keyword: a.value}), withoutAnnotations(map[string]any{keyword: b.value}))
}

// admitsTypes reports whether every type in narrow is in wide. Each is a name or a list of names.
func admitsTypes(wide, narrow any) bool {
	list := func(types any) []any {
		if items, ok := types.([]any); ok {
			return slices.Clone(items)
		}
		return []any{types}
	}
	admitted := list(wide)
	if subset([]any{"number"}, admitted) {
		admitted = append(admitted, "integer")
	}
	return subset(list(narrow), admitted)
}

// subset compares by encoded form, in linear time: lists may have tens of thousands of items.
func subset(part, whole any) bool {
	encoded := func(item any) string {
		if number, ok := item.(json.Number); ok {
			item, _ = number.Float64() // so that 1.0 is 1
		}
		return string(side{item, true}.raw())
	}
	have := map[string]bool{}
	items, _ := whole.([]any)
	for _, item := range items {
		have[encoded(item)] = true
	}
	items, _ = part.([]any)
	return !slices.ContainsFunc(items, func(item any) bool { return !have[encoded(item)] })
}

func isAnnotation(keyword string) bool {
	switch keyword {
	case "title", "description", "examples", "example", "default", "deprecated", "$comment", "$schema":
		return true
	}
	return false
}

// withoutAnnotations returns a schema, or a list of schemas, less the keywords that only document it.
func withoutAnnotations(schema any) any {
	switch s := schema.(type) {
	case []any:
		bare := make([]any, len(s))
		for i, item := range s {
			bare[i] = withoutAnnotations(item)
		}
		return bare
	case map[string]any:
		bare := map[string]any{}
		for keyword, value := range s {
			switch {
			case isAnnotation(keyword):
			case keyword == "enum" || keyword == "const":
				bare[keyword] = value
			case slices.Contains([]string{"properties", "patternProperties", "$defs", "definitions"}, keyword):
				// The keys here are names, and "description" may be one.
				named := map[string]any{}
				for _, name := range keys(value, nil) {
					named[name] = withoutAnnotations(member(value, name).value)
				}
				bare[keyword] = named
			default:
				bare[keyword] = withoutAnnotations(value)
			}
		}
		return bare
	}
	return schema
}
