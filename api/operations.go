package api

import (
	"net/http"

	registry "github.com/skillregistry/skill-registry"
	"github.com/skillregistry/skill-registry/internal/gate"
	"github.com/skillregistry/skill-registry/wire"
)

func (x *call) health() error { return x.json(http.StatusOK, wire.Health{Status: "ok"}) }

func (x *call) readiness() error {
	if x.handler.serving.Err() != nil {
		return gate.Unavailable("the registry is shutting down", "shutting_down")
	}
	return x.ok(wire.Health{Status: "ok"}, x.handler.gate.Service.Ready())
}

func (x *call) metrics() error {
	if err := x.Session.Require(wire.ScopeAdmin); err != nil {
		return err
	}
	x.Writer.Header().Set("Cache-Control", "no-store")
	x.handler.monitor.Handler().ServeHTTP(x.Writer, x.Request)
	return nil
}

func (x *call) schema() error { return x.Send(http.StatusOK, gate.JSON, x.handler.schema) }

func (x *call) openAPI() error {
	return x.Send(http.StatusOK, []string{"application/yaml"}, []byte(registry.OpenAPI()))
}
