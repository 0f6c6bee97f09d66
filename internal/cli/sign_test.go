package cli

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/skillregistry/skill-registry/internal/cli/command"
)

func TestInitWritesAValidDescriptorOnce(t *testing.T) {
	sh := newShell(t)
	for _, edition := range []string{"standard", "signed"} {
		file := filepath.Join(t.TempDir(), "skill.json")
		sh.ok("init", file, "--edition", edition, "--id", "acme/first")
		sh.fails("init", file, "--id", "acme/second").notes("exists already")
		sh.ok("validate", "--strict", "--edition", edition, file).prints("acme/first 0.1.0: valid")
	}
	sh.pipe(sh.ok("init", "-").stdout).ok("validate").prints("my-skill")
	sh.exits(command.ExitUsage, "init", "-", "--id", "no spaces").notes("--id")
	sh.exits(command.ExitUsage, "init", "-", "--edition", "other").notes("standard or signed")
}

// A signer is a provider's folder, with a key and its key document.
type signer struct {
	shell
	dir, key, keys string
}

func newSigner(t *testing.T) signer {
	dir := t.TempDir()
	s := signer{newShell(t), dir, filepath.Join(dir, "signing-key.jwk"), filepath.Join(dir, "fayid")}
	s.ok(s.keygen("org_acme#key-1", s.key)...).prints("https://acme.example/.well-known/fayid")
	return s
}

func (s signer) keygen(kid, key string, more ...string) []string {
	return append([]string{"keygen", kid, "--origin", "https://acme.example/about", "--key", key, "--keys", s.keys}, more...)
}

func (s signer) starter() string { return s.ok("init", "-", "--edition", "signed").stdout }

func TestKeygen(t *testing.T) {
	s := newSigner(t)
	if info, err := os.Stat(s.key); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the key file is %v, %v", info, err)
	}
	first, second := fileText(t, s.key), filepath.Join(s.dir, "second.jwk")
	s.fails(s.keygen("org_acme#key-2", s.key)...).notes("exists already")
	s.fails(s.keygen("org_acme#key-1", second)...).notes("another name")
	s.fails(s.keygen("org_other#key-2", second)...).notes("is the key document of org_acme")
	s.exits(command.ExitUsage, s.keygen("acme", second)...).notes("org_acme#key-1")
	s.exits(command.ExitUsage, s.keygen("org_acme#key-2", second, "--expires", "2001-01-01")...)

	putFile(t, s.dir, "fayid", strings.Replace(fileText(t, s.keys), "{", `{"note": "kept",`, 1))
	s.ok(s.keygen("org_acme#key-2", second, "--expires", "2999-01-01")...)
	if keys := fileText(t, s.keys); fileText(t, s.key) != first || !strings.Contains(keys, "kept") || !strings.Contains(keys, "2999") || strings.Contains(keys, `"d"`) {
		t.Errorf("the first key changed, or the key document is wrong:\n%s", keys)
	}
	for _, key := range []string{s.key, second} {
		s.pipe(s.pipe(s.starter()).ok("sign", "-", "--key", key).stdout).ok("verify", "-", "--keys", s.keys)
	}
}

func TestSign(t *testing.T) {
	s := newSigner(t)
	good := putFile(t, s.dir, "b.json", asNotepadSaves(strings.Replace(s.starter(), "30000", "9007199254740993", 1)))
	putFile(t, s.dir, "a.json", strings.Replace(s.starter(), "acme.example/invoke", "other.example", 1))
	s.fails("sign", "--key", s.key, "--write", "--expires", "2999-01-01", "missing.json", filepath.Join(s.dir, "*.json")).
		notes("missing.json: error", "a.json:16:5: error: /endpoint/url: must be a URL at https://acme.example", "/endpoint/timeout_ms: 9007199254740993 is signed as").
		prints("b.json: signed until 2999-01-01").lacks("backoff_ms")
	s.ok("verify", good, "--keys", s.keys).prints("verified until 2999-01-01", "org_acme#key-1")
	s.pipe(fileText(t, s.key)).ok("sign", good, "--key", "-").prints("9007199254740993").lacks("2999-01-01")

	s.pipe(s.ok("init", "-").stdout).fails("sign", "-", "--key", s.key).notes("/protocol/version", "standard edition")
	s.fails("sign", good, "--key", s.keys).notes("not a private key")
	s.fails("sign", good, "--key", "missing.jwk").notes("registry keygen")
	s.exits(command.ExitUsage, "sign", "-", "--write")
	s.exits(command.ExitUsage, "sign", good, "--key", s.key, "--expires", "2001-01-01")
}

func TestVerify(t *testing.T) {
	s := newSigner(t)
	verify := []string{"verify", "-", "--keys", s.keys}
	const index = `{"protocol": {"version": "1.0"}, "provider": {"name": "Acme", "url": "https://acme.example", "fay_id": "org_acme"}, "skills": []}`
	signed := s.pipe(index).ok("sign", "-", "--key", s.key, "--expires", "2999-01-01").stdout
	s.pipe(signed).ok(append(verify, "--json")...).prints(`"status": "verified"`, `"fatal": false`)
	s.pipe(index).fails(verify...).prints("MISSING_PROOF").lacks("forgery")
	s.pipe(strings.NewReplacer(`"Acme"`, `"Other"`, "2999-01-01", "2001-01-01").Replace(signed)).fails(append(verify, "--json")...).
		prints(`"reason": "INVALID_TIMESTAMPS"`, `"masked": "INVALID_JWS_SIGNATURE"`, `"fatal": true`).notes("forgery")
	s.pipe(strings.Replace(signed, `"name"`, `"nam"`, 1)).fails(verify...).notes("/provider/name: is required")
	s.pipe(s.ok("init", "-").stdout).fails(verify...).notes("standard edition")

	putFile(t, s.dir, "fayid", strings.Replace(fileText(t, s.keys), `"kty"`, `"revoked": true, "kty"`, 1))
	s.pipe(signed).fails(verify...).prints("KEY_REVOKED")
}
