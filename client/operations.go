package client

import (
	"context"
	"net/http"

	"github.com/skillregistry/skill-registry/wire"
)

// Health succeeds if the registry's process is running. It is never retried.
func (c *Client) Health(ctx context.Context) (*wire.Health, error) { return c.probe(ctx, "healthz") }

// Ready succeeds if the registry's database answers and its catalog is current. It is never retried.
func (c *Client) Ready(ctx context.Context) (*wire.Health, error) { return c.probe(ctx, "readyz") }

func (c *Client) probe(ctx context.Context, path string) (*wire.Health, error) {
	r := route(http.MethodGet, path)
	r.probe = true
	return fetchJSON[wire.Health](ctx, c, r)
}

// Metrics returns the registry's metrics in Prometheus's text format. It is for admins.
func (c *Client) Metrics(ctx context.Context) ([]byte, error) {
	return c.fetchVerbatim(ctx, route(http.MethodGet, "metrics"))
}

// Schema returns the protocol's JSON Schema, for the registry's edition.
func (c *Client) Schema(ctx context.Context) ([]byte, error) {
	return c.fetchVerbatim(ctx, route(http.MethodGet, "schema.json"))
}

// OpenAPI returns the registry's contract, in YAML.
func (c *Client) OpenAPI(ctx context.Context) ([]byte, error) {
	return c.fetchVerbatim(ctx, route(http.MethodGet, "openapi.yaml"))
}
