package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/skillregistry/skill-registry/skill"
)

func (a *app) jsonFlag(flags *pflag.FlagSet) {
	flags.BoolVar(&a.json, "json", false, "print JSON, for scripts")
}

// say prints one line of a command's result.
func (a *app) say(format string, args ...any) {
	_, _ = fmt.Fprintln(a.stdout, printable(fmt.Sprintf(format, args...)))
}

// note prints one line that is no part of the result, to standard error.
func (a *app) note(format string, args ...any) {
	_, _ = fmt.Fprintln(a.stderr, printable(fmt.Sprintf(format, args...)))
}

// result prints value with --json, and one line otherwise.
func (a *app) result(value any, format string, args ...any) error {
	if a.json {
		return a.printJSON(value)
	}
	a.say(format, args...)
	return nil
}

func (a *app) printJSON(value any) error {
	text, err := skill.Serialize(value)
	if err != nil {
		return err
	}
	return a.writeJSON(text)
}

// printJSONLine prints a value on one line, for streams.
func (a *app) printJSONLine(value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return a.writeJSON(append(text, '\n'))
}

// writeJSON writes JSON text. JSON may hold C1 controls raw, so for a terminal they are escaped,
// which leaves the value as it was. A file or a pipe gets the very bytes.
func (a *app) writeJSON(text []byte) error {
	if _, ok := terminal(a.stdout); ok {
		lines := bytes.Split(text, []byte("\n"))
		for i, line := range lines {
			lines[i] = []byte(printable(string(line)))
		}
		text = bytes.Join(lines, []byte("\n"))
	}
	_, err := a.stdout.Write(text)
	return err
}

// printable makes text one line that can't steer a terminal or reorder what is around it.
func printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '\n' || r == '\r' || r == '\t':
			out.WriteByte(' ')
		case unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// table prints rows in aligned columns, with "-" for an empty cell. On a terminal, the last column
// is cut to fit if clip is set.
func (a *app) table(rows [][]string, clip bool) error {
	var aligned strings.Builder
	w := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = cmp.Or(printable(cell), "-")
		}
		_, _ = fmt.Fprintln(w, strings.Join(cells, "\t")) // a Builder can't fail
	}
	_ = w.Flush()
	text := aligned.String()
	if fd, ok := terminal(a.stdout); ok && clip {
		if width, _, err := term.GetSize(fd); err == nil {
			text = clipLines(text, width)
		}
	}
	_, err := fmt.Fprint(a.stdout, text)
	return err
}

// clipLines cuts a table's lines to a width, but leaves its last column room to be of use.
func clipLines(table string, width int) string {
	const leastRoom = 30
	header, _, _ := strings.Cut(table, "\n")
	width = max(width, strings.LastIndex(header, "  ")+2+leastRoom)
	var out strings.Builder
	for line := range strings.Lines(table) {
		if runes := []rune(line); len(runes) > width+1 {
			line = string(runes[:width-1]) + "…\n"
		}
		out.WriteString(line)
	}
	return out.String()
}

// terminal returns the file descriptor of a stream, if it is a terminal.
func terminal(stream any) (fd int, ok bool) {
	file, ok := stream.(*os.File)
	if !ok {
		return 0, false
	}
	fd = int(file.Fd())
	return fd, term.IsTerminal(fd)
}

// progress shows a passing line on a terminal, and nothing elsewhere. The returned function
// removes it.
func (a *app) progress(format string, args ...any) (done func()) {
	if _, ok := terminal(a.stderr); !ok {
		return func() {}
	}
	text := printable(fmt.Sprintf(format, args...))
	_, _ = fmt.Fprint(a.stderr, text)
	return func() { _, _ = fmt.Fprint(a.stderr, "\r", strings.Repeat(" ", len([]rune(text))), "\r") }
}

func formatTime(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}

// count writes a number with its noun, whose plural takes an s.
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

func join[T ~string](values []T, separator string) string {
	return strings.Join(convert[string](values), separator)
}

func convert[To, From ~string](values []From) []To {
	converted := make([]To, len(values))
	for i, value := range values {
		converted[i] = To(value)
	}
	return converted
}
