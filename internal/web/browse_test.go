package web_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/skillregistry/skill-registry/internal/server"
)

func TestFiltersCountAndCombine(t *testing.T) {
	t.Parallel()
	r := start(t)
	r.publish("a/rain", fields{"description": "Forecasts rain.", "tags": []string{"Weather", "R&D"}})
	r.publish("a/snow", fields{"description": "Forecasts snow.", "tags": []string{"weather"}, "capability_type": "task"})
	r.publish("a/tax", fields{"description": "Works out tax.", "capability_type": "task", "access": "restricted"})

	page := r.get("/").shows(http.StatusOK, "3 skills", "task 2", "api 1", "public 2", "restricted 1", "weather 2").omits("Trust")
	for _, step := range []struct {
		click string
		want  []string
	}{
		{"task", []string{"a/snow", "a/tax"}},
		{"weather", []string{"a/snow"}},
		{"api", []string{"a/rain", "a/snow"}},
		{"r&amp;d", []string{"a/rain"}},
		{"r&amp;d", []string{"a/rain", "a/snow"}},
	} {
		if page = r.get(page.link(step.click + "<")); !slices.Equal(page.ids(), step.want) {
			t.Fatalf("%s lists %v, want %v", page.what, page.ids(), step.want)
		}
	}

	page = r.get("/?q=will+it+rain&type=task&utm_source=mail").shows(http.StatusOK, "No skill matches", "task 0", "api 1")
	if got := r.get(page.link("Remove the filters")).ids(); !slices.Equal(got, []string{"a/rain"}) {
		t.Errorf("without the filters, the search lists %v", got)
	}
}

func TestPagingKeepsTheSearchAndListsEachSkillOnce(t *testing.T) {
	t.Parallel()
	r := start(t)
	var want []string
	for i := range 45 {
		want = append(want, fmt.Sprintf("a/s%02d", i))
		r.publish(want[i], fields{"tags": []string{"wanted"}})
	}
	r.publish("a/untagged", nil)
	for _, first := range []string{"/?tag=wanted", "/?q=job&tag=wanted", "/ui/accounts/admin?tag=wanted"} {
		page := r.get(first).shows(http.StatusOK, "45 skills")
		got := page.ids()
		for range 2 {
			page = r.get(page.link("Next page"))
			got = append(got, page.ids()...)
		}
		if slices.Sort(got); !slices.Equal(got, want) || page.omits("Next page").link("First page") != first {
			t.Errorf("%s: the pages list %v, and lead back to %s", first, got, page.link("First page"))
		}
		second := r.get(page.shows(http.StatusOK, "41–45 of 45").link("Previous page")).shows(http.StatusOK, "21–40 of 45")
		if !slices.Equal(second.ids(), want[20:40]) || second.link("Previous page") != first {
			t.Errorf("%s lists %v, and leads back to %s", second.what, second.ids(), second.link("Previous page"))
		}
		damaged := strings.Replace(second.link("Next page"), "cursor=", "cursor=x", 1)
		for path, status := range map[string]int{damaged: http.StatusBadRequest, first + "&page=99": http.StatusOK} {
			if last := r.get(path).shows(status, "41–45 of 45"); !slices.Equal(last.ids(), want[40:]) {
				t.Errorf("%s lists %v", path, last.ids())
			}
		}
		// A link from before pages had numbers.
		r.get(strings.Replace(second.link("Next page"), "page=3", "", 1)).shows(http.StatusOK, "a/s44", "First page").omits("of 45")
	}
}

func TestACorrectedSpellingIsSaid(t *testing.T) {
	t.Parallel()
	r := start(t)
	r.publish("a/b", fields{"description": "Translates documents in a petstore.", "inputs": []fields{{
		"name": "a", "type": "string", "description": "Some countries.", "required": true,
	}}})
	r.get("/?q=Tarnslate+documents").shows(http.StatusOK, "Searched for “translates” in place of “tarnslate”.")
	r.get("/ui/accounts/admin?q=cuontry").shows(http.StatusOK, "Searched for “countries” in place of “cuontry”.")
	for _, words := range []string{"translating+the+document", "pet+store", "documents+xyzzy", "xyzzy", "the"} {
		r.get("/?q=" + words).shows(http.StatusOK).omits("Searched for")
	}
}

