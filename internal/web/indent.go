package web

import (
	"bytes"
	"encoding/json"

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
