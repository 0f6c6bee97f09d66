// Package registry is the root of a registry for the Skill Sharing Protocol, and holds its API contract.
//
// For programs that use a registry:
//
//   - skill: the protocol's documents, schema and errors
//   - wire: the bodies of the registry's API
//   - client: calls a registry, and invokes skills
//   - proof: signs and verifies documents of the signed edition
//
// The server is cmd/registry. docs/contributing.md walks through its packages.
package registry

import _ "embed"

//go:embed openapi.yaml
var openAPI string

// OpenAPI returns openapi.yaml.
func OpenAPI() string { return openAPI }
