package client_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/skillregistry/skill-registry/client"
	"github.com/skillregistry/skill-registry/skill"
)

const oauthAuth = `{"auth": {"type": "oauth2", "oauth2": {"authorization_url": "BASE/login", "token_url": "BASE/token", "scopes": {}}}}`

func TestAMissingCredentialIsNamed(t *testing.T) {
	_, err := new(client.Invoker).Invoke(t.Context(), newFakeProvider(t, providerCompletes()).descriptor(oauthAuth), client.Call{})
	if failure := wantInvokeError(t, err, skill.CodeAuthRequired, ""); !strings.Contains(string(failure.Details), "required_auth_type") {
		t.Errorf("the details are %s", failure.Details)
	}
}

func TestATokenIsAskedForWithTheClientsCredentials(t *testing.T) {
	p := newFakeProvider(t, providerSays(200, `{"access_token": "t"}`, "Content-Type", "application/json"), providerCompletes())
	call := client.Call{Credentials: client.Credentials{ClientID: "me", ClientSecret: "secret", Scopes: []string{"read", "write"}}}
	response, err := new(client.Invoker).Invoke(t.Context(), p.descriptor(oauthAuth), call)
	wantOutput(t, response, err, "42")
	asked := p.seen()[0]
	user, password, _ := (&http.Request{Header: asked.header}).BasicAuth()
	if user != "me" || password != "secret" || string(asked.body) != "grant_type=client_credentials&scope=read+write" {
		t.Errorf("the issuer got %s:%s and %s", user, password, asked.body)
	}
}
