package api_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/skillregistry/skill-registry/internal/server"
)

func TestFilters(t *testing.T) {
	t.Parallel()
	w := start(t)
	acme := w.account("acme")
	acme.batch(
		descriptor("acme/a", "1.0.0", object{"tags": []string{"Red", "Ünï"}, "capability_type": "task"}),
		descriptor("acme/B", "1.0.0", object{"tags": []string{"red"}, "access": "restricted", "auth": object{"type": "api_key"}}),
		descriptor("acme/c", "1.0.0", private, object{"tags": []string{"red"}}),
	)
	w.admin.publish(descriptor("old", "1.0.0", object{"protocol": object{"version": "0.9.0"}, "capability_type": "plugin"})).is(201)
	for query, want := range map[string][]string{
		"":                           {"acme/a", "acme/B", "old"},
		"type=TASK&type=plugin":      {"acme/a", "old"},
		"access=restricted":          {"acme/B"},
		"access=private":             {},
		"auth=api_key":               {"acme/B"},
		"tag=RED":                    {"acme/a", "acme/B"},
		"tag=red&tag=%C3%BCn%C3%8F":  {"acme/a"},
		"account=ACME&type=api":      {"acme/B"},
		"account=acme&account=admin": {"acme/a", "acme/B", "old"},
		"prefix=ACME/b&prefix=o":     {"acme/B", "old"},
		"prefix=acme/&prefix=acme/a": {"acme/a", "acme/B"},
		"prefix=%25":                 {},
		"protocol=0.1.0":             {"old"},
		"protocol=2.0.0":             {"acme/a", "acme/B", "old"},
	} {
		same(t, query, w.stranger.ids("/skills?"+query), want...)
		same(t, query+" paged", w.stranger.walk("/skills?"+query, "/skills", "/id"), want...)
		w.stranger.get("/skills?limit=1&"+query).has("/total", fmt.Sprint(len(want)))
		same(t, query+" searched", slices.Sorted(slices.Values(w.stranger.ids("/skills?q=thing&"+query))), slices.Sorted(slices.Values(want))...)
	}
	same(t, "the owner's", acme.ids("/skills?tag=red"), "acme/a", "acme/B", "acme/c")
	w.stranger.get("/skills?include=details&limit=1").has("/skills/0/details/account", "acme", "/skills/0/details/tags/0", "Red", "/skills/0/details/auth_type", "none")
	w.stranger.get("/skills/acme/a?protocol=0.1.0").is(422).has("/error/details/descriptor_version", "1.0.0")
	w.stranger.get("/skills/acme/a?protocol=1.9.0").is(200)

	w.stranger.get("/skills?search=x").invalid("/search").mentions("the valid ones are q,")
	for query, path := range map[string]string{
		"type=apis": "/type", "limit=0": "/limit", "limit=1001": "/limit", "q=a&q=b": "/q", "cursor=garbage": "/cursor", "include=all": "/include",
		"protocol=1.0": "/protocol", "trust=verified": "/trust", "q=" + strings.Repeat("a", 2001): "/q",
		"q=thing&cursor=" + w.stranger.get("/skills?limit=1").text("/next_cursor"): "/cursor",
	} {
		w.stranger.get("/skills?" + query).invalid(path)
	}
}

func TestSearchFindsWordsWithEveryKindOfCredential(t *testing.T) {
	t.Parallel()
	w := start(t)
	acme := w.account("acme")
	acme.batch(
		descriptor("midscene-computer-automation", "1.0.0"),
		descriptor("acme/fares", "1.0.0", private, object{"description": "Books cheap flights between airports."}),
		descriptor("acme/hotel", "1.0.0", object{"description": "Books a room."}),
	)
	same(t, "a part of an id", w.stranger.ids("/skills?q=Midscene"), "midscene-computer-automation")
	same(t, "a stranger", w.stranger.ids("/skills?q=book+me+a+flight"), "acme/hotel")
	same(t, "a bearer", acme.ids("/skills?q=book+me+a+flight"), "acme/fares", "acme/hotel")
	same(t, "an API key", w.stranger.get("/skills?q=book+me+a+flight", "X-API-Key", acme.token).each("/skills", "/id"), "acme/fares", "acme/hotel")
	for _, header := range [][]string{{"X-API-Key", "wrong"}, {"Authorization", "Bearer wrong"}, {"Authorization", "Bearer "}, {"Authorization", "Basic YTpi"}} {
		w.stranger.get("/skills", header...).is(401)
	}
}

func TestEveryListPagesEachItemOnce(t *testing.T) {
	t.Parallel()
	w := start(t)
	for i := range 5 {
		name := fmt.Sprint("team-", i)
		w.account(name)
		w.admin.mint("admin", "read")
		w.admin.batch(descriptor(fmt.Sprint("s", i), "1.0.0"), descriptor("many", fmt.Sprint("1.", 12-i, ".0")), descriptor(fmt.Sprint("t", i), "1.0.0"))
		w.admin.do("POST", "/grants", object{"grantee": name}).is(201)
		w.admin.do("POST", "/domains", object{"domain": name + ".example"}).is(201)
		w.admin.do("POST", "/sources", object{"url": "https://" + name + ".example"}).is(201)
	}
	for _, list := range [][3]string{
		{"/skills?q=", "/skills", "/id"}, {"/skills?q=thing", "/skills", "/id"}, {"/skills/many/-/versions?", "/versions", "/version"},
		{"/accounts?", "/items", "/name"}, {"/accounts/admin/tokens?", "/items", "/id"}, {"/grants?", "/items", "/id"}, {"/prefixes?", "/items", "/id"},
		{"/domains?", "/items", "/id"}, {"/sources?", "/items", "/id"}, {"/audit?", "/items", ""},
	} {
		whole := w.admin.get(list[0]+"&limit=1000").is(200).each(list[1], list[2])
		if len(whole) < 5 {
			t.Fatalf("%s has only %d", list[0], len(whole))
		}
		same(t, list[0], w.admin.walk(list[0], list[1], list[2]), whole...)
		w.admin.get(list[0] + "&cursor=Z2FyYmFnZQ").invalid("/cursor")
	}
}

