package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/skillregistry/skill-registry/internal/cli/command"
	"github.com/skillregistry/skill-registry/internal/cli/document"
)

func TestValidateReadsEveryFormOfFile(t *testing.T) {
	a, b := skillText("a", "1.0.0", "Tides", "Marées 🌊"), skillText("b", "1.0.0")
	windows := strings.ReplaceAll(indentedText(t, "["+a+","+b+"]"), "\n", "\r\n")
	utf16 := func(order unicode.Endianness) string {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(windows)
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	for name, text := range map[string]string{
		"JSON Lines with blank lines":  "\n" + a + "\r\n\r\n" + b,
		"an array":                     "[" + a + "," + b + "]",
		"two arrays":                   "[" + a + "]\n[]\n[" + b + "]",
		"documents end to end":         a + b,
		"indented documents":           indentedText(t, a) + "\n" + indentedText(t, b),
		"joined files that have marks": "\uFEFF" + a + "\n\uFEFF" + b,
		"UTF-16 LE":                    utf16(unicode.LittleEndian),
		"UTF-16 BE":                    utf16(unicode.BigEndian),
	} {
		t.Run(name, func(t *testing.T) {
			const want = "a 1.0.0: valid\nb 1.0.0: valid\n2 valid\n"
			newShell(t).pipe(text).ok("validate").prints(want)
			newShell(t).ok("validate", putFile(t, t.TempDir(), "skills.txt", text)).prints(want)
		})
	}
}

func TestValidateWalksFoldersAndPatterns(t *testing.T) {
	dir := t.TempDir()
	putFile(t, dir, "a.json", skillText("a", "1.0.0"))
	putFile(t, dir, "deep/er/b.JSONL", skillText("b", "1.0.0"))
	for _, name := range []string{"README.md", ".git/x.json", "._a.json", "node_modules/x/package.json"} {
		putFile(t, dir, name, "not a descriptor")
	}
	sh := newShell(t)
	sh.ok("validate", dir).prints("2 valid\n")
	sh.ok("validate", filepath.Join(dir, "a*.json")).prints("1 valid\n")
	sh.fails("validate", dir, filepath.Join(dir, "missing.json")).prints("2 valid, 1 failed").notes("missing.json: error: ")
}

func TestFindingNothingIsAFailure(t *testing.T) {
	sh := newShell(t)
	sh.fails("validate", t.TempDir()).notes("holds no .json")
	sh.fails("validate").notes("<stdin>: error: holds no descriptor")
	sh.pipe(" [ ] ").fails("validate").notes("holds no descriptor")
}

func TestErrorsNameTheirPlace(t *testing.T) {
	good, bad := skillText("a", "1.0.0"), skillText("b", "1.0.0", `"api"`, `"API"`)
	for _, test := range []struct{ name, text, want, totals string }{
		{"a field", indentedText(t, bad), `<stdin>:8:3: error: /capability_type: must be one of`, "1 failed"},
		{"a field in an array", indentedText(t, "["+good+","+bad+"]"), "<stdin>:44:5: error: /capability_type", "1 valid, 1 failed"},
		{"a field after wide characters", `["é",` + bad + "]", "<stdin>:1:80: error: /capability_type", "2 failed"},
		{"a missing field", indentedText(t, skillText("a", "1.0.0", `"name":"Acme"`, "")), "<stdin>:10:3: error: /provider/name", "1 failed"},
		{"a cut line spares the others", good + "\n{\"id\":\n" + good + "\n" + good, "<stdin>:2:7: error: /id: invalid JSON: the document ends too soon", "3 valid, 1 failed"},
		{"a repeated key", good + "\n" + `{"id":1,"id":2}`, "<stdin>:2:9: error: /id: invalid JSON: duplicate key", "1 valid, 1 failed"},
		{"a broken array", "[\n" + good + "\n" + good + "\n]", "<stdin>:3:1: error: ", "1 failed"},
		{"what dropping the space would mend", skillText("a", "1.0.0", "false", "fal se"), "invalid JSON", "1 failed"},
		{"bytes that aren't UTF-8", skillText("a", "1.0.0", "Tides", "Mar\xe9es"), "<stdin>:1:53: error: /name: invalid JSON: invalid UTF-8", "1 failed"},
		{"a later protocol", skillText("a", "1.0.0", `{"version":"1.0.0"}`, `{"version":"2.0.0"}`), "(VERSION_INCOMPATIBLE)", "1 failed"},
		{"too much", skillText("a", "1.0.0", "Predicts", strings.Repeat("x", 256<<10)), "exceeds the limit of 256 KiB", "1 failed"},
	} {
		t.Run(test.name, func(t *testing.T) { newShell(t).pipe(test.text).fails("validate").notes(test.want).prints(test.totals) })
	}
}

func TestSpacingDoesNotCountTowardsTheSizeLimit(t *testing.T) {
	newShell(t).pipe(skillText("a", "1.0.0", `"tags":`, `"tags":`+strings.Repeat(" ", 300<<10))).ok("validate")
}

func TestStrictTurnsWarningsIntoErrors(t *testing.T) {
	sh := newShell(t).pipe(skillText("a", "1.0.0", `"string"`, `"text"`))
	sh.ok("validate").notes("warning: /inputs/0/type", "(unknown_type)").prints("1 valid, 1 warning\n")
	sh.ok("validate", "--strict=invalid_date")
	sh.fails("validate", "--strict=invalid_date,unknown_type").notes("error: /inputs/0/type")
	sh.fails("validate", "--strict", "-")
	sh.exits(command.ExitUsage, "validate", "--strict=typo").notes("must be one of invalid_schema")
}

func TestValidateTellsEditionsApart(t *testing.T) {
	sh := newShell(t).pipe(skillText("a", "1.0.0"), skillText("b", "1.0.0", `{"version":"1.0.0"}`, `{"version":"1.0"}`))
	sh.ok("validate").prints("2 valid")
	sh.fails("validate", "--edition", "standard").prints("a 1.0.0: valid").notes("<stdin>:2:", "signed edition")
	sh.fails("validate", "--edition", "signed").prints("b 1.0.0: valid").notes("<stdin>:1:")
	sh.exits(command.ExitUsage, "validate", "--edition", "deluxe").notes("--edition")
}

func TestValidatePrintsJSONForScripts(t *testing.T) {
	r := decoded[report](newShell(t).pipe(skillText("a", "1.0.0"), skillText("b", "v1")).fails("validate", "--json"))
	if r.Total != 2 || r.Failed != 1 || r.Results[0].Status != document.StatusValid || r.Results[1].ID != "b" {
		t.Fatalf("got %+v", r)
	}
	if e := r.Results[1].Errors[0]; e.Path != "/version" || e.Place != (document.Place{Line: 2, Column: 57}) || e.Code != "VALIDATION_ERROR" || e.Actual != "v1" {
		t.Errorf("got %#v", e)
	}
}

func TestReportsHoldNoEscapesAndNoSecrets(t *testing.T) {
	hostile := skillText("a", "1.0.0", `"tags"`, `"\u001b[2J\u009b\u202e\n::error::x"`)
	newShell(t).pipe(hostile).fails("validate").notes(`\u001b[2J\u009b\u202e`).lacks("\x1b", "\u009b", "\u202e", "\n::error")
	newShell(t).pipe(skillText("a", "1.0.0", "https://acme", "https://me:hunter2swordfish@acme")).fails("validate", "--json").lacks("hunter2")
}
