// Package apiclient is generated from openapi.yaml, as an admin's own client would be. Tests drive
// the registry with it, to show that the contract is enough to run one.
package apiclient

//go:generate go tool oapi-codegen -package apiclient -generate types,client -o client.gen.go ../../openapi.yaml
