package web

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// indented lays out JSON for reading, with its key order and spellings kept. It returns the text
// as it is if it isn't JSON, or is nested so that the spaces would multiply its size.
func indented(text []byte) string {
	const mostSpaces = 1 << 20
	dec := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for spaces := 0; ; spaces += 2 * dec.StackDepth() {
		if spaces > mostSpaces {
			return string(text)
		}
		if _, err := dec.ReadToken(); err != nil {
			break
		}
	}
	var out bytes.Buffer
	if json.Indent(&out, text, "", "  ") != nil {
		return string(text)
	}
	return out.String()
}

// readable is indented, with the characters that escapes stand for.
func readable(text []byte) string { return indented(unescaped(text)) }

// An escape is matched whole, so that an escaped backslash never starts one.
var escape = regexp.MustCompile(`\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\u\w{4}|\\.`)

// unescaped spells JSON's strings as people read them. Escapes stay where JSON needs them, and
// where the character is invisible or would reorder the text around it.
func unescaped(text []byte) []byte {
	return escape.ReplaceAllFunc(text, func(escaped []byte) []byte {
		var character string
		if json.Unmarshal(slices.Concat([]byte(`"`), escaped, []byte(`"`)), &character) != nil {
			return escaped
		}
		if r, _ := utf8.DecodeRuneInString(character); r == '"' || r == '\\' || r == utf8.RuneError || !unicode.IsPrint(r) {
			return escaped
		}
		return []byte(character)
	})
}
