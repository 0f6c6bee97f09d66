package gate

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"

	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/store"
)

// exchange is for a stranger if who is an address, and otherwise for that account.
func exchange(g *Gate, r *http.Request, who string) (*Exchange, *httptest.ResponseRecorder) {
	w := httptest.NewRecorder()
	x := g.Exchange(w, r)
	if _, err := netip.ParseAddr(who); err == nil {
		r.RemoteAddr = who + ":1"
	} else {
		x.client, x.Session.Account = client{account: who}, who
	}
	return &x, w
}

func (x *Exchange) status(err error) int {
	if err == nil {
		return http.StatusOK
	}
	status, _ := x.Failure(err)
	return status
}

func wantIdle(t *testing.T, g *Gate) {
	t.Helper()
	for _, l := range []*lane{g.transfers, g.waits, g.memory} {
		if l.total != 0 || l.strangers != 0 || len(l.byClient) != 0 {
			t.Errorf("still held: %d %s, %d by strangers, by %v", l.total, l.name, l.strangers, l.byClient)
		}
	}
	if g.working.count.Load() != 0 || len(g.turns)+len(g.batches) != 0 {
		t.Errorf("still held: %d requests and %d turns", g.working.count.Load(), len(g.turns)+len(g.batches))
	}
}

func TestALaneBoundsEachClientAndStrangersAndAll(t *testing.T) {
	g := newGate(Options{})
	g.waits = newLane("waits", 5, 2, 3)
	var all []*Exchange
	for i, step := range []struct {
		who  string
		want int
	}{
		{"192.0.2.1", 200}, {"192.0.2.1", 200}, {"192.0.2.1", 429},
		{"192.0.2.2", 200}, {"192.0.2.3", 503},
		{"acme", 200}, {"acme", 200}, {"acme", 429}, {"other", 503},
	} {
		x, _ := exchange(g, request(t, ""), step.who)
		// With room for one request in progress, this passes only if those that wait have made way.
		if got := x.status(errors.Join(x.Admit(), x.Wait())); got != step.want {
			t.Errorf("step %d, by %s: got %d, want %d", i, step.who, got, step.want)
		}
		all = append(all, x)
	}
	for _, x := range all {
		x.End()
		x.End()
	}
	wantIdle(t, g)
}

func TestRequestsBeyondTheMostAreRefusedUntilOneEnds(t *testing.T) {
	g := newGate(Options{MaxRequests: 1})
	first, _ := exchange(g, request(t, ""), "192.0.2.1")
	second, _ := exchange(g, request(t, ""), "192.0.2.2")
	if a, b := first.status(first.Admit()), second.status(second.Admit()); a != http.StatusOK || b != http.StatusServiceUnavailable {
		t.Fatalf("got %d and %d", a, b)
	}
	first.End()
	if err := second.Admit(); err != nil {
		t.Error(err)
	}
	second.End()
	wantIdle(t, g)
}

func TestAPlaceGoesBackToTheClientThatTookIt(t *testing.T) {
	g := newGate(Options{})
	x, _ := exchange(g, upload(t, 100<<10), "192.0.2.1")
	if _, err := x.ReadBody(1<<20, policy.DescriptorTooLarge); err != nil {
		t.Fatal(err)
	}
	x.client = client{account: "acme"} // as when the body holds the credential
	x.End()
	wantIdle(t, g)
}

func TestBucketsAreBoundedAndABusyClientIsNotForgotten(t *testing.T) {
	r, busy := newRates(0.001, 1), client{account: "busy"}
	for i := range 160_000 {
		if err := r.charge(client{account: fmt.Sprint(i)}); err != nil {
			t.Fatalf("a new client: %v", err)
		}
		if i%20_000 == 0 && (r.charge(busy) == nil) != (i == 0) {
			t.Fatalf("after %d others, the busy client's bucket was wrong", i)
		}
	}
	if kept := len(r.current) + len(r.previous); kept > 100_000 {
		t.Errorf("%d buckets are kept", kept)
	}
}

func TestRefusalsCarryTheirHeadersAndNoInternals(t *testing.T) {
	limited := newRates(0.4, 1)
	for _, c := range []struct {
		err           error
		status        int
		header, value string
	}{
		{errors.Join(limited.charge(client{}), limited.charge(client{})), 429, "Retry-After", "3"},
		{fmt.Errorf("%w: internals", store.ErrUnavailable), 503, "Retry-After", "1"},
		{Unavailable("draining", "draining"), 503, "Retry-After", "1"},
		{policy.BadCredential(), 401, "WWW-Authenticate", `Bearer realm="skill-registry"`},
		{policy.DescriptorTooLarge(), 413, "Retry-After", ""},
		{errors.New("internals"), 500, "Etag", ""},
	} {
		x, w := exchange(newGate(Options{}), request(t, ""), "acme")
		w.Header().Set("Etag", `"of the reply that was not sent"`)
		status, refusal := x.Refuse(c.err)
		if status != c.status || w.Header().Get(c.header) != c.value || strings.Contains(refusal.Message+string(refusal.Details), "internals") {
			t.Errorf("%v: got %d, %v and %+v", c.err, status, w.Header(), refusal)
		}
	}
}