func TestStrayAddressesLeadOn(t *testing.T) {
	t.Parallel()
	r := start(t, demo)
	for path, want := range map[string]string{
		"/ui": "/", "/ui/": "/", "/ui/skills/?q=rain": "/?q=rain", "/ui/accounts": "/", "/docs/": "/docs", "/ui/validate//": "/ui/validate",
		"/ui/accounts/admin/": "/ui/accounts/admin", "/ui/skills/a/b/?version=1.0.0": "/ui/skills/a/b?version=1.0.0", "/ui/..//other.example/": "/",
	} {
		if got := r.get(path).shows(http.StatusSeeOther).header.Get("Location"); got != want {
			t.Errorf("%s leads to %s, want %s", path, got, want)
		}
	}
	r.get("/nope", "Accept", "text/html,*/*").shows(http.StatusNotFound, "Browse the catalog")
	r.get("/nope").shows(http.StatusNotFound, `"code":"NOT_FOUND"`)
	r.get("/skills/a/none", "Accept", "text/html").shows(http.StatusNotFound, `"code":"SKILL_NOT_FOUND"`)
	for _, path := range []string{"/ui/skills/demo/weather", "/?q=weather&type=robot"} {
		r.get(r.get(path).link("Search for")).shows(http.StatusOK, "Weather Forecast")
	}
}

func TestBadRequestsGetAPage(t *testing.T) {
	t.Parallel()
	r := start(t, demo)
	for path, status := range map[string]int{
		"/?type=robot": 400, "/?trust=verified": 400, "/?q=%00": 400, "/?tag=%ff": 400, "/?q=%zz": 400, "/?q=" + strings.Repeat("a", 2001): 400,
		"/ui/skills/demo/weather-forecast/-/other": 404, "/ui/skills/demo/weather": 404, "/ui/accounts/nobody": 404, "/ui/static/none.js": 404, "/ui/elsewhere": 404,
	} {
		r.get(path).shows(status, fmt.Sprint("Error ", status), "Browse the catalog")
	}
}

func TestPagesAreRateLimited(t *testing.T) {
	t.Parallel()
	r := start(t, func(c *server.Config) { c.RateLimit, c.RateBurst = 0.0001, 1 })
	r.get("/").shows(http.StatusOK)
	if page := r.get("/").shows(http.StatusTooManyRequests, "rate limit"); page.header.Get("Retry-After") == "" {
		t.Error("the refusal has no Retry-After")
	}
}

// A proxy takes the public URL's path off each request.
func TestEveryLinkWorksBelowAPublicPath(t *testing.T) {
	t.Parallel()
	r := start(t, demo, func(c *server.Config) { c.PublicURL = "https://acme.example/registry" })
	queue, seen := []string{"/"}, map[string]bool{"/": true}
	for ; len(queue) > 0; queue = queue[1:] {
		page := r.get(queue[0]).shows(http.StatusOK)
		if !strings.HasPrefix(page.header.Get("Content-Type"), "text/html") {
			continue
		}
		if policy := page.header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("%s has the policy %q", page.what, policy)
		}
		if head := r.send(http.MethodHead, queue[0], ""); head.status != http.StatusOK || head.body != "" {
			t.Errorf("%s: status %d and %d bytes", head.what, head.status, len(head.body))
		}
		for _, link := range page.all(`(?:href|src|data-url)="(/[^"]*)"`) {
			path, below := strings.CutPrefix(link, "/registry/")
			if !below {
				t.Fatalf("%s links to %s", page.what, link)
			}
			// Filters combine without end, so one of each kind stands for the rest.
			kind := path
			if strings.Contains(path, "tag=") || strings.Contains(path, "&type=") || strings.Contains(path, "next=") {
				kind, _, _ = strings.Cut(path, "=")
			}
			if !seen[kind] {
				seen[kind], queue = true, append(queue, "/"+path)
			}
		}
		for _, action := range page.all(`action="([^"]*)"`) {
			if !strings.HasPrefix(action, "/registry/") {
				t.Errorf("%s sends a form to %s", page.what, action)
			}
		}
	}
	if !seen["ui/skills/demo/weather-forecast/-/diff?from=1.0.0&to=1.1.0"] || !seen["openapi.yaml"] {
		t.Errorf("the walk reached only %v", seen)
	}
}

func TestOnlyAnAssetNamedByItsContentIsKeptForGood(t *testing.T) {
	t.Parallel()
	r := start(t)
	link := r.get("/").all(`stylesheet" href="([^"]*)"`)[0]
	if got := r.get(link).header.Get("Cache-Control"); !strings.Contains(got, "immutable") {
		t.Errorf("%s has Cache-Control %q", link, got)
	}
	if got := r.get(link + "0").header.Get("Cache-Control"); got != "no-cache" {
		t.Errorf("another release's link has Cache-Control %q", got)
	}
}
