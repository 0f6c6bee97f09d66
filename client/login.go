package client

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/skillregistry/skill-registry/wire"
)

// LoginOptions describe the token that a login asks for.
type LoginOptions struct {
	// Scopes are by default all that the person who approves has.
	Scopes []wire.Scope
	// DeviceName is shown to that person, and goes into the token's name.
	DeviceName string
}

// StartLogin begins the device flow (RFC 8628). Show the user its code and its page, and call [Client.AwaitLogin].
func (c *Client) StartLogin(ctx context.Context, options LoginOptions) (*wire.DeviceLogin, error) {
	return fetchJSON[wire.DeviceLogin](ctx, c, route(http.MethodPost, "oauth", "device").idempotent().form(url.Values{
		"client_id": {"skill-registry"}, "scope": {strings.Join(paramValues(options.Scopes), " ")}, "device_name": {options.DeviceName},
	}))
}

// AwaitLogin returns a login's token once a person has approved it, and waits out an outage. If the
// login is denied or expires, errors.As finds a *wire.OAuthError.
func (c *Client) AwaitLogin(ctx context.Context, login *wire.DeviceLogin) (*wire.AccessToken, error) {
	interval := time.Duration(max(login.Interval, 1)) * time.Second
	deadline := time.Now().Add(time.Duration(login.ExpiresIn) * time.Second)
	poll := route(http.MethodPost, "oauth", "token").form(url.Values{"grant_type": {wire.DeviceGrant}, "device_code": {login.DeviceCode}})
	for {
		if err := waitFor(ctx, interval); err != nil {
			return nil, err
		}
		token, err := fetchJSON[wire.AccessToken](ctx, c, poll)
		refusal, refused := errors.AsType[*wire.OAuthError](err)
		failure, failed := errors.AsType[*Error](err)
		switch {
		case refused && refusal.Code == wire.SlowDown:
			interval += 5 * time.Second
		case refused && refusal.Code == wire.AuthorizationPending:
		case failed && failure.Retryable && time.Now().Before(deadline):
		default:
			return token, err
		}
	}
}

// ResourceMetadata says where to get a JWT for the registry's API. It is NOT_FOUND if no issuer is trusted.
func (c *Client) ResourceMetadata(ctx context.Context) (*wire.ResourceMetadata, error) {
	return fetchJSON[wire.ResourceMetadata](ctx, c, route(http.MethodGet, strings.Split(wire.ResourceMetadataPath[1:], "/")...))
}
