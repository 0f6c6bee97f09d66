package openapi_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/skillregistry/skill-registry/internal/bridge"
	"github.com/skillregistry/skill-registry/internal/bridge/bridgetest"
	"github.com/skillregistry/skill-registry/internal/bridge/openapi"
)

const (
	v30 = "openapi: 3.0.3\ninfo: {title: Test}\n"
	v31 = "openapi: 3.1.0\ninfo: {title: Test}\n"
	v2  = "swagger: '2.0'\ninfo: {title: Test}\n"
)

// A fixture is a bridge to an upstream that remembers its requests.
type fixture struct {
	*bridgetest.Bridge
	t        *testing.T
	upstream *httptest.Server
	answer   http.HandlerFunc
	// address goes after the upstream's origin, and held are the headers that the bridge holds.
	address string
	held    http.Header

	mu       sync.Mutex
	requests []seen
}

type seen struct {
	*http.Request
	body string
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{Bridge: bridgetest.New(t), t: t, answer: func(http.ResponseWriter, *http.Request) {}}
	f.upstream = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		f.mu.Lock()
		f.requests = append(f.requests, seen{r, string(body)})
		f.mu.Unlock()
		f.answer(w, r)
	}))
	t.Cleanup(f.upstream.Close)
	return f
}

func put(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func (f *fixture) load(location string) bridge.Listing {
	f.t.Helper()
	up, err := bridge.NewUpstream(f.upstream.URL+f.address, f.held, f.Log)
	if err != nil {
		f.t.Fatal(err)
	}
	listing, err := openapi.Load(f.t.Context(), location, openapi.Options{Upstream: up, OwnKey: f.APIKey != "", Log: f.Log})
	if err != nil {
		f.t.Fatal(err)
	}
	return listing
}

func (f *fixture) serve(document string) *fixture {
	f.t.Helper()
	f.Serve(f.load(put(f.t, f.t.TempDir(), "api.yaml", document)))
	return f
}

// taken returns the requests since it was last called.
func (f *fixture) taken() []seen {
	f.mu.Lock()
	defer f.mu.Unlock()
	requests := f.requests
	f.requests = nil
	return requests
}

// sent calls a skill, and returns the one request that the upstream got.
func (f *fixture) sent(name, inputs string) seen {
	f.t.Helper()
	_, err := f.Call(name, inputs)
	requests := f.taken()
	if err != nil || len(requests) != 1 {
		f.t.Fatalf("%s %s gives %v after %d requests", name, inputs, err, len(requests))
	}
	return requests[0]
}

// at returns a part of a skill's descriptor.
func (f *fixture) at(name, pointer string) string {
	f.t.Helper()
	return bridgetest.At(f.Descriptor(name), pointer)
}

// inputs lists a skill's, with a ! after each that is required.
func (f *fixture) inputs(name string) string {
	f.t.Helper()
	var names []string
	for _, input := range parse(f.t, f.Descriptor(name)).Inputs {
		names = append(names, input.Name+map[bool]string{true: "!"}[input.Required])
	}
	return strings.Join(names, " ")
}

func want(t *testing.T, what, got, expected string) {
	t.Helper()
	if got != expected {
		t.Errorf("%s:\n got %s\nwant %s", what, got, expected)
	}
}
