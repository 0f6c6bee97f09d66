package client_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/skillregistry/skill-registry/client"
	"github.com/skillregistry/skill-registry/skill"
)

type providerScript = []http.HandlerFunc

func TestInvokeFollowsAnExecution(t *testing.T) {
	const call, status, result = "POST /call", "GET /status/e1", "GET /result/e1"
	running, done := providerSays(200, executionState("e1", skill.Running)), providerSays(200, executionState("e1", skill.Completed))
	for name, c := range map[string]struct {
		patch    string
		script   providerScript
		requests []string
		output   string
	}{
		"a result at once":            {`{}`, providerScript{providerCompletes()}, []string{call}, "42"},
		"a result in the status":      {`{}`, providerScript{providerAccepts(), running, providerCompletes()}, []string{call, status, status}, "42"},
		"a result at its own URL":     {`{}`, providerScript{providerAccepts(), done, providerCompletes()}, []string{call, status, result}, "42"},
		"a result that lags":          {`{}`, providerScript{done, running, providerCompletes()}, []string{call, result, result}, "42"},
		"a bare result":               {`{}`, providerScript{done, providerSays(200, `{"status": 1.0}`)}, []string{call, result}, `{"status":1.0}`},
		"a bare result in text":       {`{"output": {"content_type": "text/plain"}}`, providerScript{done, providerSays(200, "7")}, []string{call, result}, `"7"`},
		"no output anywhere":          {`{}`, providerScript{done}, []string{call, result}, ""},
		"null is an output":           {`{}`, providerScript{providerSays(200, executionState("e1", skill.Completed, `"output": null`))}, []string{call}, "null"},
		"only a result URL":           {`{"endpoint": {"status_url": null}}`, providerScript{providerAccepts(), providerCompletes()}, []string{call, result}, "42"},
		"a lower protocol major":      {`{"protocol": {"version": "0.9.0"}}`, providerScript{providerCompletes()}, []string{call}, "42"},
		"a redirect that keeps all":   {`{}`, providerScript{providerSays(307, "", "Location", "/v2"), providerCompletes()}, []string{call, "POST /v2"}, "42"},
		"a redirect to the outcome":   {`{}`, providerScript{providerSays(303, "", "Location", "/v2"), providerCompletes()}, []string{call, "GET /v2"}, "42"},
		"a call that is turned away":  {`{}`, providerScript{providerSays(429, ""), providerSays(503, "", "Retry-After", "0"), providerCompletes()}, []string{call, call, call}, "42"},
		"polls that fail for a while": {`{"endpoint": {"retry": {"max_attempts": 1}}}`, providerScript{providerAccepts(), providerSays(502, ""), providerSays(500, ""), providerCompletes()}, []string{call, status, status, status}, "42"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newFakeProvider(t, c.script...)
			response, err := new(client.Invoker).Invoke(t.Context(), p.descriptor(c.patch), client.Call{})
			wantOutput(t, response, err, c.output)
			p.wantRequests(t, c.requests...)
		})
	}
}

func TestInvokeNeverCallsABadDescriptor(t *testing.T) {
	p := newFakeProvider(t, providerCompletes())
	for patch, path := range map[string]string{
		`{"name": null}`: "/name",
		`{"endpoint": {"url": "file:///result.json"}}`:                      "/endpoint/url",
		`{"endpoint": {"status_url": "https://{execution_id}.example/"}}`:   "/endpoint/status_url",
		`{"endpoint": {"result_url": "{execution_id}"}}`:                    "/endpoint/result_url",
		`{"endpoint": {"content_type": "multipart/form-data"}}`:             "/endpoint/content_type",
		`{"endpoint": {"content_type": "application/json;\r\nX-Other=so"}}`: "/endpoint/content_type",
	} {
		_, err := new(client.Invoker).Invoke(t.Context(), p.descriptor(patch), client.Call{})
		wantInvalidFields(t, err, path)
	}
	for _, version := range []string{"2.0.0", "2.0", "0.9"} {
		_, err := new(client.Invoker).Invoke(t.Context(), p.descriptor(`{"protocol": {"version": "`+version+`"}, "novelty": 1}`), client.Call{})
		wantInvokeError(t, err, skill.CodeVersionIncompatible, "")
	}
	p.wantRequests(t)
}

