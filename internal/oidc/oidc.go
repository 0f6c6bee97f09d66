// Package oidc verifies the JWTs of the issuers that an admin trusts.
package oidc

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	gooidc "github.com/coreos/go-oidc/v3/oidc"

	"github.com/skillregistry/skill-registry/internal/weborigin"
	"github.com/skillregistry/skill-registry/policy"
)

// ErrIssuerDown means that a JWT can't be judged, because its issuer's keys can't be had.
var ErrIssuerDown = errors.New("the JWT's issuer can't be reached")

const maxJWTBytes = 16 << 10

// Config says whom to trust.
type Config struct {
	Issuers []string
	// Audiences are what this registry is called in JWTs. A JWT must name one of them.
	Audiences []string
	// Client fetches the issuers' documents. Nil is http.DefaultClient.
	Client *http.Client
	Log    *slog.Logger
	// Now is the clock. Nil is time.Now.
	Now func() time.Time
}

// Issuers verifies JWTs. No issuer is contacted until one of its JWTs arrives, so an outage can't
// keep the registry from starting.
type Issuers struct {
	audiences []string
	byName    map[string]issuer
}

type issuer struct {
	keys     *keySet
	verifier *gooidc.IDTokenVerifier
}

// New checks the configuration. It returns nil, which trusts nobody, if there is no issuer.
func New(config Config) (*Issuers, error) {
	if len(config.Issuers) == 0 {
		return nil, nil
	}
	if len(config.Audiences) == 0 {
		return nil, errors.New("--oidc-issuer needs --oidc-audience or --public-url, so that JWTs meant for other services are refused")
	}
	if config.Now == nil {
		config.Now = time.Now
	}
	config.Client, config.Log = cmp.Or(config.Client, http.DefaultClient), cmp.Or(config.Log, slog.Default())
	is := &Issuers{audiences: config.Audiences, byName: map[string]issuer{}}
	for _, name := range config.Issuers {
		if u, err := url.Parse(name); err != nil || !weborigin.Secure(u) {
			return nil, fmt.Errorf("--oidc-issuer %q must be an https URL", name)
		}
		keys := &keySet{issuer: name, config: config}
		is.byName[name] = issuer{keys, gooidc.NewVerifier(name, keys, &gooidc.Config{
			SkipClientIDCheck:    true, // it takes only one audience: Verify checks them all
			SupportedSigningAlgs: algorithms[string](),
			Now:                  config.Now,
		})}
	}
	return is, nil
}

// Names lists the trusted issuers.
func (is *Issuers) Names() []string {
	if is == nil {
		return []string{}
	}
	return slices.Sorted(maps.Keys(is.byName))
}

// A JWT is a verified token.
type JWT struct {
	Issuer, Subject string
	Expiry          time.Time
	Claims          map[string]any // numbers are json.Number
}

// Verify checks a JWT's issuer, signature, expiry and audience. It fails with AUTH_REQUIRED or ErrIssuerDown.
func (is *Issuers) Verify(ctx context.Context, raw string) (*JWT, error) {
	claims, ok := unverifiedClaims(raw)
	if !ok || is == nil {
		return nil, policy.BadCredential()
	}
	name, _ := claims["iss"].(string)
	trusted, ok := is.byName[name]
	if !ok {
		return nil, policy.Unauthenticated("the JWT's issuer is not one that this registry trusts")
	}
	// The library hides the key set's errors, so an outage is looked for first.
	if err := trusted.keys.prepare(ctx, raw); err != nil {
		return nil, err
	}
	token, err := trusted.verifier.Verify(ctx, raw)
	if _, expired := errors.AsType[*gooidc.TokenExpiredError](err); expired {
		return nil, policy.Unauthenticated("the JWT has expired")
	}
	if err != nil {
		return nil, policy.Unauthenticated("the JWT's signature is wrong, or it is not valid yet")
	}
	if !slices.ContainsFunc(token.Audience, func(a string) bool { return slices.Contains(is.audiences, a) }) {
		return nil, policy.Unauthenticated("the JWT's audience must be " + strings.Join(is.audiences, " or "))
	}
	return &JWT{Issuer: name, Subject: token.Subject, Expiry: token.Expiry, Claims: claims}, nil
}

func unverifiedClaims(raw string) (claims map[string]any, ok bool) {
	parts := strings.Split(raw, ".")
	if len(raw) > maxJWTBytes || len(parts) != 3 {
		return nil, false
	}
	payload, err := base64.RawURLEncoding.DecodeString(parts[1])
	dec := json.NewDecoder(bytes.NewReader(payload))
	dec.UseNumber()
	ok = err == nil && dec.Decode(&claims) == nil
	return claims, ok
}
