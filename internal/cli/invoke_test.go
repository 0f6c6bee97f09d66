package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"unicode/utf16"

	"github.com/skillregistry/skill-registry/internal/cli/command"
	"github.com/skillregistry/skill-registry/skill"
	"github.com/skillregistry/skill-registry/wire"
)

// An echoProvider outputs the request that it got, and serves the key document in its folder.
type echoProvider struct {
	*httptest.Server
	dir   string
	calls atomic.Int64
}

func newEchoProvider(t *testing.T) *echoProvider {
	p := &echoProvider{dir: t.TempDir()}
	mux := http.NewServeMux()
	mux.HandleFunc("/.well-known/fayid", func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, filepath.Join(p.dir, "fayid")) })
	mux.HandleFunc("/token", func(w http.ResponseWriter, r *http.Request) {
		id, secret, _ := r.BasicAuth()
		_, _ = fmt.Fprintf(w, "access_token=%s.%s.%s", id, secret, r.FormValue("scope"))
	})
	mux.HandleFunc("/fail", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"execution_id": "e\u001b[2J", "status": "failed", "skill_id": "acme/tides",
			"error": {"code": "DRY\u0007", "message": "no\u001b[2J\nwater"}, "timestamps": {"created_at": "", "updated_at": ""}}`)
	})
	mux.HandleFunc("/tides", func(w http.ResponseWriter, r *http.Request) {
		p.calls.Add(1)
		body, _ := io.ReadAll(r.Body)
		headers := map[string]string{}
		for name := range r.Header {
			headers[name] = r.Header.Get(name)
		}
		output, _ := json.Marshal(map[string]any{"request": json.RawMessage(body), "headers": headers})
		_ = json.NewEncoder(w).Encode(skill.InvocationResponse{ExecutionID: "e1", Status: skill.Completed, SkillID: "acme/tides", Output: output})
	})
	p.Server = httptest.NewServer(mux)
	t.Cleanup(p.Close)
	return p
}

func (p *echoProvider) skill(edits ...string) string {
	edits = append(edits, `"inputs":[`, `"inputs":[{"name":"days","type":"integer","description":"","required":false,"default":1},`)
	return strings.ReplaceAll(skillText("acme/tides", "1.0.0", edits...), "https://acme.example", p.URL)
}

func (p *echoProvider) file(t *testing.T, edits ...string) string {
	return putFile(t, t.TempDir(), "skill.json", p.skill(edits...))
}

// asNotepadSaves returns text in UTF-16 with a byte-order mark.
func asNotepadSaves(text string) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune("\uFEFF" + text)) {
		out = append(out, byte(unit), byte(unit>>8))
	}
	return string(out)
}

func TestInvokeTakesInputs(t *testing.T) {
	p, sh := newEchoProvider(t), newShell(t)
	file := p.file(t)
	sh.ok("invoke", file, "--input", "port=1,a=b", "-i", "days=7").prints(`"port": "1,a=b"`, `"days": 7`).lacks("execution_id")
	sh.with("SKILL_CALLER", "me").ok("invoke", file, "--json", "--timeout", "90s").prints(`"execution_id": "e1"`, `"days": 1`, `"id": "me"`, "90000")
	sh.pipe(`{"days": 2}`).ok("invoke", file, "--inputs", "-").prints(`"days": 2`)
	inputs := putFile(t, t.TempDir(), "inputs.json", asNotepadSaves("{\r\n\"port\": \"横浜\"}\r\n"))
	sh.pipe(asNotepadSaves(p.skill())).ok("invoke", "-", "--inputs", inputs).prints("横浜")

	before := p.calls.Load()
	sh.fails("invoke", file, "-i", "days=1.5", "-i", "Port=a").notes("/inputs/days: must be of type integer", `/inputs/Port`, `did you mean "port"`)
	sh.fails("invoke", file, "-i", "days=many", "--json").prints(`"code": "VALIDATION_ERROR"`, "/inputs/days")
	sh.pipe("{", "oops").fails("invoke", file, "--inputs", "-").notes("line 2")
	sh.fails("invoke", file, "--inputs", "missing.json").notes("missing.json")
	sh.fails("invoke", p.file(t, `{"version":"1.0.0"}`, `{"version":"2.0.0"}`)).notes("VERSION_INCOMPATIBLE")
	for _, wrong := range []string{"-i port", "-i port=a -i port=b", "-i port=a --inputs x", "--timeout -1s", "-H secret", "--origin acme.example"} {
		sh.exits(command.ExitUsage, append([]string{"invoke", file}, strings.Fields(wrong)...)...).lacks("secret")
	}
	if p.calls.Load() != before {
		t.Error("a refused call reached the provider")
	}
}

func TestInvokeAPublishedSkill(t *testing.T) {
	p := newEchoProvider(t)
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/skills/acme/tides" || r.Header.Get("Authorization") != "Bearer registry-secret" {
			t.Errorf("the registry got %s with %v", r.URL, r.Header)
		}
		w.Header().Set(wire.HeaderStatus, map[string]string{"": "active", "^1": "deprecated", "1.0.0": "yanked"}[r.FormValue("version")])
		w.Header().Set(wire.HeaderReason, "use%20v2")
		_, _ = io.WriteString(w, p.skill())
	}))
	defer registry.Close()
	sh := newShell(t).with("REGISTRY_URL", registry.URL).with("REGISTRY_TOKEN", "registry-secret")
	sh.ok("invoke", "acme/tides").prints(`"skill_id": "acme/tides"`).lacks("registry-secret", "warning")
	sh.ok("invoke", "acme/tides", "^1").notes("warning: this version is deprecated: use v2")
	sh.ok("invoke", "acme/tides", "1.0.0").notes("warning: this version is yanked")
}

func TestInvokeCredentials(t *testing.T) {
	p, sh := newEchoProvider(t), newShell(t)
	keyed := p.file(t, `{"type":"none"}`, `{"type":"api_key"}`)
	oauth := p.file(t, `{"type":"none"}`, `{"type":"oauth2","oauth2":{"authorization_url":"","token_url":"https://acme.example/token","scopes":{}}}`)
	sh.fails("invoke", keyed).notes("AUTH_REQUIRED", "--api-key")
	sh.ok("invoke", keyed, "--api-key", "k", "-H", "X-Team: a: b").prints(`"X-Api-Key": "k"`, `"X-Team": "a: b"`)
	sh.ok("invoke", oauth, "--access-token", "t").prints(`"Bearer t"`)
	sh.fails("invoke", keyed, "--api-key", "k", "--origin", "https://other.example").notes("they belong to https://other.example")

	set := sh.with("SKILL_API_KEY", "env-key").with("SKILL_CLIENT_SECRET", "s").with("SKILL_HEADERS", "A: 1\r\nB: 2\r\n")
	for _, elsewhere := range []shell{set, set.with("SKILL_ORIGIN", "https://other.example")} {
		elsewhere.fails("invoke", keyed).notes("Not used: SKILL_API_KEY", p.URL).lacks("env-key")
		elsewhere.ok("invoke", p.file(t)).lacks("env-key", `"A"`)
		elsewhere.ok("invoke", keyed, "--api-key", "k").prints(`"X-Api-Key": "k"`).lacks(`"A"`)
	}
	home := set.with("SKILL_ORIGIN", "https://other.example,"+p.URL)
	home.ok("invoke", keyed).prints(`"X-Api-Key": "env-key"`, `"A": "1"`, `"B": "2"`)
	home.ok("invoke", oauth, "--client-id", "me", "--scope", "read").prints(`"Bearer me.s.read"`).lacks("env-key")
}

func TestAProvidersFailureStaysText(t *testing.T) {
	p := newEchoProvider(t)
	newShell(t).fails("invoke", p.file(t, `/tides"`, `/fail"`, `"acme/tides"`, `"acme/tides"`)).
		notes(`error: no\u001b[2J water (DRY\u0007)`, "last seen as failed").lacks("\x1b", "\a")
}

func TestInvokeAsksBeforeAnUnverifiedSkill(t *testing.T) {
	p, sh := newEchoProvider(t), newShell(t)
	file := p.file(t, `{"version":"1.0.0"}`, `{"version":"1.0"}`, `"Acme"`, `"Acme","url":"https://acme.example","fay_id":"org_acme"`)
	for _, answer := range []string{"", "n"} {
		sh.pipe(answer).fails("invoke", file).notes("MISSING_PROOF", "Call "+p.URL+"/tides anyway?", "no person confirmed")
	}
	if p.calls.Load() != 0 {
		t.Fatal("the skill was called unconfirmed")
	}
	sh.pipe("y").ok("invoke", file).prints(`"type": "ifay"`)
	sh.ok("invoke", file, "--yes").notes("MISSING_PROOF").lacks("anyway?")

	key := filepath.Join(p.dir, "key.jwk")
	sh.ok("keygen", "org_acme#k", "--origin", p.URL, "--key", key, "--keys", filepath.Join(p.dir, "fayid"))
	sh.ok("sign", "--write", "--key", key, file)
	sh.ok("verify", file).prints("verified until", p.URL+"/.well-known/fayid")
	sh.ok("invoke", file, "--caller", "cofay_abc").prints(`"type": "cofay"`).lacks("warning")

	sh.pipe(strings.Replace(fileText(t, file), "Predicts", "Alters", 1)).fails("invoke", "-", "--yes").notes("INVALID_JWS_SIGNATURE")
	if got := p.calls.Load(); got != 3 {
		t.Errorf("%d calls, want 3", got)
	}
}

func fileText(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
