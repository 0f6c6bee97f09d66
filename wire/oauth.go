package wire

const (
	// MCPPath is where the registry serves the Model Context Protocol.
	MCPPath = "/mcp"
	// ResourceMetadataPath is where the registry names its issuers. With MCPPath after it, it does so for that endpoint.
	ResourceMetadataPath = "/.well-known/oauth-protected-resource"
	// DeviceGrant is the grant_type of POST /oauth/token.
	DeviceGrant = "urn:ietf:params:oauth:grant-type:device_code"
)

// ResourceMetadata tells an OAuth client where to get a JWT for the registry (RFC 9728).
type ResourceMetadata struct {
	Resource             string   `json:"resource"`
	ResourceName         string   `json:"resource_name"`
	AuthorizationServers []string `json:"authorization_servers"`
	ScopesSupported      []string `json:"scopes_supported"`
	BearerMethods        []string `json:"bearer_methods_supported"`
}

// A DeviceLogin is the reply to POST /oauth/device (RFC 8628). Its times are in seconds.
type DeviceLogin struct {
	// DeviceCode is the secret with which the device collects its token.
	DeviceCode string `json:"device_code"`
	// UserCode is what a person enters at VerificationURI.
	UserCode                string `json:"user_code"`
	VerificationURI         string `json:"verification_uri"`
	VerificationURIComplete string `json:"verification_uri_complete"`
	ExpiresIn               int    `json:"expires_in"`
	Interval                int    `json:"interval"`
}

// An AccessToken is the reply to POST /oauth/token. It holds an ordinary token.
type AccessToken struct {
	AccessToken string `json:"access_token"`
	TokenType   string `json:"token_type"`
	ExpiresIn   int    `json:"expires_in"` // seconds
	Scope       string `json:"scope"`      // with spaces between
}

// An OAuthError is a refusal by the routes under /oauth, in the form that OAuth clients expect.
type OAuthError struct {
	Code        string `json:"error"`
	Description string `json:"error_description"`
}

// The codes of an OAuthError after which a device asks again.
const (
	AuthorizationPending = "authorization_pending"
	SlowDown             = "slow_down"
)

func (e *OAuthError) Error() string { return e.Description + " (" + e.Code + ")" }
