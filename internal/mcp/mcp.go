// Package mcp lets any agent search the registry as a Model Context Protocol server, at /mcp.
// Package tools defines the tools, and package local is the server that can also call skills.
package mcp

import (
	"bytes"
	"context"
	"io"
	"net/http"

	"github.com/labstack/echo/v4"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillregistry/skill-registry/internal/gate"
	"github.com/skillregistry/skill-registry/internal/mcp/tools"
	"github.com/skillregistry/skill-registry/policy"
)

// Mount adds the server to a router. It is stateless: each request passes the gate as one to the
// REST API does, and its tools run in that request's session.
func Mount(router *echo.Echo, g *gate.Gate) {
	const nextStep = "then get_skill for the inputs, endpoint and credentials of the one you choose."
	server := tools.NewServer(registry{g.Service.Discover}, nextStep).Server
	transport := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{
		Stateless: true, JSONResponse: true,
		// That guard would refuse a proxy on the same machine. No credential here is ambient, so a
		// page that rebinds a name gets only what the REST API gives any stranger.
		DisableLocalhostProtection: true,
	})
	router.POST("/mcp", func(c echo.Context) error {
		x := gate.From(c)
		body, err := x.ReadSmallBody(x.Request)
		if err != nil {
			return err
		}
		if bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")) {
			// A batch would be many searches for the price of one.
			return policy.Invalid("", "send one JSON-RPC message a request", "object", "array")
		}
		r := c.Request().Clone(context.WithValue(c.Request().Context(), exchangeKey{}, x))
		r.Body = io.NopCloser(bytes.NewReader(body))
		r.Header.Set("Accept", "application/json, text/event-stream") // the transport insists on both, and only ever sends JSON
		transport.ServeHTTP(uncached{c.Response()}, r)
		return nil
	}, gate.ByCredentials(g.Service.Auth.Begin, gate.HeaderCredentials))
}

// uncached overrides the transport's Cache-Control, which would let a shared cache keep a reply.
type uncached struct{ *echo.Response }

func (u uncached) WriteHeader(status int) {
	u.Header().Set("Cache-Control", "no-store")
	u.Response.WriteHeader(status)
}

func (u uncached) Write(body []byte) (int, error) {
	if !u.Committed {
		u.WriteHeader(http.StatusOK)
	}
	return u.Response.Write(body)
}
