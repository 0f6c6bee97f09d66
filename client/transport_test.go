package client_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/skillregistry/skill-registry/client"
	"github.com/skillregistry/skill-registry/skill"
	"github.com/skillregistry/skill-registry/wire"
)

// A standIn is a server that misbehaves as proxies and networks do, and counts its requests.
type standIn struct {
	*httptest.Server
	requests atomic.Int32
}

// startStandIn passes its handler the number of each request, from 1.
func startStandIn(t *testing.T, handle func(w http.ResponseWriter, r *http.Request, n int32)) *standIn {
	s := &standIn{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handle(w, r, s.requests.Add(1)) }))
	t.Cleanup(s.Close)
	return s
}

func newClient(t *testing.T, url string, options ...client.Option) *client.Client {
	t.Helper()
	c, err := client.New(url, options...)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func refuse(w http.ResponseWriter, status int, code skill.Code) {
	w.WriteHeader(status)
	fmt.Fprintf(w, `{"error":{"code":%q,"message":"not now"}}`, string(code))
}

func asFailure(t *testing.T, err error) client.Error {
	t.Helper()
	failure, ok := errors.AsType[*client.Error](err)
	if !ok {
		t.Fatalf("got %v, want a *client.Error", err)
	}
	return *failure
}

func TestNewRefusesBadSettings(t *testing.T) {
	for _, url := range []string{"", "localhost:8080", "ftp://x.example", "http://", "http://me:hunter2@x.example", "http://x.example?a=hunter2", "http://me:hunter2@[x"} {
		if _, err := client.New(url); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("New(%q): %v, want an error that doesn't repeat it", url, err)
		}
	}
	if _, err := client.New("http://x.example", client.WithToken("two\nlines")); err == nil {
		t.Error("a token of two lines was accepted")
	}
}

func TestRequestsKeepTheBasePathAndCarryTheHeaders(t *testing.T) {
	s := startStandIn(t, func(w http.ResponseWriter, r *http.Request, _ int32) {
		got := fmt.Sprintln(r.RequestURI, r.Header.Get("Authorization"), r.Header.Get(wire.HeaderAccount), r.UserAgent())
		if want := "/my%20registry/skills/@acme/a%3Fb%252F?version=1.0.0%2Bx Bearer secret acme agent/1\n"; got != want {
			t.Errorf("got %swant %s", got, want)
		}
		w.Header().Set(wire.HeaderStatus, "active")
		w.Header().Set(wire.HeaderTrust, "unverified; reason=PROOF_EXPIRED")
	})
	c := newClient(t, s.URL+"/my%20registry/", client.WithToken("secret\r\n"), client.WithAccount("acme"), client.WithUserAgent("agent/1"))
	release, err := c.Get(t.Context(), "@acme/a?b%2F", client.GetOptions{Version: "1.0.0+x"})
	if err != nil || *release.Trust != (wire.Trust{Status: wire.Unverified, Reason: "PROOF_EXPIRED"}) {
		t.Errorf("got %+v, %v", release, err)
	}
}

func TestNamesCannotReachAnotherRoute(t *testing.T) {
	s := startStandIn(t, func(w http.ResponseWriter, _ *http.Request, _ int32) { w.WriteHeader(http.StatusNoContent) })
	c, ctx := newClient(t, s.URL), t.Context()
	for i, err := range []error{
		c.DeleteSkill(ctx, ""), c.DeleteSkill(ctx, "a/-/versions/1.0.0"), c.DeleteSkill(ctx, "../grants/x"), c.DeleteGrant(ctx, "x/y"),
		c.DeleteVersion(ctx, "a", "", client.VersionOptions{}), c.DeleteVersion(ctx, "a", "..", client.VersionOptions{}),
	} {
		if !errors.Is(err, skill.CodeValidation) {
			t.Errorf("case %d: got %v, want a VALIDATION_ERROR", i, err)
		}
	}
	if n := s.requests.Load(); n != 0 {
		t.Errorf("%d requests were sent", n)
	}
}

