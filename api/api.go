// Package api serves the registry's HTTP API, as openapi.yaml describes it. Handlers decode, call
// the service and encode. They return errors, and one place writes those.
package api

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"runtime/debug"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/labstack/echo/v4"

	"github.com/skillregistry/skill-registry/internal/gate"
	"github.com/skillregistry/skill-registry/internal/jsondoc"
	"github.com/skillregistry/skill-registry/internal/monitor"
	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/skill"
)

// A Handler is the registry's whole HTTP surface.
type Handler struct {
	// Router has the API's routes. The web pages and MCP add theirs before serving starts.
	Router *echo.Echo

	gate    *gate.Gate
	monitor *monitor.Monitor
	edition skill.Edition
	traits  skill.Traits
	schema  []byte

	serving context.Context // until Drain
	drain   func()
}

// New returns the API's handler.
func New(g *gate.Gate, m *monitor.Monitor) *Handler {
	edition := g.Service.Edition
	h := &Handler{
		Router: echo.New(), gate: g, monitor: m, edition: edition, traits: edition.Traits(), schema: edition.Schema(),
	}
	h.serving, h.drain = context.WithCancel(context.Background())
	h.Router.Pre(h.front)
	for _, r := range routes() {
		handle := h.serve(r)
		h.Router.Add(r.method, r.path, handle)
		if r.method == http.MethodGet {
			h.Router.Add(http.MethodHead, r.path, handle)
		}
	}
	return h
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) { h.Router.ServeHTTP(w, r) }

// Drain fails readiness and ends the feeds that wait, ahead of a shutdown.
func (h *Handler) Drain() { h.drain() }

var (
	anyOrigin = []string{"*"}
	noSniff   = []string{"nosniff"}
)

// front runs before routing, for every request of every surface.
func (h *Handler) front(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		start, r, w := time.Now(), c.Request(), c.Response()
		id := strconv.FormatUint(rand.Uint64(), 36) //nolint:gosec // it only finds a line in the log
		header := w.Header()
		header[gate.RequestIDHeader], header["X-Content-Type-Options"] = []string{id}, noSniff
		if h.traits.WireVersion != "" {
			header.Set("SSP-Version", h.traits.WireVersion)
		}
		if err := h.route(c, next); err != nil && !w.Committed {
			h.fail(c, err)
		}
		h.monitor.Observe(r, c.Path(), w.Status, time.Since(start), id)
		return nil
	}
}

func (h *Handler) route(c echo.Context, next echo.HandlerFunc) (err error) {
	defer func() {
		switch cause := recover(); {
		case cause == nil:
		case c.Response().Committed:
			panic(cause) // net/http cuts the connection
		default:
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	if allowOrigins(c) {
		return c.NoContent(http.StatusNoContent)
	}
	if err := normalise(c.Request().URL); err != nil {
		return err
	}
	return next(c)
}

// allowOrigins opens the registry to scripts of any origin, and reports whether the request is a
// preflight. That is safe because credentials are never allowed: no cookie goes with such a request.
func allowOrigins(c echo.Context) bool {
	r, header := c.Request(), c.Response().Header()
	if r.Header["Origin"] == nil {
		return false
	}
	header["Access-Control-Allow-Origin"] = anyOrigin
	header.Set("Access-Control-Expose-Headers", "*")
	if r.Method != http.MethodOptions {
		return false
	}
	header.Set("Access-Control-Allow-Methods", "GET, HEAD, POST, PUT, PATCH, DELETE")
	header.Set("Access-Control-Allow-Headers", "Authorization, *")
	header.Set("Access-Control-Max-Age", "86400")
	return true
}

// slashInID stands for an id's slashes while a path is routed. No path may hold it.
const slashInID = "\x00"

// normalise gives the router one spelling of every path: as net/http decoded it, once, and with a
// skill's id as one segment. An id runs to the end of the path or to "/-/", whether its slashes
// came raw or escaped.
func normalise(u *url.URL) error {
	if !isText(u.Path) {
		return policy.Invalid("", "the path must be UTF-8 without NUL", "a path of text", u.EscapedPath())
	}
	u.RawPath = "" // Echo routes by this if it is set
	if rest, isSkill := strings.CutPrefix(u.Path, "/skills/"); isSkill && !strings.HasPrefix(rest, "-/") {
		if id, _, _ := strings.Cut(rest, "/-/"); strings.Contains(id, "/") {
			u.RawPath = "/skills/" + strings.ReplaceAll(id, "/", slashInID) + rest[len(id):]
		}
	}
	return nil
}

func isText(s string) bool { return utf8.ValidString(s) && strings.IndexByte(s, 0) < 0 }

// fail writes an error in the protocol's envelope.
func (h *Handler) fail(c echo.Context, err error) {
	r := c.Request()
	x := call{Exchange: h.gate.Exchange(c.Response(), r)}
	defer x.End()
	routing, unrouted := errors.AsType[*echo.HTTPError](err)
	if unrouted {
		message := fmt.Sprintf("no route %s %s: /openapi.yaml lists them", jsondoc.Clip(r.Method), jsondoc.Clip(policy.Redact(r.URL.Path)))
		err = skill.NewError(skill.CodeNotFound, message, nil)
	}
	status, refusal := x.Refuse(err)
	if unrouted {
		status = routing.Code // 404, or 405 with Allow
	}
	if x.json(status, map[string]any{"error": refusal}) != nil {
		c.Response().WriteHeader(status)
	}
}
