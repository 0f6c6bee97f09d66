// Package api serves the registry's REST API, as openapi.yaml describes it. Each resource has a file
// with its routes. A handler decodes, calls one use case and encodes. The use case decides who may do
// what, and the server's middleware writes any error.
//
// The package is public only by its place in the repository: it can't be used outside the server.
package api

import (
	"context"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/skillregistry/skill-registry/internal/gate"
	"github.com/skillregistry/skill-registry/internal/monitor"
	"github.com/skillregistry/skill-registry/internal/service"
)

// A Handler is the REST API of one replica.
type Handler struct {
	// Router is the router that the API was mounted on.
	//
	// Deprecated: The server owns the router.
	Router *echo.Echo

	gate    *gate.Gate
	service *service.Service
	monitor *monitor.Monitor
	serving context.Context // until Drain
	drain   func()
}

// New returns the API.
func New(g *gate.Gate, m *monitor.Monitor) *Handler {
	h := &Handler{gate: g, service: g.Service, monitor: m}
	h.serving, h.drain = context.WithCancel(context.Background())
	return h
}

// Mount adds the API's routes to a router.
func (h *Handler) Mount(router *echo.Echo) {
	h.Router = router
	router.Pre(joinSkillID)
	r := routes{router, h.service.Edition, gate.ByCredentials(h.service.Auth.Begin, gate.HeaderCredentials)}
	for _, add := range []func(routes){
		h.discoverRoutes, h.publishRoutes, lifecycleRoutes, grantRoutes, accountRoutes, tokenRoutes, identityRoutes, prefixRoutes,
		h.domainRoutes, h.sourceRoutes, moderationRoutes, h.webhookRoutes, auditRoutes, h.oauthRoutes, h.operationRoutes,
	} {
		add(r)
	}
}

// Drain fails readiness and ends the feeds that wait, ahead of a shutdown.
func (h *Handler) Drain() { h.drain() }

// ServeHTTP passes a request to Router.
//
// Deprecated: The server owns the router.
func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) { h.Router.ServeHTTP(w, r) }
