package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"reflect"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillregistry/skill-registry/internal/bridge"
	"github.com/skillregistry/skill-registry/internal/weborigin"
)

const (
	// patience leaves a command time to download itself.
	patience = time.Minute
	// pollTools is for servers on HTTP, many of which can't tell of a change.
	pollTools    = 30 * time.Second
	firstBackoff = 100 * time.Millisecond
	lastBackoff  = 30 * time.Second
	maxTools     = 100_000

	// handshakeVersion is the last version of MCP that starts with "initialize". It is tried first,
	// as many servers exit or fall silent on any other first message.
	handshakeVersion = "2025-11-25"
)

// A link keeps a session with one server.
type link struct {
	Server
	log     *bridge.Log
	client  *sdk.Client
	http    *http.Client
	changed chan<- struct{} // tells the source
	stale   chan struct{}   // asks for the tools to be listed again
	wanted  chan struct{}   // says that a call is waiting for a session

	mu      sync.Mutex
	session *sdk.ClientSession // nil while there is none
	attempt chan struct{}      // closed when the next attempt to connect has ended
	failure error              // of the last attempt
	listed  []*sdk.Tool        // nil until the server has first been reached
	offered []bridge.Operation
}

func newLink(server Server, version string, log *bridge.Log, changed chan<- struct{}) *link {
	l := &link{
		Server: server, log: log, http: newClient(server.Upstream), changed: changed,
		stale: make(chan struct{}, 1), wanted: make(chan struct{}, 1), attempt: make(chan struct{}),
	}
	l.client = sdk.NewClient(&sdk.Implementation{Name: "skill-registry-bridge", Version: version}, &sdk.ClientOptions{
		Capabilities:           &sdk.ClientCapabilities{}, // with roots, a server would replace the folders that it was given
		ToolListChangedHandler: func(context.Context, *sdk.ToolListChangedRequest) { signal(l.stale) },
	})
	return l
}

// label names the server in messages, without its arguments or its URL's path, which may be secret.
func (l *link) label() string {
	switch {
	case l.Name != "":
		return l.Name
	case l.Command != nil:
		return filepath.Base(l.Command[0])
	}
	origin, _ := weborigin.Of(l.Upstream.URL.String())
	return origin
}

// tools returns the operations, or why the server has never been reached.
func (l *link) tools() ([]bridge.Operation, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.listed == nil {
		return nil, fmt.Errorf("the MCP server %s: %w", l.label(), l.failure)
	}
	return l.offered, nil
}

// keep connects, and connects again whenever the session is lost, until ctx ends.
func (l *link) keep(ctx context.Context) {
	if l.Err != nil {
		l.settle(nil, l.Err)
		return
	}
	var closing sync.WaitGroup
	defer closing.Wait()
	for backoff := firstBackoff; ; backoff = min(2*backoff, lastBackoff) {
		session, end, err := l.connect(ctx)
		l.settle(session, err)
		if began := time.Now(); err == nil {
			err = l.watch(ctx, session)
			l.mu.Lock()
			l.session = nil
			l.mu.Unlock()
			closing.Go(end) // it waits for the calls in progress
			if ctx.Err() == nil {
				l.log.Printf("warning: the MCP server %s was lost (%v): connecting again", l.label(), bridge.Cause(err))
			}
			if time.Since(began) > lastBackoff {
				backoff = firstBackoff
			}
		}
		// A waiting call cuts the pause short, but can't make a loop of it.
		for _, wake := range []struct {
			after time.Duration
			early <-chan struct{}
		}{{firstBackoff, nil}, {backoff - firstBackoff, l.wanted}} {
			select {
			case <-ctx.Done():
				return
			case <-wake.early:
			case <-time.After(wake.after):
			}
		}
	}
}

// settle tells those who wait how an attempt to connect has ended.
func (l *link) settle(session *sdk.ClientSession, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.session, l.failure = session, err
	close(l.attempt)
	l.attempt = make(chan struct{})
}

// forget makes calls wait for a new session, in place of one that is known to be lost.
func (l *link) forget(session *sdk.ClientSession) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.session == session {
		l.session = nil
		go session.Close() // which ends watch
	}
}

