package client_test

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/skillregistry/skill-registry/client"
	"github.com/skillregistry/skill-registry/skill"
)

const (
	apiKeyAuth = `{"auth": {"type": "api_key"}}`
	customAuth = `{"auth": {"type": "custom", "custom": {"instructions": "Send it.",
		"parameters": [{"name": "X-App", "type": "string", "description": "", "required": true}]}}}`
)

func oauthAuth(tokenURL string) string {
	return `{"auth": {"type": "oauth2", "oauth2": {"authorization_url": "BASE/login", "token_url": "` + tokenURL + `", "scopes": {}}}}`
}

func issuesToken(token string, seconds int) http.HandlerFunc {
	return providerSays(200, fmt.Sprintf(`{"access_token": %q, "expires_in": %d}`, token, seconds), "Content-Type", "application/json")
}

// secretsSeen lists the headers that carried a secret, all of which hold "hush".
func (r providerRequest) secretsSeen() string {
	var found []string
	for name, values := range r.header {
		if value := strings.Join(values, ","); strings.Contains(value, "hush") {
			found = append(found, name+": "+value)
		}
	}
	return strings.Join(found, "\n")
}

func TestInvokeSendsOnlyTheCredentialThatIsAskedFor(t *testing.T) {
	both := client.Credentials{APIKey: "hush-key", Token: "hush-token"}
	for _, c := range []struct {
		auth  string
		given client.Credentials
		want  string
	}{
		{`{}`, both, ""},
		{apiKeyAuth, both, "X-Api-Key: hush-key"},
		{`{"auth": {"type": "api_key", "header": "Acme-Key"}}`, both, "Acme-Key: hush-key"},
		{oauthAuth("BASE/token"), both, "Authorization: Bearer hush-token"},
		{customAuth, client.Credentials{APIKey: "hush-key", Headers: map[string]string{"x-app": "hush-app"}}, "X-App: hush-app"},
	} {
		p := newFakeProvider(t, providerAccepts(), providerCompletes())
		response, err := new(client.Invoker).Invoke(t.Context(), p.descriptor(c.auth), client.Call{Credentials: c.given})
		wantOutput(t, response, err, "42")
		for _, r := range p.seen() {
			if got := r.secretsSeen(); got != c.want {
				t.Errorf("%s: %s carried %q, want %q", c.auth, r.uri, got, c.want)
			}
		}
	}
}

func TestInvokeRefusesMissingAndMalformedCredentials(t *testing.T) {
	p := newFakeProvider(t, providerCompletes())
	for _, auth := range []string{apiKeyAuth, oauthAuth("BASE/token"), customAuth} {
		_, err := new(client.Invoker).Invoke(t.Context(), p.descriptor(auth), client.Call{})
		if failure := wantInvokeError(t, err, skill.CodeAuthRequired, ""); !strings.Contains(string(failure.Details), "required_auth_type") {
			t.Errorf("the details are %s", failure.Details)
		}
	}
	for _, c := range []struct {
		auth  string
		given client.Credentials
		path  string
	}{
		{`{"auth": {"type": "api_key", "header": "A: b\r\nC"}}`, client.Credentials{APIKey: "hush"}, "/auth/header"},
		{`{"auth": {"type": "api_key", "header": "HOST"}}`, client.Credentials{APIKey: "hush"}, "/auth/header"},
		{apiKeyAuth, client.Credentials{APIKey: "hush\r\nA: b"}, "/credentials/api_key"},
		{oauthAuth("BASE/token"), client.Credentials{Token: "hush\n"}, "/credentials/token"},
		{oauthAuth("token"), client.Credentials{ClientID: "me"}, "/auth/oauth2/token_url"},
		{customAuth, client.Credentials{Headers: map[string]string{"X-App": "hush\x00"}}, "/credentials/headers/X-App"},
	} {
		_, err := new(client.Invoker).Invoke(t.Context(), p.descriptor(c.auth), client.Call{Credentials: c.given})
		wantInvalidFields(t, err, c.path)
		if text := fmt.Sprintf("%s %s", err, wantInvokeError(t, err, skill.CodeValidation, "").Details); strings.Contains(text, "hush") {
			t.Errorf("the error shows the secret: %s", text)
		}
	}
	p.wantRequests(t)
}

