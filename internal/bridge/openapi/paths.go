package openapi

import (
	"maps"
	"net/url"
	"slices"
	"strings"
)

// paths are those of all the operations, also the ones that are skipped or excluded, as the laxest server would route them.
type paths [][]template

func (p *paths) add(path string) {
	path, _, _ = strings.Cut(withoutFragment(path), "?")
	var segments []template
	for segment := range strings.FieldsFuncSeq(path, isSlash) {
		segments = append(segments, parseTemplate(segment, routed))
	}
	*p = append(*p, segments)
}

func isSlash(r rune) bool { return r == '/' || r == '\\' }

// routed undoes escapes and case, as some servers and proxies do before they route.
func routed(text string) string {
	for range 3 {
		if plain, err := url.PathUnescape(text); err == nil {
			text = plain
		}
	}
	return strings.ToLower(text)
}

// A reading is a path's segments, as a server that keeps an escaped slash sees them, and as one that decodes it first.
type reading struct{ kept, decoded []string }

func readingOf(filled []string) (r reading) {
	for _, segment := range filled {
		if segment = routed(segment); segment != "" {
			r.kept, r.decoded = append(r.kept, segment), append(r.decoded, strings.FieldsFunc(segment, isSlash)...)
		}
	}
	return r
}

func (r reading) fits(path []template) bool {
	return slices.EqualFunc(path, r.kept, template.matches) || slices.EqualFunc(path, r.decoded, template.matches)
}

func (t template) matches(text string) bool {
	if t.isLiteral() {
		return text == t[0]
	}
	text, ok := strings.CutPrefix(text, t[0])
	for i := 2; ok && i < len(t)-1; i += 2 {
		_, text, ok = strings.Cut(text, t[i])
	}
	return ok && strings.HasSuffix(text, t[len(t)-1])
}

// turnsAway returns an input by which the filled path fits another of the document's, or "".
func (t *target) turnsAway(values map[string]filling, filled []string) (input string) {
	if len(values) == 0 {
		return ""
	}
	r := readingOf(filled)
	for _, other := range *t.all {
		if r.fits(other) {
			if input = t.causeOfFit(other, values); input != "" {
				return input
			}
		}
	}
	return ""
}

// causeOfFit blanks one value after another until a path no longer fits. One that fits whatever the
// values are is this one, or a wider one to which a server prefers this, as /jobs/{id} is to /jobs/{id}:purge.
func (t *target) causeOfFit(other []template, values map[string]filling) (input string) {
	blanked, filled := maps.Clone(values), make([]string, len(t.segments))
	for _, name := range slices.Sorted(maps.Keys(values)) {
		blanked[name] = filling{text: "\x00"}
		for i, segment := range t.segments {
			filled[i], _ = segment.fill(blanked)
		}
		if !readingOf(filled).fits(other) {
			return values[name].input
		}
	}
	return ""
}
