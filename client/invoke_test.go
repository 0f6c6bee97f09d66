package client_test

import (
	"bytes"
	"context"
	"errors"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/skillregistry/skill-registry/client"
	"github.com/skillregistry/skill-registry/skill"
)

func TestInvokeDoesNotRepeatOnAReusedConnection(t *testing.T) {
	for _, method := range []string{"GET", "POST", "PUT", "DELETE"} {
		p := newFakeProvider(t, providerCompletes(), providerHangsUp, providerCompletes())
		invoker, descriptor := client.Invoker{Transport: p.Client().Transport}, p.descriptor(`{"endpoint": {"method": "`+method+`"}}`)
		response, err := invoker.Invoke(t.Context(), descriptor, client.Call{})
		wantOutput(t, response, err, "42")
		_, err = invoker.Invoke(t.Context(), descriptor, client.Call{})
		if failure := wantInvokeError(t, err, skill.CodeEndpointUnreachable, ""); !bytes.Contains(failure.Details, []byte(`"may_have_run":true`)) {
			t.Errorf("%s: the details are %s", method, failure.Details)
		}
		p.wantRequests(t, method+" /call", method+" /call")
	}
}

func TestInvokeRetriesAnUnreachableEndpoint(t *testing.T) {
	for name, c := range map[string]struct {
		retry           string
		refusals, dials int64
	}{
		"until it answers":          {`"max_attempts": 3, "backoff_ms": 1`, 2, 3},
		"as often as it says":       {`"max_attempts": 4.9, "backoff_ms": 0.5`, 99, 4},
		"at least once":             {`"max_attempts": -5, "backoff_ms": 1`, 99, 1},
		"not without end":           {`"max_attempts": 1e300, "backoff_ms": -1e300`, 99, 10},
		"not beyond the time limit": {`"max_attempts": 5, "backoff_ms": 1e300`, 99, 1},
	} {
		t.Run(name, func(t *testing.T) {
			p := newFakeProvider(t, providerCompletes())
			var dials atomic.Int64
			invoker := client.Invoker{Transport: &http.Transport{DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
				if dials.Add(1) <= c.refusals {
					return nil, errors.New("refused")
				}
				return new(net.Dialer).DialContext(ctx, network, address)
			}}}
			descriptor := p.descriptor(`{"endpoint": {"url": "BASE/call?key=hush", "timeout_ms": 29000, "retry": {` + c.retry + `}}}`)
			response, err := invoker.Invoke(t.Context(), descriptor, client.Call{})
			if dials.Load() != c.dials {
				t.Errorf("%d dials, want %d", dials.Load(), c.dials)
			}
			if c.refusals < c.dials {
				wantOutput(t, response, err, "42")
				return
			}
			failure := wantInvokeError(t, err, skill.CodeEndpointUnreachable, "no_connection")
			if text := failure.Message + string(failure.Details); strings.Contains(text, "hush") || !strings.Contains(text, `"may_have_run":false`) {
				t.Errorf("the error is %s", text)
			}
		})
	}
}

func TestInvokeEnds(t *testing.T) {
	for name, reply := range map[string]http.HandlerFunc{"a provider that stalls": providerStalls, "an execution without end": providerAccepts()} {
		t.Run(name, func(t *testing.T) {
			p := newFakeProvider(t, reply)
			_, err := new(client.Invoker).Invoke(t.Context(), p.descriptor(`{"endpoint": {"timeout_ms": 200}}`), client.Call{})
			wantInvokeError(t, err, skill.CodeInvocationTimeout, "")
			if !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("%v is no DeadlineExceeded", err)
			}
		})
	}
	t.Run("when it is cancelled", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		p := newFakeProvider(t, providerAccepts(), func(w http.ResponseWriter, r *http.Request) { cancel(); providerStalls(w, r) })
		response, err := new(client.Invoker).Invoke(ctx, p.descriptor(), client.Call{})
		if !errors.Is(err, context.Canceled) || response.ExecutionID != "e1" {
			t.Errorf("got %+v, %v", response, err)
		}
	})
}

func TestInvokeRefusesAReplyThatIsLargeApartFromItsOutput(t *testing.T) {
	failure := `"error": {"code": "X", "message": "` + strings.Repeat("m", 1<<20) + `"}`
	p := newFakeProvider(t, providerSays(200, executionState("e1", skill.Failed, failure)))
	_, err := new(client.Invoker).Invoke(t.Context(), p.descriptor(), client.Call{})
	wantInvokeError(t, err, skill.CodeEndpointUnreachable, "invalid_reply")
}
