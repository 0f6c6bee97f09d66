package web

import (
	"net/http"
	"slices"
	"strings"

	"github.com/skillregistry/skill-registry/internal/jsondoc"
	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/wire"
)

const (
	notesShown   = 100
	contextLines = 3
)

type validatePage struct {
	Text     string
	Redacted bool // whether a secret was taken out of Text
	Result   *wire.Validation
	Lines    []sourceLine
	Omitted  int // notes beyond notesShown
	BaseURL  string
}

// A sourceLine is a line of the descriptor that has notes, or is near one that has.
type sourceLine struct {
	Number   int
	Text     string
	AfterGap bool
	Notes    []note
}

type note struct {
	Kind          string // error or warning
	Path, Message string
	Line, Column  int
}

func (v *visit) validateForm() error {
	return v.show(http.StatusOK, "validate", "Validate a descriptor", validatePage{})
}

func (v *visit) validate() error {
	// A form spells a byte in up to three, and a line break in six.
	form, err := v.readForm(6*policy.MaxDescriptorBytes, policy.DescriptorTooLarge)
	if err != nil {
		return err
	}
	text := strings.ReplaceAll(string(jsondoc.UTF8([]byte(form.Get("descriptor")))), "\r\n", "\n")
	p := validatePage{Result: v.site.gate.Service.Publisher.Validate([]byte(text)), BaseURL: v.BaseURL}
	var notes []note
	for _, e := range p.Result.Errors {
		notes = append(notes, note{"error", e.Path, e.Message, e.Line, e.Column})
	}
	for _, w := range p.Result.Warnings {
		notes = append(notes, note{Kind: "warning", Path: w.Path, Message: w.Message})
	}
	if len(notes) > notesShown {
		notes, p.Omitted = notes[:notesShown], len(notes)-notesShown
	}
	// On a single line, every note would be beside the same one.
	if !strings.Contains(strings.TrimSpace(text), "\n") && !slices.ContainsFunc(notes, func(n note) bool { return n.Line > 0 }) {
		if spread := indented([]byte(text)); len(spread) <= policy.MaxDescriptorBytes {
			text = spread
		}
	}
	clean := policy.Redact(text)
	p.Text, p.Redacted = strings.ToValidUTF8(clean, "\uFFFD"), clean != text
	p.Lines = annotate(p.Text, locate([]byte(text), notes))
	return v.show(http.StatusOK, "validate", "Validate a descriptor", p)
}

// locate gives a line to each note that only has a path.
func locate(text []byte, notes []note) []note {
	paths := make([]string, len(notes))
	for i, n := range notes {
		paths[i] = n.Path
	}
	for i, offset := range jsondoc.Offsets(text, paths) {
		if notes[i].Line == 0 {
			notes[i].Line, _ = jsondoc.Position(text, offset)
		}
	}
	return notes
}

// annotate returns the lines that have notes, each with the lines around it.
func annotate(text string, notes []note) []sourceLine {
	all := strings.Split(text, "\n")
	slices.SortStableFunc(notes, func(a, b note) int { return a.Line - b.Line })
	var lines []sourceLine
	last := 0 // the number of the last line taken
	for _, n := range notes {
		at := min(n.Line, len(all))
		for number := max(at-contextLines, last+1); number <= min(at+contextLines, len(all)); number++ {
			lines = append(lines, sourceLine{Number: number, Text: all[number-1], AfterGap: last > 0 && number > last+1})
			last = number
		}
		line := &lines[len(lines)-1-(last-at)]
		line.Notes = append(line.Notes, n)
	}
	return lines
}