func TestReadsAnswerETagsHeadGzipAndCORS(t *testing.T) {
	t.Parallel()
	w := start(t)
	var many []object
	for i := range 400 { // enough for the index to be streamed
		many = append(many, descriptor(fmt.Sprint("s", i), "1.0.0"))
	}
	w.admin.batch(append(many, descriptor("big", "1.0.0", object{"description": strings.Repeat("long ", 2000)}))...)
	for _, path := range []string{"/.well-known/skill-sharing", "/skills?limit=30", "/skills/big", "/schema.json", "/openapi.yaml"} {
		plain := w.stranger.get(path).is(200)
		etag := plain.header.Get("ETag")
		if etag == "" || plain.header.Get("Cache-Control") != "no-cache" || !strings.Contains(plain.header.Get("Vary"), "Origin") {
			t.Errorf("%s: headers %v", path, plain.header)
		}
		if h := w.stranger.get(path, "Origin", "https://app.example").is(200).header; h.Get("Access-Control-Allow-Origin") != "*" {
			t.Errorf("%s: a script gets the headers %v", path, h)
		}
		w.stranger.get(path, "If-None-Match", `"other", `+etag).is(304)
		if head := w.stranger.do("HEAD", path, nil).is(200); head.header.Get("ETag") != etag {
			t.Errorf("%s: HEAD has another ETag", path)
		}
		zipped := w.stranger.get(path, "Accept-Encoding", "br, gzip;q=0.5").is(200)
		zr, err := gzip.NewReader(bytes.NewReader(zipped.body))
		if err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		if body, err := io.ReadAll(zr); err != nil || !bytes.Equal(body, plain.body) {
			t.Errorf("%s: gzip gives another body (%v)", path, err)
		}
		w.stranger.get(path, "If-None-Match", zipped.header.Get("ETag")).is(304)
	}
	for size := 1660; size < 1780; size += 5 { // on both sides of where net/http stops counting
		id := fmt.Sprint("size", size)
		w.admin.batch(descriptor(id, "1.0.0", object{"description": strings.Repeat("x", size)}))
		got := w.stranger.get("/skills/" + id).is(200)
		same(t, id, []string{got.header.Get("Content-Length"), w.stranger.do("HEAD", "/skills/"+id, nil).header.Get("Content-Length")},
			fmt.Sprint(len(got.body)), fmt.Sprint(len(got.body)))
	}
	if got := w.admin.get("/skills/big").header.Get("Cache-Control"); got != "private, no-cache" {
		t.Errorf("an authenticated reply has Cache-Control %q", got)
	}
	index, pinned := w.stranger.get("/.well-known/skill-sharing").header.Get("ETag"), w.stranger.get("/skills/s1").header.Get("ETag")
	w.admin.do("PATCH", "/skills/s1/-/versions/1.0.0", object{"status": "yanked", "reason": "façade: 100%"}).is(200)
	w.stranger.get("/.well-known/skill-sharing", "If-None-Match", index).is(200)
	if h := w.stranger.get("/skills/s1?version=1.0.0", "If-None-Match", pinned).is(304).header; h.Get("Skill-Status") != "yanked" || h.Get("Skill-Status-Reason") != "fa%C3%A7ade:%20100%25" {
		t.Errorf("a pinned consumer is told %v", h)
	}
	preflight := w.stranger.do("OPTIONS", "/skills", nil, "Origin", "https://app.example", "Access-Control-Request-Method", "POST").is(204)
	if !strings.Contains(preflight.header.Get("Access-Control-Allow-Headers"), "Authorization") {
		t.Errorf("preflight: %v", preflight.header)
	}
}

func TestDescriptorURLs(t *testing.T) {
	t.Parallel()
	w := start(t, func(c *server.Config) { c.Demo = true })
	const first = "/skills/0/descriptor_url"
	id := w.stranger.get("/skills").text("/skills/0/id")
	forwarded := []string{"X-Forwarded-Host", "proxy.example", "X-Forwarded-Proto", "https"}
	w.stranger.get("/skills", forwarded...).has(first, w.URL+"/skills/"+id)
	proxied := inhabit(t, w.Replica(t, func(c *server.Config) { c.TrustedProxies = []string{"127.0.0.1"} }))
	proxied.stranger.get("/skills", forwarded...).has(first, "https://proxy.example/skills/"+id)

	w.admin.do("DELETE", "/skills/"+id, nil).is(204)
	rest := w.stranger.ids("/skills")
	public := inhabit(t, w.Replica(t, func(c *server.Config) { c.PublicURL, c.Demo = "https://example.com/registry/", true }))
	public.stranger.get("/skills").has(first, "https://example.com/registry/skills/"+rest[0], "/total", fmt.Sprint(len(rest)))
}
