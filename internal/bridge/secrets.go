package bridge

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/skillregistry/skill-registry/internal/jsondoc"
	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/skill"
)

// Shorter text occurs by chance. In a descriptor, replacing it could rename an input.
const (
	shortestSecret             = 4
	shortestSecretInDescriptor = 10
)

// secrets are the credentials that a bridge holds, the longest first.
type secrets []string

func (s secrets) replace(text string, shortest int) string {
	for _, secret := range s {
		if len(secret) >= shortest {
			text = strings.ReplaceAll(text, secret, "[redacted]")
		}
	}
	return text
}

func (s secrets) redact(text string) string { return s.replace(text, shortestSecret) }

// scrub takes out of a descriptor the held credentials, and the keys that documents show as
// examples, for which a registry would refuse it.
func (s secrets) scrub(d *skill.Descriptor) error {
	text, err := jsondoc.Encode(d)
	if err != nil {
		return err
	}
	changed := false
	text = mapStrings(text, func(part string) string {
		clean := policy.Redact(s.replace(part, shortestSecretInDescriptor))
		changed = changed || clean != part
		return clean
	})
	if !changed {
		return nil
	}
	*d = skill.Descriptor{}
	return json.Unmarshal(text, d)
}

// mapStrings returns JSON with each of its strings and keys put through change.
func mapStrings(text []byte, change func(string) string) []byte {
	var out []byte
	dec, copied := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true)), 0
	for {
		start := int(dec.InputOffset())
		token, err := dec.ReadToken()
		if err != nil {
			return append(out, text[copied:]...)
		}
		if token.Kind() != '"' {
			continue
		}
		before := token.String()
		if after := change(before); after != before {
			out = append(out, text[copied:start+bytes.IndexByte(text[start:], '"')]...)
			out, _ = jsontext.AppendQuote(out, after) // what isn't UTF-8 is replaced
			copied = int(dec.InputOffset())
		}
	}
}
