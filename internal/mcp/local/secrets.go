package local

import (
	"bytes"
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/skillregistry/skill-registry/client"
)

// shortestSecret is the least that is hidden. A shorter value, such as a header's "true", is all over ordinary text.
const shortestSecret = 6

// secrets are what must not reach the model, even if a provider repeats it in an output or an error.
type secrets []string

func secretsOf(all map[string]client.Credentials) *secrets {
	s := new(secrets)
	for _, c := range all {
		s.add(c.APIKey, c.Token, c.ClientSecret)
		for _, value := range c.Headers {
			s.add(value)
		}
	}
	return s
}

// add also takes what follows a scheme, as in "Bearer …", and the forms that a URL gives to each.
func (s *secrets) add(values ...string) {
	for _, value := range values {
		_, rest, _ := strings.Cut(value, " ")
		for _, form := range []string{value, rest, url.QueryEscape(value), url.PathEscape(value)} {
			if len(form) >= shortestSecret && !slices.Contains(*s, form) {
				*s = append(*s, form)
			}
		}
	}
	slices.SortFunc(*s, func(a, b string) int { return cmp.Compare(len(b), len(a)) }) // one may hold another
}

func (s *secrets) hide(text string) string {
	for _, secret := range *s {
		text = strings.ReplaceAll(text, secret, "[credential]")
	}
	return text
}

// hideInJSON looks at each value as it reads, however it is escaped. Numbers and the order of keys are kept.
func (s *secrets) hideInJSON(text []byte) []byte {
	var out bytes.Buffer
	lenient := []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}
	decoder, encoder := jsontext.NewDecoder(bytes.NewReader(text), lenient...), jsontext.NewEncoder(&out, lenient...)
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return bytes.TrimSpace(out.Bytes())
		}
		plain := token.String()
		if hidden := s.hide(plain); hidden != plain {
			token = jsontext.String(hidden)
		}
		_ = encoder.WriteToken(token) // it came in this order from valid JSON
	}
}
