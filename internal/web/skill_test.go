package web_test

import (
	"fmt"
	"go/parser"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/skillregistry/skill-registry/wire"
)

func TestASkillsPageShowsHowToCallIt(t *testing.T) {
	t.Parallel()
	r := start(t, demo)
	page := r.get("/ui/skills/demo/weather-forecast").shows(http.StatusOK,
		"Weather Forecast v2.0.0", "Registry Demo", "pressure required number", "Default: 0", "the next twelve hours.",
		"asks for no credentials",
		"POST "+r.URL+"/demo/skills/demo/weather-forecast", `registry invoke demo/weather-forecast 2.0.0 \ --input pressure=`,
		`"rain_likely": {`,
	).omits("REGISTRY_TOKEN", "The latest version is")
	r.get(page.link("Raw descriptor")).shows(http.StatusOK, `"version":"2.0.0"`)
	r.get("/ui/skills/demo/meeting-transcribe").shows(http.StatusOK, "OAuth 2.0", r.URL+"/demo/oauth/token", "--access-token")
	r.get("/ui/skills/demo/weather-forecast?version=^1").shows(http.StatusOK, "v1.1.0", "The latest version is 2.0.0")
}

func TestAnIDIsDecodedOnce(t *testing.T) {
	t.Parallel()
	r := start(t)
	r.publish("@Acme/a:b/diff", fields{"version": "1.0.0+build.7"})
	r.publish("@Acme/a:b/diff-more", nil)
	for _, path := range []string{"@Acme/a:b/diff", "%40acme%2Fa%3Ab%2Fdiff", "@acme/a:b/diff?version=1.0.0%2Bbuild.7"} {
		page := r.get("/ui/skills/"+path).shows(http.StatusOK, "Name of @Acme/a:b/diff v1.0.0+build.7")
		r.get(page.link("Raw descriptor")).shows(http.StatusOK, "build.7")
	}
	r.get("/ui/skills/@acme%252Fa:b%252Fdiff").shows(http.StatusNotFound)
}

func TestHistoryShowsDeprecationsAndYanks(t *testing.T) {
	t.Parallel()
	r := start(t)
	r.publish("a/b", nil)
	r.publish("a/b", fields{"version": "1.1.0"})
	r.setStatus("a/b", "1.0.0", wire.Deprecated, "Too slow.")
	r.setStatus("a/b", "1.1.0", wire.Yanked, "Wrong sums.")
	r.get("/").shows(http.StatusOK, "deprecated")
	page := r.get("/ui/skills/a/b").shows(http.StatusOK, "This version is deprecated. Too slow.", "1.1.0 yanked", "Wrong sums.")
	r.get(page.link("1.1.0")).shows(http.StatusOK, "This version is yanked.", "The latest version is 1.0.0")

	r.setStatus("a/b", "1.0.0", wire.Yanked, "")
	r.get("/ui/skills/a/b").shows(http.StatusOK, "v1.1.0", "This version is yanked.").omits("The latest version is")
}

func TestALongHistoryIsPaged(t *testing.T) {
	t.Parallel()
	r := start(t)
	for i := range 103 {
		r.publish("a/b", fields{"version": fmt.Sprintf("1.%d.0", i)})
	}
	const all = "/ui/skills/a/b/-/versions"
	if got := r.get("/ui/skills/a/b").link("All versions"); got != all {
		t.Errorf("the link leads to %s", got)
	}
	older := r.get(all + r.get(all).link("Older versions"))
	if got := older.all(`class="version"[^>]*>([^<]*)`); !slices.Equal(got, []string{"1.2.0", "1.1.0", "1.0.0"}) {
		t.Errorf("the second page has %v", got)
	}
	r.get(older.link("Changes")).shows(http.StatusOK, "Changes from 1.1.0 to 1.2.0", "Nothing that a caller depends on")
	r.get(older.link("1.0.0")).shows(http.StatusOK, "v1.0.0", "The latest version is 1.102.0")
}

func TestADiffPutsBreakingChangesFirstAndMarksOnlyChangedLines(t *testing.T) {
	t.Parallel()
	r := start(t)
	r.publish("a/b", fields{"tags": []string{"one", "two", "three"}})
	r.publish("a/b", fields{
		"version": "2.0.0", "description": "Does more.", "tags": []string{"one", "2", "three"}, "output": fields{"content_type": "text/plain"},
	})
	page := r.get("/ui/skills/a/b/-/diff?from=1.0.0").shows(http.StatusOK, "1 of 3 changes can break a caller")
	if got, want := page.all(`<del>([^<]*)`), []string{`"application/json"`, `"Does a job."`, `  "two",`}; !slices.Equal(got, want) {
		t.Errorf("removed %q, want %q", got, want)
	}
	if got, want := page.all(`<ins>([^<]*)`), []string{`"text/plain"`, `"Does more."`, `  "2",`}; !slices.Equal(got, want) {
		t.Errorf("added %q, want %q", got, want)
	}
}

