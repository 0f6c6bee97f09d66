package diff

import (
	"encoding/json"
	"math/big"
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
	case "minLength", "minItems", "minProperties":
		if b.value == json.Number("0") {
			return false
		}
	case "patternProperties", "prefixItems":
		// What these no longer cover falls to additionalProperties or items, which may refuse it.
		if !b.present {
			return true
		}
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

// subset reports whether every item of one list is in another.
func subset(part, whole any) bool {
	have := asSet(whole)
	for item := range asSet(part) {
		if have[item] == nil {
			return false
		}
	}
	return true
}

// asSet keys a list's items by their encoded form, so that tens of thousands compare in linear time.
func asSet(list any) map[string]any {
	items, _ := list.([]any)
	set := make(map[string]any, len(items))
	for _, item := range items {
		if number, ok := item.(json.Number); ok {
			exact, _ := new(big.Rat).SetString(string(number)) // so that 1.0 is 1, and large integers stay apart
			set[exact.String()] = true
		} else {
			set[string(side{item, true}.raw())] = true
		}
	}
	return set
}

func isAnnotation(keyword string) bool {
	switch keyword {
	case "title", "description", "examples", "example", "default", "deprecated", "readOnly", "writeOnly", "$comment", "$schema":
		return true
	}
	return false
}

// holdsNames reports whether the keys under a keyword are names, of which "description" may be one.
func holdsNames(keyword string) bool {
	switch keyword {
	case "properties", "patternProperties", "$defs", "definitions", "dependencies", "dependentRequired", "dependentSchemas":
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
			switch _, isList := value.([]any); {
			case isAnnotation(keyword):
			case isList && (keyword == "enum" || keyword == "required" || keyword == "type"):
				bare[keyword] = asSet(value) // their order means nothing
			case keyword == "const":
				bare[keyword] = value
			case holdsNames(keyword):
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
