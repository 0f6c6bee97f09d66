package openapi

import (
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/skillregistry/skill-registry/internal/inputs"
	"github.com/skillregistry/skill-registry/internal/jsondoc"
)

// A target makes an operation's URL. Only its path and its query are ever filled in, so no value can change the host.
type target struct {
	origin   url.URL
	basePath string // escaped
	segments []template
	// query is that of a path such as /users?active=true.
	query template
	// rivals are the more specific paths that a value could turn this one into.
	rivals func() [][]template
}

// A template is escaped text, a parameter's name, more text, and so on.
type template []string

func (t template) isLiteral() bool { return len(t) == 1 }

func (t template) isParameter() bool { return len(t) == 3 && t[0] == "" && t[2] == "" }

func parseTemplate(text string, escape func(string) string) (t template) {
	for _, mark := range placeholder.FindAllString(text, -1) {
		before, rest, _ := strings.Cut(text, mark)
		t, text = append(t, escape(before), strings.Trim(mark, "{}")), rest
	}
	return append(t, escape(text))
}

// withoutFragment drops what some documents add to list one path several times.
func withoutFragment(path string) string {
	path, _, _ = strings.Cut(path, "#")
	return path
}

func parsePath(path string) (segments []template, query template) {
	path, rawQuery, _ := strings.Cut(withoutFragment(path), "?")
	for segment := range strings.SplitSeq(strings.TrimPrefix(path, "/"), "/") {
		segments = append(segments, parseTemplate(segment, escapeLiteral))
	}
	return segments, parseTemplate(rawQuery, escapeLiteral)
}

// escapeLiteral escapes only what no URL may hold, as a document writes its paths either way.
func escapeLiteral(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return (&url.URL{Path: "/" + plain, RawPath: "/" + text}).EscapedPath()[1:]
	}
	return url.PathEscape(text)
}

func newTarget(base *url.URL, path, method string, all *paths) *target {
	t := &target{origin: url.URL{Scheme: base.Scheme, Host: base.Host}, basePath: strings.TrimRight(base.EscapedPath(), "/")}
	t.segments, t.query = parsePath(path)
	t.rivals = sync.OnceValue(func() [][]template { return all.rivalsOf(method, t.segments) })
	return t
}

// A filling is the text of a path parameter, escaped, and the input that it came from.
type filling struct{ input, text string }

func (t template) fill(values map[string]filling) (text, input string) {
	text = t[0]
	for i := 1; i < len(t); i += 2 {
		text, input = text+values[t[i]].text+t[i+1], values[t[i]].input
	}
	return text, input
}

// url refuses the values by which a request would reach another path.
func (t *target) url(values map[string]filling, query []pair) (*url.URL, error) {
	filled := make([]string, len(t.segments))
	for i, segment := range t.segments {
		var input string
		if filled[i], input = segment.fill(values); !segment.isLiteral() && leavesItsPlace(filled[i]) {
			return nil, invalid(jsondoc.Child(inputs.Path, input), `a value that isn't empty, and has no "." or ".." between slashes`,
				jsondoc.Clip(filled[i]))
		}
	}
	for _, rival := range t.rivals() {
		if input := t.turnedInto(rival, filled, values); input != "" {
			return nil, invalid(jsondoc.Child(inputs.Path, input), "a value that doesn't name another operation's path", "one that does")
		}
	}
	u := t.origin
	u.RawPath = t.basePath + "/" + strings.Join(filled, "/")
	u.Path, _ = url.PathUnescape(u.RawPath) // all of it was escaped here
	u.RawQuery, _ = t.query.fill(values)
	if len(query) > 0 {
		u.RawQuery = strings.TrimPrefix(u.RawQuery+"&"+joinPairs(query, "&"), "&")
	}
	return &u, nil
}

// leavesItsPlace looks behind the escapes, and behind a ";", because some servers and proxies undo those before they route.
func leavesItsPlace(segment string) bool {
	for range 3 {
		if plain, err := url.PathUnescape(segment); err == nil {
			segment = plain
		}
	}
	steps := 0
	for step := range strings.FieldsFuncSeq(segment, func(r rune) bool { return r == '/' || r == '\\' }) {
		if step, _, _ = strings.Cut(step, ";"); step == "." || step == ".." {
			return true
		}
		steps++
	}
	return steps == 0
}

// turnedInto returns an input by which the filled path is a rival's, or "".
func (t *target) turnedInto(rival []template, filled []string, values map[string]filling) (input string) {
	for i, segment := range rival {
		if segment.isLiteral() && !t.segments[i].isLiteral() {
			if segment[0] != filled[i] && escape(segment[0]) != filled[i] {
				return ""
			}
			_, input = t.segments[i].fill(values)
		}
	}
	return input
}

// paths are those of all the operations, also the ones that are skipped or excluded.
type paths struct{ byMethod map[string][][]template }

func (p *paths) add(method, path string) {
	if p.byMethod == nil {
		p.byMethod = map[string][][]template{}
	}
	segments, _ := parsePath(path)
	p.byMethod[method] = append(p.byMethod[method], segments)
}

// rivalsOf returns the paths that have text where this one has a parameter, and are otherwise the
// same, as /user/logout is to /user/{name}. A server prefers those.
func (p *paths) rivalsOf(method string, own []template) (rivals [][]template) {
	for _, other := range p.byMethod[method] {
		narrower := false
		same := slices.EqualFunc(own, other, func(mine, theirs template) bool {
			if !mine.isLiteral() && theirs.isLiteral() {
				narrower = true
				return true
			}
			return slices.Equal(mine, theirs) || !mine.isLiteral() && theirs.isParameter()
		})
		if same && narrower {
			rivals = append(rivals, other)
		}
	}
	return rivals
}
