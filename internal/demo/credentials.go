package demo

import (
	"fmt"
	"net/http"

	"github.com/skillregistry/skill-registry/skill"
)

// The examples' descriptors print these. They show how each kind of credential is used, and guard nothing.
//
//nolint:gosec // so they are no secrets
const (
	apiKey       = "demo-key"
	accessToken  = "demo-token"
	clientID     = "demo"
	clientSecret = "demo-secret"
	tokenPath    = "/demo/oauth/token"
)

func needHeader(kind skill.AuthType, name, value string) func(*http.Request) error {
	return func(r *http.Request) error {
		if r.Header.Get(name) == value {
			return nil
		}
		return skill.NewError(skill.CodeAuthRequired, "the header "+name+" is missing or wrong", map[string]any{"required_auth_type": kind})
	}
}

// issueToken is OAuth 2.0's client credentials grant.
func issueToken(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, 4<<10)
	id, secret, inHeader := r.BasicAuth()
	if !inHeader {
		id, secret = r.PostFormValue("client_id"), r.PostFormValue("client_secret")
	}
	status, body := http.StatusOK, fmt.Sprintf(`{"access_token": %q, "token_type": "Bearer"}`, accessToken)
	switch {
	case id != clientID || secret != clientSecret:
		status, body = http.StatusUnauthorized, `{"error": "invalid_client"}`
	case r.PostFormValue("grant_type") != "client_credentials":
		status, body = http.StatusBadRequest, `{"error": "unsupported_grant_type"}`
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = fmt.Fprintln(w, body)
}
