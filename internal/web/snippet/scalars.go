package snippet

import (
	"cmp"
	"encoding/json"
	"math"
	"regexp/syntax"
	"strconv"
	"strings"
	"unicode/utf8"
)

// number returns the allowed one that is nearest to 1, or to the nth after that.
func (s shape) number(whole bool, nth int) json.Number {
	read := func(keyword string, otherwise float64) float64 {
		number, _ := first[json.Number](s, keyword)
		if f, err := strconv.ParseFloat(string(number[:min(len(number), 64)]), 64); err == nil {
			return f
		}
		return otherwise
	}
	least, most := read("minimum", math.Inf(-1)), read("maximum", math.Inf(1))
	above, below := read("exclusiveMinimum", math.Inf(-1)), read("exclusiveMaximum", math.Inf(1))
	step := cmp.Or(math.Abs(read("multipleOf", 0)), 1)
	near := min(max(1, least, above), most, below)
	n := near
	middle := max(least, above)/2 + min(most, below)/2
	up, down := math.Ceil(near/step), math.Floor(near/step)
	for _, f := range []float64{(up + float64(nth)) * step, (down + 1) * step, (up - 1) * step, middle} {
		if least <= f && f <= most && above < f && f < below && (!whole || f == math.Trunc(f)) {
			n = f
			break
		}
	}
	return json.Number(strconv.FormatFloat(n, 'g', 15, 64)) // which hides the error in 3 × 0.1
}

func (m *maker) text(s shape, nth int) string {
	least, most := s.count("minLength", 0), s.count("maxLength", math.MaxInt)
	format, _ := first[string](s, "format")
	text, known := map[string]string{
		"date": "2030-01-31", "date-time": "2030-01-31T12:00:00Z", "time": "12:00:00Z", "duration": "P1D",
		"email": "name@example.com", "hostname": "example.com", "uri": "https://example.com/", "url": "https://example.com/",
		"uuid": "00000000-0000-4000-8000-000000000000", "ipv4": "192.0.2.1", "ipv6": "2001:db8::1", "byte": "dGV4dA==",
	}[format]
	if known {
		return text
	}
	if pattern, ok := first[string](s, "pattern"); ok && len(pattern) <= 1024 && m.spend(len(pattern)) {
		if tree, err := syntax.Parse(pattern, syntax.Perl); err == nil {
			// Each try repeats more, until the text is long enough.
			for repeats := 1; repeats == 1 || utf8.RuneCountInString(text) < least && m.spend(1); repeats++ {
				text = m.matching(tree, repeats)
			}
			return text
		}
	}
	if text = "example"; nth > 0 {
		text = strconv.Itoa(nth+1) + text
	}
	if missing := least - len(text); missing > 0 && missing <= m.budget && m.spend(missing) {
		text += strings.Repeat("x", missing)
	}
	return text[:min(len(text), most)]
}

// matching returns a text that a pattern matches, in which what may repeat does so that often, if it may.
func (m *maker) matching(re *syntax.Regexp, repeats int) string {
	if !m.spend(1) {
		return ""
	}
	parts := re.Sub
	switch re.Op {
	case syntax.OpLiteral:
		m.spend(len(re.Rune))
		return string(re.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return "a"
	case syntax.OpCharClass:
		for _, r := range "a1A" {
			for i := 0; i < len(re.Rune); i += 2 {
				if re.Rune[i] <= r && r <= re.Rune[i+1] {
					return string(r)
				}
			}
		}
		return string(re.Rune[:min(len(re.Rune), 1)])
	case syntax.OpQuest:
		return ""
	case syntax.OpAlternate:
		parts = parts[:1]
	}
	times := 1
	switch {
	case re.Op == syntax.OpStar || re.Op == syntax.OpPlus || re.Op == syntax.OpRepeat && re.Max < 0:
		times = max(re.Min, repeats)
	case re.Op == syntax.OpRepeat:
		times = min(max(re.Min, repeats), re.Max)
	}
	var text strings.Builder
	for ; times > 0 && m.budget > 0; times-- {
		for _, part := range parts {
			text.WriteString(m.matching(part, repeats))
		}
	}
	return text.String()
}
