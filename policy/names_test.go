package policy_test

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/wire"
)

var ids = map[string]bool{
	"acme/weather": true, "com.acme.weather-v1": true, "weather": true, "@acme/A_b:c": true, "0": true, "a/.../--": true,
	"": false, "/a": false, "a/": false, "a//b": false, "a/./b": false, "a/..": false, "a/-/b": false, ".a": false, "-a": false, "_a": false,
	"a b": false, "a%2Fb": false, "a+b": false, "a?b": false, `a\b`: false, "é": false, "a\n": false, "\u212a": false,
}

func TestIDsFollowTheGrammar(t *testing.T) {
	for id, want := range ids {
		if policy.IsID(id) != want {
			t.Errorf("IsID(%q): want %t", id, want)
		}
	}
}

func FuzzID(f *testing.F) {
	for id := range ids {
		f.Add(id)
	}
	characters := regexp.MustCompile(`^[A-Za-z0-9@][A-Za-z0-9._:/@-]{0,255}$`)
	f.Fuzz(func(t *testing.T, id string) {
		// An id survives the cleaning of a path, and never holds the "/-/" that ends it there.
		route := "/skills/" + id
		if want := characters.MatchString(id) && path.Clean(route) == route && !strings.Contains(route+"/", "/-/"); policy.IsID(id) != want {
			t.Fatalf("IsID(%q): want %t", id, want)
		}
		if policy.IsID(id) && ((&url.URL{Path: route}).EscapedPath() != route || policy.Key(id) != strings.ToLower(id)) {
			t.Fatalf("%q needs escaping, or has the key %q", id, policy.Key(id))
		}
	})
}

func TestOnlyASCIIChangesCaseInAKey(t *testing.T) {
	if got := policy.Key("AZ/\u212aİ"); got != "az/\u212aİ" {
		t.Errorf("got %q", got)
	}
}

func TestAPrefixIsTheStartOfSomeID(t *testing.T) {
	for prefix, want := range map[string]string{"acme/": "", "com.acme.": "", "@": "", "": "at /p", "/": "at /p", "a//": "at /p", "a/-/": "at /p", "a*": "at /p"} {
		expect(t, prefix, policy.CheckPrefix("/p", prefix), want)
	}
}

func TestAccountNamesFollowTheGrammar(t *testing.T) {
	for _, name := range []string{"a", "0-a", strings.Repeat("a", 39)} {
		expect(t, name, policy.CheckAccountName("/n", name), "")
	}
	for _, name := range []string{"", "*", "-a", "Acme", "a.b", "a/b", "a\n", strings.Repeat("a", 40)} {
		expect(t, name, policy.CheckAccountName("/n", name), "at /n")
	}
}

func TestALabelIsOneShortLine(t *testing.T) {
	for text, want := range map[string]string{"": "", "ééé": "", "abcd": "at /l", "a\n": "at /l", "\x00": "at /l"} {
		expect(t, text, policy.CheckLabel("/l", text, 3), want)
	}
}

func TestACredentialNeedsKnownScopesAndAFutureExpiry(t *testing.T) {
	read := []wire.Scope{"read"}
	for _, c := range []struct {
		name   string
		scopes []wire.Scope
		expiry time.Time
		want   string
	}{
		{"never expiring", read, time.Time{}, ""},
		{"with a repeated scope", []wire.Scope{"READ", "read"}, now.Add(1), ""},
		{"with no scope", nil, time.Time{}, "at /scopes"},
		{"with an unknown scope", []wire.Scope{"read", "write"}, time.Time{}, "at /scopes/1"},
		{"expiring now", read, now, "at /expires_at"},
		{"expiring after the year 9999", read, now.AddDate(8000, 0, 0), "at /expires_at"},
		{"with a name of\ntwo lines", read, time.Time{}, "at /name"},
	} {
		scopes, err := policy.CheckCredential(c.name, c.scopes, c.expiry, now)
		expect(t, c.name, err, c.want)
		if err == nil && !slices.Equal(scopes, read) {
			t.Errorf("%s: got the scopes %v", c.name, scopes)
		}
	}
}