func TestSnippetsCarryNoPublishersText(t *testing.T) {
	t.Parallel()
	r := start(t)
	input := func(name, kind string) fields {
		return fields{"name": name, "type": kind, "description": "An input.", "required": true}
	}
	r.publish("a/plain", fields{"access": "private", "auth": fields{"type": "api_key"}, "inputs": []fields{input("n", "integer"), input("list", "array")}})
	r.publish("a/odd", fields{"inputs": []fields{input("x'`$(MARK)", "MARK")}})
	snippets := func(id string) []string {
		return r.get("/ui/skills/"+id, as(r.AdminToken)...).all(`(?s)</label><div class="code"><pre[^>]*><code>(.*?)</code>`)
	}

	plain, odd := snippets("a/plain"), snippets("a/odd")
	for i, want := range []string{
		"--input n=1 \\\n  --input 'list=[]' \\\n  --api-key", "Bearer $REGISTRY_TOKEN", "[]byte(`{\"n\": 1, \"list\": []}`)", "token: process.env",
	} {
		if !strings.Contains(plain[i], want) {
			t.Errorf("no %q in\n%s", want, plain[i])
		}
	}
	if want := "inputs: {\"n\": 1, \"list\": []},\n  credentials: { apiKey: process.env.API_KEY },"; !strings.Contains(plain[3], want) {
		t.Errorf("no %q in\n%s", want, plain[3])
	}
	if all := strings.Join(odd, "\n"); strings.Contains(all, "MARK") || !strings.Contains(all, "--inputs inputs.json") {
		t.Errorf("for an odd input, the snippets are\n%s", all)
	}
	if _, err := parser.ParseExpr("func() error {\n" + plain[2] + "\n}"); err != nil {
		t.Errorf("the Go snippet: %v", err)
	}
}

func TestDeepNestingDoesNotMultiplyAPage(t *testing.T) {
	t.Parallel()
	r := start(t)
	var deep any = make([]int, 50_000)
	for range 55 {
		deep = []any{deep}
	}
	r.publish("a/deep", fields{"output": fields{"content_type": "application/json", "schema": fields{"const": deep}}})
	if size := len(r.get("/ui/skills/a/deep").shows(http.StatusOK).body); size > 300_000 {
		t.Errorf("a descriptor of 100 kB makes a page of %d bytes", size)
	}
}

func TestWhatIsHiddenLeavesNoTrace(t *testing.T) {
	t.Parallel()
	with, without := start(t), start(t)
	for _, r := range []*registry{with, without} {
		r.publish("a/open", fields{"version": "2.0.0", "tags": []string{"shared"}})
	}
	with.publish("a/open", fields{"access": "private"})
	with.publish("a/secret", fields{"access": "private", "capability_type": "task", "tags": []string{"shared", "secret"}})
	tokens := map[*registry]string{with: with.account("guest", wire.ScopeRead).Token, without: without.account("guest", wire.ScopeRead).Token}
	with.get("/ui/skills/a/secret", as(with.AdminToken)...).shows(http.StatusOK, "private")

	for _, path := range []string{
		"/", "/?q=secret", "/?tag=secret", "/?access=private", "/ui/accounts/admin", "/ui/skills/a/open", "/ui/skills/a/open?version=1.0.0",
		"/ui/skills/a/open/-/versions", "/ui/skills/a/open/-/diff?from=1.0.0", "/ui/skills/a/open/-/diff?from=2.0.0",
		"/ui/skills/a/secret", "/ui/skills/A/Secret?version=1.0.0", "/ui/skills/a/secret?version=??", "/ui/skills/a/secret/-/versions",
		"/ui/skills/a/secret/-/diff?from=1.0.0",
	} {
		for _, signedIn := range []bool{false, true} {
			view := func(r *registry) string {
				page := r.get(path)
				if signedIn {
					page = r.get(path, as(tokens[r])...)
				}
				body := strings.ReplaceAll(page.body, r.URL, "")
				for _, stamp := range page.all(`(<time.*?</time>)`) {
					body = strings.ReplaceAll(body, stamp, "")
				}
				return fmt.Sprint(page.status, body)
			}
			if a, b := view(with), view(without); a != b {
				t.Errorf("%s, signed in %t, differs:\n%s\nand without the private ones:\n%s", path, signedIn, a, b)
			}
		}
	}
}
