package mcp

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"sync/atomic"

	"github.com/skillregistry/skill-registry/internal/bridge"
	"github.com/skillregistry/skill-registry/internal/weborigin"
)

// An answer is how a call's HTTP request failed, which the SDK tells only in words.
type answer struct {
	err    error
	status int
	body   any
}

type answerKey struct{}

// watchAnswer returns a context for a call, and where its answer is if that is a failure.
func watchAnswer(ctx context.Context) (context.Context, *atomic.Pointer[answer]) {
	seen := new(atomic.Pointer[answer])
	return context.WithValue(ctx, answerKey{}, seen), seen
}

// newClient returns a client that sends the held headers.
func newClient(up bridge.Upstream) *http.Client {
	client := bridge.NewClient()
	client.Transport = transport{client.Transport, up}
	return client
}

type transport struct {
	next http.RoundTripper
	up   bridge.Upstream
}

func (t transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if !weborigin.Same(t.up.URL.String(), req.URL.String()) { // on SSE, a server names the URL for messages
		return nil, fmt.Errorf("%w: the server named a URL at another origin", bridge.ErrNotSent)
	}
	req = req.Clone(req.Context())
	maps.Copy(req.Header, t.up.Header)
	bridge.Prepare(req)
	resp, err := t.next.RoundTrip(req)
	if err == nil {
		resp.Body = mending(resp.Header.Get("Content-Type"), resp.Body)
	}
	seen, watched := req.Context().Value(answerKey{}).(*atomic.Pointer[answer])
	switch {
	case !watched || req.Method != http.MethodPost:
	case err != nil:
		seen.Store(&answer{err: err})
	case resp.StatusCode < http.StatusMultipleChoices:
		seen.Store(nil) // it may have followed a redirect
	default:
		body, _ := io.ReadAll(io.LimitReader(resp.Body, bridge.MaxBodyBytes)) // what came of it is enough for an error
		_ = resp.Body.Close()
		resp.Body = io.NopCloser(bytes.NewReader(body))
		seen.Store(&answer{status: resp.StatusCode, body: bridge.Output(resp.Header.Get("Content-Type"), body)})
	}
	return resp, err
}
