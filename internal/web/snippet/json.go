package snippet

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
)

// An object is a JSON object that keeps its order.
type object []member

type member struct {
	name  string
	value any
}

// jsonText writes a decoded value, and starts any further line with the margin. The text is all
// visible and has no ' or `, so it can stand between either of those in a shell or in Go.
func jsonText(value any, margin string) string {
	switch v := value.(type) {
	case nil:
		return "null"
	case string:
		return jsonString(v)
	case []any:
		return jsonList("[", "]", len(v), margin, func(i int, margin string) string { return jsonText(v[i], margin) })
	case object:
		return jsonList("{", "}", len(v), margin, func(i int, margin string) string {
			return jsonString(v[i].name) + ": " + jsonText(v[i].value, margin)
		})
	case map[string]any:
		var sorted object
		for _, name := range slices.Sorted(maps.Keys(v)) {
			sorted = append(sorted, member{name, v[name]})
		}
		return jsonText(sorted, margin)
	default: // a number or a boolean
		return fmt.Sprint(v)
	}
}

// jsonList takes one line if that is short, or so deep that margins would multiply its size.
func jsonList(open, end string, length int, margin string, item func(i int, margin string) string) string {
	const shortLine, widestMargin = 60, 12
	items := make([]string, length)
	for i := range items {
		items[i] = item(i, margin+"  ")
	}
	if line := strings.Join(items, ", "); len(line) <= shortLine || len(margin) > widestMargin {
		return open + line + end
	}
	return open + "\n  " + margin + strings.Join(items, ",\n  "+margin) + "\n" + margin + end
}

func jsonString(text string) string {
	out := []byte{'"'}
	for _, r := range text {
		switch {
		case r == '"':
			out = append(out, `\"`...)
		case r == '\n':
			out = append(out, `\n`...)
		case r == '\\' || r == '\'' || r == '`' || !unicode.IsPrint(r):
			for _, unit := range utf16.AppendRune(nil, r) {
				out = fmt.Appendf(out, `\u%04x`, unit)
			}
		default:
			out = append(out, string(r)...)
		}
	}
	return string(append(out, '"'))
}