func TestInvokeMapsFailuresAndSendsOnce(t *testing.T) {
	var bomb bytes.Buffer
	zip := gzip.NewWriter(&bomb)
	_, _ = zip.Write(make([]byte, 32<<20))
	_ = zip.Close()
	const unreachable, quota = skill.CodeEndpointUnreachable, `"error": {"code": "QUOTA", "message": "spent"}`
	for name, c := range map[string]struct {
		reply  http.HandlerFunc
		code   skill.Code
		reason string
	}{
		"400":                       {providerSays(400, "no"), skill.CodeValidation, ""},
		"401":                       {providerSays(401, "no"), skill.CodeAuthRequired, ""},
		"403":                       {providerSays(403, "no"), skill.CodePermissionDenied, ""},
		"404":                       {providerSays(404, "no"), skill.CodeSkillNotFound, ""},
		"408":                       {providerSays(408, "no"), skill.CodeInvocationTimeout, ""},
		"422":                       {providerSays(422, "no"), skill.CodeVersionIncompatible, ""},
		"500":                       {providerSays(500, "no"), unreachable, "http_500"},
		"502":                       {providerSays(502, "no", "Retry-After", "0"), unreachable, "http_502"},
		"a proxy's 503":             {providerSays(503, "upstream reset"), unreachable, "http_503"},
		"504":                       {providerSays(504, "no"), skill.CodeInvocationTimeout, ""},
		"a wait of a day":           {providerSays(429, "", "Retry-After", "86400"), unreachable, "http_429"},
		"an envelope":               {providerSays(402, "{"+quota+"}"), "QUOTA", ""},
		"a failed execution":        {providerSays(200, executionState("e1", skill.Failed, quota)), "QUOTA", ""},
		"a failure without a cause": {providerSays(200, executionState("e1", skill.Failed)), unreachable, "execution_failed"},
		"a timed-out execution":     {providerSays(200, executionState("e1", skill.TimedOut)), skill.CodeInvocationTimeout, ""},
		"a broken connection":       {providerHangsUp, unreachable, "connection_lost"},
		"a reply cut short":         {providerSays(200, "{", "Content-Length", "100"), unreachable, "connection_lost"},
		"a web page":                {providerSays(200, "<html>"), unreachable, "invalid_reply"},
		"deep nesting":              {providerSays(200, strings.Repeat("[", 100_000)), unreachable, "invalid_reply"},
		"a huge message":            {providerSays(200, executionState("e1", skill.Failed, `"error": {"code": "X", "message": "`+strings.Repeat("m", 1<<20)+`"}`)), unreachable, "invalid_reply"},
		"another skill's reply":     {providerSays(200, strings.Replace(executionState("e1", skill.Completed), "echo", "other", 1)), unreachable, "invalid_reply"},
		"an id that climbs":         {providerSays(202, executionState("..", skill.Accepted)), unreachable, "invalid_reply"},
		"a gzip bomb":               {providerSays(200, bomb.String(), "Content-Encoding", "gzip"), unreachable, "reply_too_large"},
		"a redirect without a body": {providerSays(302, "", "Location", "/login"), unreachable, "redirect"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newFakeProvider(t, c.reply)
			_, err := new(client.Invoker).Invoke(t.Context(), p.descriptor(), client.Call{})
			wantInvokeError(t, err, c.code, c.reason)
			p.wantRequests(t, "POST /call")
		})
	}
}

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

func TestInvokeDoesNotRepeatWhatRanBeforeARedirect(t *testing.T) {
	p := newFakeProvider(t, providerSays(303, "", "Location", "/outcome"), providerSays(429, ""))
	_, err := new(client.Invoker).Invoke(t.Context(), p.descriptor(), client.Call{})
	wantInvokeError(t, err, skill.CodeEndpointUnreachable, "http_429")
	p.wantRequests(t, "POST /call", "GET /outcome")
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

func TestInvokeBoundsTheTimeout(t *testing.T) {
	for _, c := range []struct {
		declared string
		given    time.Duration
		want     int
	}{{"null", 0, 300_000}, {"0", 0, 300_000}, {"-1", 0, 300_000}, {"6e4", 0, 60_000}, {"1e308", 0, 3_600_000}, {"1", 2 * time.Hour, 7_200_000}} {
		p := newFakeProvider(t, providerCompletes())
		response, err := new(client.Invoker).Invoke(t.Context(), p.descriptor(`{"endpoint": {"timeout_ms": `+c.declared+`}}`), client.Call{Timeout: c.given})
		wantOutput(t, response, err, "42")
		if body := p.seen()[0].body; !bytes.Contains(body, fmt.Appendf(nil, `"timeout_ms":%d}`, c.want)) {
			t.Errorf("timeout_ms %s sent %s, want %d", c.declared, body, c.want)
		}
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
	for reason, c := range map[string]struct {
		patch string
		then  http.HandlerFunc
	}{
		"no_status_url": {`{"endpoint": {"status_url": null, "result_url": null}}`, providerCompletes()},
		"invalid_reply": {`{}`, providerSays(200, executionState("another", skill.Completed, `"output": 1`))},
		"http_500":      {`{}`, providerSays(500, "")},
		"redirect":      {`{}`, providerSays(302, "", "Location", "/again")},
	} {
		t.Run("with the execution's id after "+reason, func(t *testing.T) {
			p := newFakeProvider(t, providerAccepts(), c.then)
			response, err := new(client.Invoker).Invoke(t.Context(), p.descriptor(c.patch), client.Call{})
			wantInvokeError(t, err, skill.CodeEndpointUnreachable, reason)
			if response.ExecutionID != "e1" || slices.ContainsFunc(p.seen()[1:], func(r providerRequest) bool { return r.uri == "/call" }) {
				t.Errorf("got %+v after %d requests", response, len(p.seen()))
			}
		})
	}
}

func TestInvokeEscapesTheExecutionID(t *testing.T) {
	const id, escaped = "../a b?c=d&e#f%", "..%2Fa%20b%3Fc%3Dd%26e%23f%25"
	p := newFakeProvider(t, providerSays(202, executionState(id, skill.Accepted)), providerSays(200, executionState(id, skill.Completed, `"output": 42`)))
	descriptor := p.descriptor(`{"endpoint": {"status_url": "BASE/é/{execution_id}?id={execution_id}"}}`)
	response, err := new(client.Invoker).Invoke(t.Context(), descriptor, client.Call{})
	wantOutput(t, response, err, "42")
	p.wantRequests(t, "POST /call", "GET /%C3%A9/"+escaped+"?id="+escaped)
}
