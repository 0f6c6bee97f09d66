package document

import (
	"fmt"
	"strings"
	"testing"
)

func TestAMistakeIsReportedOnceAtItsPlaceInTheFile(t *testing.T) {
	for name, c := range map[string]struct {
		text string
		want []string // the start of what is said of each document
	}{
		"a fence":                     {"```json\n{\n  \"a\": 1\n}\n```\n", []string{"1:1 a Markdown code fence"}},
		"a fence around a list":       {"Here:\n```\n[{}, {}]\n```\n", []string{"2:1 a Markdown code fence"}},
		"a comment before":            {"\n// A skill\n{}", []string{"2:1 a comment"}},
		"a comment after":             {"{\n}\n// The end", []string{"3:1 a comment"}},
		"a brace too many":            {"{}\n}", []string{"2:1 a closing bracket too many"}},
		"YAML":                        {"# A skill\nid: a\ninputs:\n  - name: b\n", []string{"2:1 this looks like YAML"}},
		"objects with no indentation": {"{\n\"a\": [\n{},\n{\"b\": 1,}\n]\n}\n{\n}", []string{"4:8 a trailing comma", "well-formed"}},
		"one line of several":         {"{}\n{'a': 1}\n# Next\n{}", []string{"well-formed", "2:2 a single quote", "well-formed"}},
		"a comment among lines":       {"# Skills\n{}\n{}", []string{"1:1 a comment", "well-formed", "well-formed"}},
	} {
		documents := splitDocuments("f", []byte(c.text))
		if len(documents) != len(c.want) {
			t.Errorf("%s: got %d documents, want %d", name, len(documents), len(c.want))
			continue
		}
		for i, d := range documents {
			got := "well-formed"
			if _, err := d.Body(); err != nil {
				f := d.Judge("", "", StatusFailed, nil, err).Errors[0]
				got = fmt.Sprintf("%d:%d %s", f.Line, f.Column, strings.TrimPrefix(f.Message, "invalid JSON: "))
			}
			if !strings.HasPrefix(got, c.want[i]) {
				t.Errorf("%s: got %q, want %q", name, got, c.want[i])
			}
		}
	}
}