func TestCredentialsStayAtTheirOrigin(t *testing.T) {
	key := client.Credentials{APIKey: "hush"}
	t.Run("a status or result URL elsewhere is read without them, unless it is listed", func(t *testing.T) {
		for _, listed := range []bool{false, true} {
			other := newFakeProvider(t, providerSays(200, executionState("e1", skill.Completed)), providerCompletes())
			p, given := newFakeProvider(t, providerAccepts()), key
			if listed {
				given.Origins = []string{p.URL, other.URL + "/"}
			}
			descriptor := p.descriptor(apiKeyAuth, fmt.Sprintf(`{"endpoint": {"status_url": "%s/s", "result_url": "%[1]s/r"}}`, other.URL))
			response, err := new(client.Invoker).Invoke(t.Context(), descriptor, client.Call{Credentials: given})
			wantOutput(t, response, err, "42")
			other.wantRequests(t, "GET /s", "GET /r")
			for _, r := range other.seen() {
				if (r.secretsSeen() != "") != listed {
					t.Errorf("listed is %v, and %s carried %q", listed, r.uri, r.secretsSeen())
				}
			}
		}
	})
	t.Run("no redirect leaves it", func(t *testing.T) {
		other := newFakeProvider(t, providerCompletes())
		for _, status := range []int{301, 302, 303, 307, 308} {
			away := providerSays(status, "", "Location", other.URL)
			for _, script := range []providerScript{{away}, {providerAccepts(), away}} {
				_, err := new(client.Invoker).Invoke(t.Context(), newFakeProvider(t, script...).descriptor(apiKeyAuth), client.Call{Credentials: key})
				wantInvokeError(t, err, skill.CodeEndpointUnreachable, "redirect")
			}
			descriptor := newFakeProvider(t, away).descriptor(oauthAuth("BASE/token"))
			_, err := new(client.Invoker).Invoke(t.Context(), descriptor, client.Call{Credentials: client.Credentials{ClientID: "me", ClientSecret: "hush"}})
			wantInvokeError(t, err, skill.CodeEndpointUnreachable, "no_token")
		}
		other.wantRequests(t)
	})
	t.Run("a descriptor can't name another", func(t *testing.T) {
		home, other := newFakeProvider(t, providerCompletes()), newFakeProvider(t, providerCompletes())
		given := client.Credentials{APIKey: "hush", ClientID: "me", ClientSecret: "hush", Origins: []string{home.URL}}
		for _, descriptor := range [][]byte{other.descriptor(apiKeyAuth), home.descriptor(oauthAuth(other.URL)), other.descriptor(oauthAuth(home.URL))} {
			_, err := new(client.Invoker).Invoke(t.Context(), descriptor, client.Call{Credentials: given})
			wantInvokeError(t, err, skill.CodePermissionDenied, "foreign_origin")
		}
		home.wantRequests(t)
		other.wantRequests(t)
	})
}

// routeTo makes every host name lead to the provider.
func (p *fakeProvider) routeTo() http.RoundTripper {
	return &http.Transport{DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, p.Listener.Addr().String())
	}}
}

func TestCredentialsAvoidPlainHTTP(t *testing.T) {
	const remote = `{"endpoint": {"url": "http://acme.example/call"}}`
	p := newFakeProvider(t, providerCompletes())
	warned := ""
	invoker := client.Invoker{Transport: p.routeTo(), Warn: func(message string) { warned = message }}
	call := client.Call{Credentials: client.Credentials{APIKey: "hush", ClientID: "me"}}
	for _, descriptor := range [][]byte{p.descriptor(apiKeyAuth, remote), p.descriptor(oauthAuth("http://acme.example/token"))} {
		_, err := invoker.Invoke(t.Context(), descriptor, call)
		wantInvokeError(t, err, skill.CodePermissionDenied, "plain_http")
	}
	p.wantRequests(t)

	response, err := invoker.Invoke(t.Context(), p.descriptor(remote), call)
	wantOutput(t, response, err, "42")
	if !strings.Contains(warned, "plain http") {
		t.Errorf("a call without credentials warned %q", warned)
	}
	invoker.AllowHTTP = true
	response, err = invoker.Invoke(t.Context(), p.descriptor(apiKeyAuth, remote), call)
	wantOutput(t, response, err, "42")
}

func TestClientCredentials(t *testing.T) {
	call := client.Call{Credentials: client.Credentials{ClientID: "me", ClientSecret: "secret", Scopes: []string{"read", "write"}}}
	t.Run("a token is used until it expires", func(t *testing.T) {
		issuer := newFakeProvider(t, issuesToken("hush-1", 1), issuesToken("hush-2", 3600), issuesToken("hush-3", 3600))
		p := newFakeProvider(t, providerAccepts(), providerAccepts(), providerCompletes())
		response, err := new(client.Invoker).Invoke(t.Context(), p.descriptor(oauthAuth(issuer.URL)), call)
		wantOutput(t, response, err, "42")
		for i, want := range []string{"hush-1", "hush-2", "hush-2"} {
			if got := p.seen()[i].secretsSeen(); got != "Authorization: Bearer "+want {
				t.Errorf("request %d carried %q, want %s", i, got, want)
			}
		}
		asked := issuer.seen()[0]
		user, password, _ := (&http.Request{Header: asked.header}).BasicAuth()
		if user != "me" || password != "secret" || string(asked.body) != "grant_type=client_credentials&scope=read+write" {
			t.Errorf("the issuer got %s:%s and %s", user, password, asked.body)
		}
	})
	for code, reply := range map[skill.Code]http.HandlerFunc{
		skill.CodeAuthRequired:        providerSays(401, `{"error": "invalid_client", "error_description": "secret"}`, "Content-Type", "application/json"),
		skill.CodePermissionDenied:    providerSays(400, `{"error": "invalid_scope"}`, "Content-Type", "application/json"),
		skill.CodeEndpointUnreachable: providerSays(500, "secret"),
	} {
		t.Run("no token is "+string(code), func(t *testing.T) {
			p := newFakeProvider(t, providerCompletes())
			_, err := new(client.Invoker).Invoke(t.Context(), p.descriptor(oauthAuth(newFakeProvider(t, reply).URL)), call)
			if strings.Contains(wantInvokeError(t, err, code, "").Message, "secret") {
				t.Errorf("the error shows the secret: %v", err)
			}
			p.wantRequests(t)
		})
	}
}
