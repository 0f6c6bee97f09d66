// Package skill is the Skill Sharing Protocol: its documents, its JSON Schema and its errors.
// It does no I/O.
//
// [Validate], [Parse] and [Serialize] work on descriptors of the standard edition. An [Edition]
// does the same for any [Kind] of document, in either edition.
//
// The types lose nothing that a document says. Optional text is a pointer, so that empty differs
// from absent; a nil list is absent, and an empty one is []; numbers and free-form values keep
// their spelling.
package skill

import "encoding/json"

// A Descriptor describes one version of a remote capability, and how to call it.
type Descriptor struct {
	Protocol         Protocol       `json:"protocol"`
	ID               string         `json:"id"`
	Name             string         `json:"name"`
	Version          string         `json:"version"`
	CapabilityType   CapabilityType `json:"capability_type"`
	Description      string         `json:"description"`
	Provider         Provider       `json:"provider"`
	Endpoint         Endpoint       `json:"endpoint"`
	Inputs           []Parameter    `json:"inputs"`
	Output           Output         `json:"output"`
	Auth             Auth           `json:"auth"`
	Access           Access         `json:"access"`
	Tags             []string       `json:"tags,omitzero"`
	DocumentationURL *string        `json:"documentation_url,omitzero"`
	CreatedAt        *string        `json:"created_at,omitzero"`
	UpdatedAt        *string        `json:"updated_at,omitzero"`

	// Signed edition only.
	ExecutionMode string `json:"execution_mode,omitzero"`
	Proof         *Proof `json:"proof,omitzero"`
}

// Protocol names the protocol version that a document follows.
type Protocol struct {
	Version      string  `json:"version"`
	ChangelogURL *string `json:"changelog_url,omitzero"`
}

// CapabilityType is the kind of thing that a skill is.
type CapabilityType string

// The capability types.
const (
	Plugin    CapabilityType = "plugin"
	API       CapabilityType = "api"
	Knowledge CapabilityType = "knowledge"
	Task      CapabilityType = "task"
)

// CapabilityTypes lists every capability type.
func CapabilityTypes() []CapabilityType { return []CapabilityType{Plugin, API, Knowledge, Task} }

// Access says who may discover a skill.
type Access string

// The access levels.
const (
	Public     Access = "public"
	Restricted Access = "restricted" // anyone discovers it, and the provider checks who calls it
	Private    Access = "private"    // hidden unless the caller is authorised
)

// AccessLevels lists every access level, from the most open to the least.
func AccessLevels() []Access { return []Access{Public, Restricted, Private} }

// AuthType is the kind of credential that a provider asks for.
type AuthType string

// The auth types.
const (
	AuthAPIKey AuthType = "api_key"
	AuthOAuth2 AuthType = "oauth2"
	AuthCustom AuthType = "custom"
	AuthNone   AuthType = "none"
)

// AuthTypes lists every auth type.
func AuthTypes() []AuthType { return []AuthType{AuthAPIKey, AuthOAuth2, AuthCustom, AuthNone} }

// Provider is who offers a skill or serves an index.
type Provider struct {
	Name    string  `json:"name"`
	URL     *string `json:"url,omitzero"`
	Contact *string `json:"contact,omitzero"`
	FayID   string  `json:"fay_id,omitzero"` // signed edition only
}

// Endpoint says where and how to call a skill.
type Endpoint struct {
	URL         string      `json:"url"`
	Method      string      `json:"method"`
	ContentType *string     `json:"content_type,omitzero"` // application/json if nil
	StatusURL   *string     `json:"status_url,omitzero"`   // a template with {execution_id}
	ResultURL   *string     `json:"result_url,omitzero"`   // a template with {execution_id}
	TimeoutMS   json.Number `json:"timeout_ms,omitzero"`
	Retry       *Retry      `json:"retry,omitzero"`
}

// Retry says how to retry an endpoint that can't be reached.
type Retry struct {
	MaxAttempts json.Number `json:"max_attempts"`
	BackoffMS   json.Number `json:"backoff_ms"`
}

// A Parameter is one named input.
type Parameter struct {
	Name        string          `json:"name"`
	Type        string          `json:"type"`
	Description string          `json:"description"`
	Required    bool            `json:"required"`
	Default     json.RawMessage `json:"default,omitzero"`
	Schema      json.RawMessage `json:"schema,omitzero"`
}

// Output describes what a skill returns.
type Output struct {
	ContentType string          `json:"content_type"`
	Schema      json.RawMessage `json:"schema,omitzero"`
	Description *string         `json:"description,omitzero"`
}

// Auth describes the credentials that a provider asks for.
type Auth struct {
	Type        AuthType    `json:"type"`
	Description *string     `json:"description,omitzero"`
	Header      *string     `json:"header,omitzero"`
	OAuth2      *OAuth2     `json:"oauth2,omitzero"`
	Custom      *CustomAuth `json:"custom,omitzero"`
}

// OAuth2 says where to get an OAuth 2.0 token.
type OAuth2 struct {
	AuthorizationURL string            `json:"authorization_url"`
	TokenURL         string            `json:"token_url"`
	Scopes           map[string]string `json:"scopes"`
}

// CustomAuth describes a provider's own scheme.
type CustomAuth struct {
	Instructions string      `json:"instructions"`
	Parameters   []Parameter `json:"parameters"`
}

// A Proof is a provider's signature on a document of the signed edition.
type Proof struct {
	Alg       string `json:"alg"`
	KID       string `json:"kid"`
	IssuedAt  string `json:"issued_at"`
	ExpiresAt string `json:"expires_at"`
	JWS       string `json:"jws"`
}

// An Index lists the skills that a domain offers, at /.well-known/skill-sharing.
type Index struct {
	Protocol Protocol     `json:"protocol"`
	Provider Provider     `json:"provider"`
	Skills   []IndexEntry `json:"skills"`
	Proof    *Proof       `json:"proof,omitzero"` // signed edition only
}

// An IndexEntry is one skill in an index.
type IndexEntry struct {
	ID             string         `json:"id"`
	Name           string         `json:"name"`
	CapabilityType CapabilityType `json:"capability_type"`
	Description    string         `json:"description"`
	Access         Access         `json:"access"`
	Version        string         `json:"version"`
	DescriptorURL  string         `json:"descriptor_url"`
}