// current returns the session, after one more attempt to connect if there is none.
func (l *link) current(ctx context.Context) (*sdk.ClientSession, error) {
	l.mu.Lock()
	session, attempt := l.session, l.attempt
	l.mu.Unlock()
	if session != nil {
		return session, nil
	}
	signal(l.wanted)
	select {
	case <-attempt:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.session == nil {
		return nil, fmt.Errorf("%w: %w", bridge.ErrNotSent, cmp.Or(l.failure, sdk.ErrConnectionClosed))
	}
	return l.session, nil
}

// connect returns a session whose tools have been listed, and the function that ends it.
func (l *link) connect(ctx context.Context) (_ *sdk.ClientSession, end func(), _ error) {
	session, end, err := l.open(ctx, handshakeVersion)
	if _, refused := errors.AsType[*jsonrpc.Error](err); refused {
		if newer, endNewer, newerErr := l.open(ctx, ""); newerErr == nil {
			session, end, err = newer, endNewer, nil
		}
	}
	if err != nil {
		return nil, nil, err
	}
	if err := l.list(ctx, session); err != nil {
		end()
		return nil, nil, fmt.Errorf("its tools can't be listed: %w", bridge.Cause(err))
	}
	return session, end, nil
}

func (l *link) open(ctx context.Context, version string) (_ *sdk.ClientSession, end func(), _ error) {
	var transport sdk.Transport
	stop := func() error { return nil }
	switch {
	case l.Command != nil:
		c, err := startChild(l.Server, l.log, l.label())
		if err != nil {
			return nil, nil, err
		}
		transport, stop = c.transport(), c.stop
	case l.SSE:
		transport = &sdk.SSEClientTransport{Endpoint: l.Upstream.URL.String(), HTTPClient: l.http}
	default:
		transport = &sdk.StreamableClientTransport{Endpoint: l.Upstream.URL.String(), HTTPClient: l.http}
	}
	// Not a deadline, as a transport may keep the context for its stream.
	ctx, cancel := context.WithCancel(ctx)
	timer := time.AfterFunc(patience, cancel)
	session, err := l.client.Connect(ctx, transport, &sdk.ClientSessionOptions{ProtocolVersion: version})
	if late := !timer.Stop(); err != nil {
		cancel()
		if exit := stop(); late {
			err = fmt.Errorf("it did not answer within %s", patience)
		} else if exit != nil {
			err = fmt.Errorf("it ended with %w", exit)
		}
		return nil, nil, bridge.Cause(err)
	}
	return session, func() {
		_ = stop() // first, as that ends the calls for which Close would wait
		_ = session.Close()
		cancel()
	}, nil
}

// watch keeps the tools up to date, and returns when the session is of no more use.
func (l *link) watch(ctx context.Context, session *sdk.ClientSession) error {
	ended := make(chan error, 1)
	go func() { ended <- cmp.Or(session.Wait(), sdk.ErrConnectionClosed) }()
	for failed := false; ; {
		var poll <-chan time.Time
		if l.Command == nil || failed {
			poll = time.After(pollTools)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case err := <-ended:
			return err
		case <-l.stale:
		case <-poll:
		}
		// A command that is merely busy must not be stopped, but a session on HTTP has no other way to end.
		err := l.list(ctx, session)
		if failed = err != nil; failed && l.Command == nil {
			return err
		}
	}
}

func (l *link) list(ctx context.Context, session *sdk.ClientSession) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	tools := []*sdk.Tool{}
	for tool, err := range session.Tools(ctx, nil) {
		if err != nil {
			return err
		}
		if tools = append(tools, tool); len(tools) > maxTools {
			return fmt.Errorf("there are more than %d", maxTools)
		}
	}
	if reflect.DeepEqual(tools, l.listed) { // only this goroutine writes it
		return nil
	}
	offered := make([]bridge.Operation, len(tools))
	for i, tool := range tools {
		offered[i] = l.operation(tool, session.InitializeResult().ServerInfo)
	}
	l.mu.Lock()
	l.listed, l.offered = tools, offered
	l.mu.Unlock()
	signal(l.changed)
	return nil
}
