package web_test

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
)

func TestEachNoteIsBesideItsLine(t *testing.T) {
	t.Parallel()
	r := start(t)
	good := string(r.descriptor("a/b", nil))
	firstLine, _, _ := strings.Cut(good, `"POST"`)
	for _, c := range []struct {
		name, text, verdict string
		lines               []string // that have notes
	}{
		{"a valid one has none", good, "The descriptor is valid.", nil},
		{
			"one line is spread out", string(r.descriptor("a/b", fields{"capability_type": "API", "version": "v1"})), "has 2 errors",
			[]string{`  "capability_type": "API",`, `  "version": "v1"`},
		},
		{
			"the author's own lines are kept", strings.Replace(good, `"POST"`, "\r\n\"FETCH\"", 1), "has 1 error",
			[]string{firstLine},
		},
		{"a warning has a line too", string(r.descriptor("a/b", fields{"created_at": "May"})), "with 1 warning", []string{`  "created_at": "May",`}},
		{"broken JSON is marked where it breaks", "{\r\n\"id\": \"a\",\r\n\"name\" oops\r\n}", "has 1 error", []string{`"name" oops`}},
		{"no text is an error", "", "has 1 error", []string{""}},
	} {
		page := r.post("/ui/validate", url.Values{"descriptor": {c.text}}).shows(http.StatusOK, c.verdict)
		if got := page.all(`<code>([^<]*)</code>\s*<p class="note`); !slices.Equal(got, c.lines) {
			t.Errorf("%s: the notes are beside %q, want %q", c.name, got, c.lines)
		}
	}
	r.get("/ui/skills/a/b").shows(http.StatusNotFound)
}

func TestValidatingEchoesNoSecret(t *testing.T) {
	t.Parallel()
	r := start(t)
	secret := r.account("acme", "read").Token
	r.post("/ui/validate", url.Values{"descriptor": {string(r.descriptor("a/b", fields{"description": "Use " + secret}))}}).
		shows(http.StatusOK, "has 1 error", "secret was taken out").omits(secret)
}

func TestRedactingAKeyKeepsTheTextAfterIt(t *testing.T) {
	t.Parallel()
	r := start(t)
	const line = "Qk9HVVMgS0VZIEZPUiBBIFRFU1Qg+/MDEyMzQ1Njc4OWFiY2RlZmdoaWprbG1ub3"
	key := "-----BEGIN " + "PRIVATE KEY-----\n" + line + "\n" + line + "\nc2hvcnQ="
	for _, end := range []string{"", "\n-----END PRIVATE KEY-----"} {
		text := string(r.descriptor("a/b", fields{"description": key + end + " signs the calls."}))
		r.post("/ui/validate", url.Values{"descriptor": {text}}).
			shows(http.StatusOK, `"description": "[redacted] signs the calls.",`, `"version": "1.0.0" }`).omits(line[:20], line[40:], "c2hvcnQ")
	}
}

func TestValidatingNeedsNoSession(t *testing.T) {
	t.Parallel()
	r := start(t)
	r.post("/ui/validate", url.Values{"descriptor": {string(r.descriptor("a/b", nil))}}, as("revoked")...).
		shows(http.StatusOK, "Your session has ended", "The descriptor is valid", "Name of a/b")
}

func TestAFaultInALongLineIsShownInItsPlace(t *testing.T) {
	t.Parallel()
	r := start(t)
	padding := strings.Repeat("北", 500) + " " + r.account("acme", "read").Token
	long := string(r.descriptor("a/b", fields{"description": padding}))
	for text, want := range map[string][]string{
		strings.Replace(long, `"POST"`, "POST", 1): {`"method":<mark>P</mark>OST`},
		strings.TrimSuffix(long, "}"):              {`"1.0.0<mark>"</mark>`},
		strings.NewReplacer("POST", "GO", `"api"`, `"x"`, "{\"access", "{\n\"access").Replace(long): {`<mark>"</mark>capability_type`, `<mark>"</mark>method`},
	} {
		page := r.post("/ui/validate", url.Values{"descriptor": {text}}).shows(http.StatusOK)
		for _, place := range want {
			if got := strings.Join(page.all(`<code>(.*)</code>\s*<p class="note`), "\n"); !strings.Contains(got, place) {
				t.Errorf("the notes are beside\n%s\nwant %s", got, place)
			}
		}
	}
}

func TestValidatingIsBounded(t *testing.T) {
	t.Parallel()
	r := start(t)
	unknown := fields{}
	for i := range 150 {
		unknown[fmt.Sprint("field", i)] = i
	}
	r.post("/ui/validate", url.Values{"descriptor": {string(r.descriptor("a/b", unknown))}}).shows(http.StatusOK, "has 150 errors", "And 50 more")
	r.post("/ui/validate", url.Values{"descriptor": {strings.Repeat("x", 300_000)}}).shows(http.StatusOK, "256 KiB")
	if size := len(r.post("/ui/validate", url.Values{"descriptor": {strings.Repeat("\n", 200_000)}}).shows(http.StatusOK).body); size > 220_000 {
		t.Errorf("200 kB of line breaks make a page of %d bytes", size)
	}
}
