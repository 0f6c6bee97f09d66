package bridge

import (
	"encoding/json"

	"github.com/skillregistry/skill-registry/internal/jsondoc"
	"github.com/skillregistry/skill-registry/internal/redact"
	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/skill"
)

// Shorter text occurs by chance. In a descriptor, replacing it could rename an input.
const (
	shortestSecret             = 4
	shortestSecretInDescriptor = 10
)

// secrets are the credentials that a bridge holds.
type secrets struct{ redact.Secrets }

func (s secrets) redact(text string) string { return s.Replace(text, shortestSecret) }

// scrub takes out of a descriptor the held credentials, and the keys that documents show as
// examples, for which a registry would refuse it.
func (s secrets) scrub(d *skill.Descriptor) error {
	text, err := jsondoc.Encode(d)
	if err != nil {
		return err
	}
	changed := false
	text = redact.MapStrings(text, func(part string) string {
		clean := policy.Redact(s.Replace(part, shortestSecretInDescriptor))
		changed = changed || clean != part
		return clean
	})
	if !changed {
		return nil
	}
	*d = skill.Descriptor{}
	return json.Unmarshal(text, d)
}
