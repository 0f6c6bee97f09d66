package client_test

import (
	"bytes"
	"context"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skillregistry/skill-registry/client"
	"github.com/skillregistry/skill-registry/proof"
	"github.com/skillregistry/skill-registry/skill"
)

const signedEditionPatch = `{"protocol": {"version": "1.0"}, "provider": {"fay_id": "org_acme"}}`

// A signingProvider serves its key document, and completes every call.
type signingProvider struct {
	*fakeProvider
	key  *proof.PrivateKey
	keys *proof.KeyDocument // nil for a 404
}

func newSigningProvider(t *testing.T) *signingProvider {
	t.Helper()
	s := new(signingProvider)
	s.fakeProvider = newFakeProvider(t, func(w http.ResponseWriter, r *http.Request) {
		switch text, _ := skill.Serialize(s.keys); {
		case r.URL.Path != "/.well-known/fayid":
			providerCompletes()(w, r)
		case s.keys == nil:
			http.NotFound(w, r)
		default:
			_, _ = w.Write(text)
		}
	})
	var err error
	if s.key, err = proof.GenerateKey("org_acme#key-1"); err != nil {
		t.Fatal(err)
	}
	if s.keys, err = proof.NewKeyDocument(s.URL, s.key.Public(), time.Now()); err != nil {
		t.Fatal(err)
	}
	return s
}

// signed returns a descriptor with a proof that was issued some hours ago, for a day.
func (s *signingProvider) signed(t *testing.T, hours int) []byte {
	t.Helper()
	issued := time.Now().Add(-time.Duration(hours) * time.Hour)
	text, err := proof.Sign(s.descriptor(signedEditionPatch), s.key, issued, issued.Add(24*time.Hour))
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestTheRuleForUnverifiedSkills(t *testing.T) {
	altered := func(text []byte) []byte { return bytes.Replace(text, []byte("/call"), []byte("/other"), 1) }
	for name, c := range map[string]struct {
		descriptor func(*signingProvider) []byte
		reason     proof.Reason
	}{
		"unsigned":            {func(s *signingProvider) []byte { return s.descriptor(signedEditionPatch) }, proof.MissingProof},
		"expired":             {func(s *signingProvider) []byte { return s.signed(t, 48) }, proof.Expired},
		"without keys":        {func(s *signingProvider) []byte { s.keys = nil; return s.signed(t, 1) }, proof.MissingKeyDocument},
		"revoked":             {func(s *signingProvider) []byte { s.keys.Keys[0].Revoked = true; return s.signed(t, 1) }, proof.KeyRevoked},
		"altered":             {func(s *signingProvider) []byte { return altered(s.signed(t, 1)) }, proof.InvalidJWSSignature},
		"altered and expired": {func(s *signingProvider) []byte { return altered(s.signed(t, 48)) }, proof.InvalidJWSSignature},
	} {
		for _, answer := range []string{"nobody to ask", "no", "yes"} {
			t.Run(name+", "+answer, func(t *testing.T) {
				s := newSigningProvider(t)
				var invoker client.Invoker
				if answer != "nobody to ask" {
					invoker.Confirm = func(_ context.Context, d *skill.Descriptor, reason proof.Reason) bool {
						if reason != c.reason || reason.Fatal() || d.ID != "acme/echo" {
							t.Errorf("asked about %s for %s", d.ID, reason)
						}
						return answer == "yes"
					}
				}
				response, err := invoker.Invoke(t.Context(), c.descriptor(s), client.Call{})
				if answer == "yes" && !c.reason.Fatal() {
					wantOutput(t, response, err, "42")
					return
				}
				wantInvokeError(t, err, skill.CodePermissionDenied, string(c.reason))
				if slices.ContainsFunc(s.seen(), func(r providerRequest) bool { return r.method == http.MethodPost }) {
					t.Error("the skill was called")
				}
			})
		}
	}
}

// routeTo makes every host name lead to the provider.
func (p *fakeProvider) routeTo() http.RoundTripper {
	return &http.Transport{DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, p.Listener.Addr().String())
	}}
}

func TestVerifySaysWhyThereAreNoKeys(t *testing.T) {
	s := newSigningProvider(t)
	for want, reply := range map[string]http.HandlerFunc{
		"HTTP 500":       providerSays(500, ""),
		"invalid JSON":   providerSays(200, "<html>"),
		"too large":      providerSays(200, strings.Repeat(" ", 1<<20)),
		"another origin": providerSays(302, "", "Location", s.URL+"/.well-known/fayid"),
		"plain http":     providerCompletes(),
	} {
		p := newFakeProvider(t, reply)
		warned := ""
		invoker, base := client.Invoker{Transport: p.routeTo(), Warn: func(message string) { warned = message }}, p.URL
		if want == "plain http" {
			base = "http://acme.example"
		}
		result, err := invoker.Verify(t.Context(), bytes.ReplaceAll(s.signed(t, 1), []byte(s.URL), []byte(base)))
		if err != nil || result.Reason != proof.MissingKeyDocument || !strings.Contains(warned, want) {
			t.Errorf("got %+v, %v and the warning %q; want %q", result, err, warned, want)
		}
	}
}