func TestRetriesOnlyWhereItIsSafe(t *testing.T) {
	read := func(c *client.Client) error { _, err := c.Me(t.Context()); return err }
	ready := func(c *client.Client) error { _, err := c.Ready(t.Context()); return err }
	erase := func(c *client.Client) error { return c.DeleteSkill(t.Context(), "a") }
	create := func(c *client.Client) error {
		_, err := c.CreateToken(t.Context(), "acme", wire.NewToken{})
		return err
	}
	publish := func(c *client.Client) error {
		_, err := c.Publish(t.Context(), []byte(`{"id":"a"}`), client.PublishOptions{})
		return err
	}
	for _, test := range []struct {
		name       string
		call       func(*client.Client) error
		status     int
		retryAfter string
		requests   int32
		retryable  bool
	}{
		{"a read after a 503", read, 503, "0", 2, true},
		{"a publish after a 503", publish, 503, "", 2, true},
		{"a creation after a 429", create, 429, "1", 2, true},
		{"no creation after a 503", create, 503, "0", 1, true},
		{"no deletion after a 503", erase, 503, "0", 1, true},
		{"no probe", ready, 503, "0", 1, true},
		{"nothing after a 500", read, 500, "", 1, false},
		{"no wait of an hour", read, 429, "3600", 1, true},
		{"no wait until next year", read, 429, time.Now().AddDate(1, 0, 0).UTC().Format(http.TimeFormat), 1, true},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			s := startStandIn(t, func(w http.ResponseWriter, r *http.Request, n int32) {
				if body, _ := io.ReadAll(r.Body); r.Method == http.MethodPost && len(body) == 0 {
					t.Errorf("request %d has no body", n)
				}
				if n > 1 {
					fmt.Fprint(w, "{}")
					return
				}
				w.Header().Set("Retry-After", test.retryAfter)
				refuse(w, test.status, skill.CodeRateLimited)
			})
			err := test.call(newClient(t, s.URL))
			if n := s.requests.Load(); n != test.requests || (err == nil) != (n == 2) {
				t.Fatalf("%d requests and error %v, want %d requests", n, err, test.requests)
			}
			if err != nil && asFailure(t, err).Retryable != test.retryable {
				t.Errorf("Retryable is not %v: %v", test.retryable, err)
			}
		})
	}
}

func TestRetriesEnd(t *testing.T) {
	s := startStandIn(t, func(w http.ResponseWriter, _ *http.Request, _ int32) { refuse(w, 429, skill.CodeRateLimited) })
	_, err := newClient(t, s.URL, client.WithRetries(1)).Search(t.Context(), client.Query{Text: "private words"})
	failure := asFailure(t, err)
	if n := s.requests.Load(); n != 2 || !errors.Is(err, skill.CodeRateLimited) {
		t.Errorf("%d requests and %v, want 2 and RATE_LIMITED", n, err)
	}
	if failure.Method != http.MethodGet || failure.URL != s.URL+"/skills" || failure.StatusCode != http.StatusTooManyRequests {
		t.Errorf("got %+v", failure)
	}
}

type transportFunc func(*http.Request) (*http.Response, error)

func (f transportFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestCancellingEndsTheWaitForARetry(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	transport := transportFunc(func(*http.Request) (*http.Response, error) {
		cancel()
		return &http.Response{StatusCode: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"60"}}, Body: http.NoBody}, nil
	})
	_, err := newClient(t, "http://registry.invalid", client.WithHTTPClient(&http.Client{Transport: transport})).Me(ctx)
	if !errors.Is(err, context.Canceled) || asFailure(t, err).RetryAfter != time.Minute {
		t.Errorf("got %v, want it cancelled while waiting a minute", err)
	}
}

func TestRedirects(t *testing.T) {
	var leaked atomic.Bool
	other := startStandIn(t, func(w http.ResponseWriter, r *http.Request, _ int32) {
		if r.Header.Get("Authorization") != "" || r.Method != http.MethodGet {
			leaked.Store(true)
		}
		fmt.Fprint(w, `{"account":"elsewhere"}`)
	})
	s := startStandIn(t, func(w http.ResponseWriter, r *http.Request, _ int32) {
		switch first, _, _ := strings.Cut(r.URL.Path[1:], "/"); first {
		case "away":
			http.Redirect(w, r, other.URL, http.StatusTemporaryRedirect)
		case "moved":
			http.Redirect(w, r, "/here", http.StatusMovedPermanently)
		case "loop":
			http.Redirect(w, r, "/loop", http.StatusFound)
		default:
			fmt.Fprintf(w, `{"account":%q}`, r.Header.Get("Authorization"))
		}
	})
	// A caller's own policy that allows everything must not loosen the client's.
	lax := client.WithHTTPClient(&http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return nil }})
	token, ctx := client.WithToken("secret"), t.Context()

	if me, err := newClient(t, s.URL+"/moved", token).Me(ctx); err != nil || me.Account != "Bearer secret" {
		t.Errorf("within the origin: %+v, %v", me, err)
	}
	if me, err := newClient(t, s.URL+"/away").Me(ctx); err != nil || me.Account != "elsewhere" {
		t.Errorf("an anonymous read: %+v, %v", me, err)
	}
	if _, err := newClient(t, s.URL+"/away", token, lax).Me(ctx); err == nil || !strings.Contains(err.Error(), other.URL) {
		t.Errorf("to another port with a token: %v, want an error that names it", err)
	}
	if _, err := newClient(t, s.URL+"/loop", lax).Me(ctx); err == nil {
		t.Error("a loop succeeded")
	}
	for _, path := range []string{"/moved", "/away"} {
		if _, err := newClient(t, s.URL+path).Publish(ctx, []byte("{}"), client.PublishOptions{}); err == nil || asFailure(t, err).Retryable {
			t.Errorf("a publish to %s: %v, want a lasting error", path, err)
		}
	}
	if leaked.Load() {
		t.Error("the other origin got a token or a write")
	}
}

