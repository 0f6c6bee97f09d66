package cli

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"fmt"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"

	"github.com/skillregistry/skill-registry/internal/server"
)

func TestIdentities(t *testing.T) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	keys := &oidctest.Server{PublicKeys: []oidctest.PublicKey{{PublicKey: key.Public(), KeyID: "k", Algorithm: oidc.ES256}}}
	issuer := httptest.NewServer(keys)
	defer issuer.Close()
	keys.SetIssuer(issuer.URL)
	sh := adminShell(t, func(c *server.Config) { c.OIDCIssuers, c.OIDCAudiences = []string{issuer.URL}, []string{"registry"} })
	ci := sh.with("REGISTRY_TOKEN", oidctest.SignIDToken(key, "k", oidc.ES256,
		fmt.Sprintf(`{"iss":%q,"aud":"registry","sub":"cn=ci,o=acme","exp":%d}`, issuer.URL, time.Now().Add(time.Hour).Unix())))
	add := []string{"identity", "add", issuer.URL, "--name", "release", "--claim", "sub=cn=ci,o=acme", "--scope", "publish,manage"}

	acme := sh.newAccount("acme")
	ci.fails("whoami")
	acme.ok(add...).prints("for acme")
	acme.ok("identity", "list").prints("acme release publish,manage never " + issuer.URL + " sub=cn=ci,o=acme")
	ci.publish(skillText("acme/a", "1.0.0"))
	ci.ok("token", "create", "made-by-ci", "--scope", "publish")

	sh.ok("account", "create", "globex")
	sh.ok(append(add, "--account", "globex")...)
	ci.fails("whoami").notes("Set REGISTRY_ACCOUNT")
	ci.with("REGISTRY_ACCOUNT", "globex").ok("whoami").prints("Account: globex")

	acme.ok("identity", "remove", "release", "--cascade")
	acme.ok("token", "list").lacks("made-by-ci")
	ci.ok("whoami").prints("Account: globex")
}
