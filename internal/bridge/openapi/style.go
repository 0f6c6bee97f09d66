package openapi

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"math/big"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/skillregistry/skill-registry/internal/jsondoc"
)

// A style is how a value is written in a path, a query, a header, a cookie or a form.
//
// Keys and values are escaped one by one, and only then joined, so no value can pose as structure.
type style struct {
	name    string
	explode bool
	// separator, if set, goes between the items of a list that isn't exploded.
	separator     string
	allowReserved bool
	asJSON        bool
}

func (s style) suits(in string) bool {
	switch s.name {
	case openapi3.SerializationLabel, openapi3.SerializationMatrix:
		return in == inPath
	case openapi3.SerializationSpaceDelimited, openapi3.SerializationPipeDelimited, openapi3.SerializationDeepObject:
		return in == inQuery
	default: // documents often mix these up, and for a scalar they are the same
		return s.name == openapi3.SerializationSimple || s.name == openapi3.SerializationForm || s.name == "cookie"
	}
}

// escape leaves only the characters that mean nothing anywhere in a URL.
func escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

// reserved restores what allowReserved lets through, but for what would end or change a value.
var reserved = strings.NewReplacer(
	"%3A", ":", "%2F", "/", "%3F", "?", "%40", "@", "%21", "!", "%24", "$", "%27", "'", "%28", "(", "%29", ")", "%2A", "*",
	"%2C", ",", "%5B", "[", "%5D", "]", "%3D", "=",
)

func verbatim(text string) string { return text }

// textOf writes a string as it is, a null as nothing, a whole number in plain digits, and anything else as JSON.
func textOf(value any) string {
	switch v := value.(type) {
	case nil:
		return ""
	case string:
		return v
	case json.Number:
		const widestInteger = 128
		if strings.ContainsAny(string(v), ".eE") {
			if n, ok := new(big.Rat).SetString(string(v)); ok && n.IsInt() && n.Num().BitLen() <= widestInteger {
				return n.Num().String()
			}
		}
		return string(v)
	default:
		return string(jsonOf(v))
	}
}

func jsonOf(value any) []byte {
	text, _ := jsondoc.Encode(value) // a decoded value always encodes
	return bytes.TrimSuffix(text, []byte("\n"))
}

// pieces returns a scalar, the items of a list, or the members of an object with join between each key and its value.
func (s style) pieces(value any, join string, escape func(string) string) (pieces []string) {
	if s.asJSON {
		return []string{escape(string(jsonOf(value)))}
	}
	switch v := value.(type) {
	case []any:
		for _, item := range v {
			pieces = append(pieces, escape(textOf(item)))
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			pieces = append(pieces, escape(key)+join+escape(textOf(v[key])))
		}
	default:
		pieces = []string{escape(textOf(v))}
	}
	return pieces
}

func (s style) joined(value any, escape func(string) string) string {
	separator := cmp.Or(s.separator, map[string]string{
		openapi3.SerializationSpaceDelimited: " ", openapi3.SerializationPipeDelimited: "|",
	}[s.name])
	separator = cmp.Or(escape(separator), ",")
	return strings.Join(s.pieces(value, separator, escape), separator)
}

// text writes a value for a path or a header.
func (s style) text(name string, value any, escape func(string) string) string {
	switch {
	case s.name == openapi3.SerializationMatrix:
		var out strings.Builder
		for _, p := range s.pairs(name, value, escape) {
			out.WriteString(";" + strings.TrimSuffix(p.key+"="+p.value, "="))
		}
		return out.String()
	case s.name == openapi3.SerializationLabel && s.explode:
		return "." + strings.Join(s.pieces(value, "=", escape), ".")
	case s.name == openapi3.SerializationLabel:
		return "." + s.joined(value, escape)
	case s.explode:
		return strings.Join(s.pieces(value, "=", escape), ",")
	default:
		return s.joined(value, escape)
	}
}

type pair struct{ key, value string }

// pairs writes a value for a query, a cookie or a form.
func (s style) pairs(name string, value any, escape func(string) string) (pairs []pair) {
	escapeValue := escape
	if s.allowReserved {
		escapeValue = func(text string) string { return reserved.Replace(escape(text)) }
	}
	switch object, isObject := value.(map[string]any); {
	case s.name == openapi3.SerializationDeepObject && !s.asJSON:
		deepPairs(name, value, func(key, text string) { pairs = append(pairs, pair{escape(key), escapeValue(text)}) })
	case !s.explode:
		pairs = []pair{{escape(name), s.joined(value, escapeValue)}}
	case isObject && !s.asJSON:
		for _, key := range slices.Sorted(maps.Keys(object)) {
			if object[key] == nil {
				continue
			}
			if _, nested := object[key].(map[string]any); nested {
				pairs = append(pairs, pair{escape(key), escapeValue(textOf(object[key]))})
			} else {
				pairs = append(pairs, s.pairs(key, object[key], escape)...)
			}
		}
	default:
		for _, piece := range s.pieces(value, "", escapeValue) {
			pairs = append(pairs, pair{escape(name), piece})
		}
	}
	return pairs
}

// deepPairs goes on below the one level that OpenAPI defines, as Rails, PHP and qs read it: a[b][0][c]=1.
func deepPairs(key string, value any, add func(key, text string)) {
	switch v := value.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(v)) {
			deepPairs(key+"["+name+"]", v[name], add)
		}
	case []any:
		for i, item := range v {
			deepPairs(key+"["+strconv.Itoa(i)+"]", item, add)
		}
	default:
		add(key, textOf(v))
	}
}

func joinPairs(pairs []pair, separator string) string {
	var out strings.Builder
	for i, p := range pairs {
		if i > 0 {
			out.WriteString(separator)
		}
		out.WriteString(p.key)
		out.WriteByte('=')
		out.WriteString(p.value)
	}
	return out.String()
}