func TestAnEndlessErrorBodyIsCut(t *testing.T) {
	s := startStandIn(t, func(w http.ResponseWriter, _ *http.Request, _ int32) {
		w.WriteHeader(http.StatusBadGateway)
		for range 256 {
			if _, err := w.Write([]byte(strings.Repeat("x", 1<<20))); err != nil {
				return
			}
		}
		t.Error("the client read 256 MiB of an error")
	})
	_, err := newClient(t, s.URL).Me(t.Context())
	if failure := asFailure(t, err); len(err.Error()) > 300 || !failure.Retryable || failure.StatusCode != http.StatusBadGateway {
		t.Errorf("got %.400v", err)
	}
}

func TestAnotherServersPageIsNoSuccess(t *testing.T) {
	s := startStandIn(t, func(w http.ResponseWriter, _ *http.Request, _ int32) { fmt.Fprint(w, "<html>Please sign in</html>") })
	c := newClient(t, s.URL)
	_, get := c.Get(t.Context(), "a", client.GetOptions{})
	_, ready := c.Ready(t.Context())
	for _, err := range []error{get, ready, c.DeleteSkill(t.Context(), "a")} {
		if err == nil || !strings.Contains(err.Error(), "not a skill registry's") {
			t.Errorf("got %v", err)
		}
	}
}

func TestALostConnectionIsRetryableAndHidesTheQuery(t *testing.T) {
	s := startStandIn(t, func(http.ResponseWriter, *http.Request, int32) { panic(http.ErrAbortHandler) })
	_, err := newClient(t, s.URL).Search(t.Context(), client.Query{Text: "confidential"})
	if failure := asFailure(t, err); !failure.Retryable || failure.StatusCode != 0 || strings.Contains(err.Error(), "confidential") {
		t.Errorf("got %+v", failure)
	}
}

func TestFollowSurvivesAnOutageAndAnExpiredCursor(t *testing.T) {
	s := startStandIn(t, func(w http.ResponseWriter, r *http.Request, n int32) {
		asked := r.URL.Query().Get("cursor") + "/" + r.URL.Query().Get("wait")
		if want := []string{"old/", "c1/30", "c1/30", "/", "/", "c2/"}[n-1]; asked != want {
			t.Errorf("request %d has cursor/wait %s, want %s", n, asked, want)
		}
		switch n {
		case 1:
			fmt.Fprint(w, `{"changes":[],"cursor":"c1"}`)
		case 2, 4:
			w.WriteHeader(http.StatusBadGateway)
		case 3:
			refuse(w, http.StatusGone, skill.CodeCursorExpired)
		case 5:
			fmt.Fprint(w, `{"changes":[{"op":"remove","id":"a"}],"cursor":"c2"}`)
		default:
			refuse(w, http.StatusUnauthorized, skill.CodeAuthRequired)
		}
	})
	var steps []string
	for update, err := range newClient(t, s.URL).Follow(t.Context(), "old") {
		if err != nil {
			steps = append(steps, fmt.Sprint(asFailure(t, err).StatusCode))
		} else {
			steps = append(steps, fmt.Sprintf("%s:%d:%v", update.Cursor, len(update.Changes), update.Reset))
		}
	}
	if got, want := strings.Join(steps, " "), "c1:0:false 502 502 c2:1:true 401"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestSyncSourceWaitsForALongSync(t *testing.T) {
	s := startStandIn(t, func(w http.ResponseWriter, _ *http.Request, n int32) {
		if n == 1 {
			w.WriteHeader(http.StatusAccepted)
		}
		if n < 3 {
			fmt.Fprint(w, `{"status":{"state":"failed","attempted_at":"2026-03-01T09:30:00Z"}}`)
		} else {
			fmt.Fprint(w, `{"status":{"state":"ok","attempted_at":"2026-03-01T10:30:00Z"}}`)
		}
	})
	if source, err := newClient(t, s.URL).SyncSource(t.Context(), "src_1"); err != nil || source.Status.State != wire.SourceOK {
		t.Errorf("got %+v, %v, want the new outcome", source, err)
	}
}
