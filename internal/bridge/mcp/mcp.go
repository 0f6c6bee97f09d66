// Package mcp is the source of a bridge to MCP servers, which it runs as commands or reaches by
// HTTP. It follows their lists of tools, and connects again to one that is lost.
package mcp

import (
	"context"
	"errors"
	"sync"

	"github.com/skillregistry/skill-registry/internal/bridge"
)

// A Server says how to reach one MCP server: by its Command, or else at its Upstream.
type Server struct {
	// Name is its name in a configuration file, and then part of its skills' ids.
	Name string

	Command []string
	Env     []string // all of the command's variables
	Dir     string

	Upstream bridge.Upstream
	// SSE chooses the transport that came before Streamable HTTP.
	SSE bool

	// Err says why the server's entry in a configuration file can't be used.
	Err error
}

// A Source is the tools of some servers.
type Source struct {
	links   []*link
	changed chan struct{}
	stop    context.CancelFunc
	running sync.WaitGroup
}

// Start connects to the servers, and keeps connected until Close. It fails only if none can be reached.
// Version is the program's.
func Start(ctx context.Context, servers []Server, version string, log *bridge.Log) (*Source, error) {
	// The servers outlast ctx, so that calls in progress can end.
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	s := &Source{changed: make(chan struct{}, 1), stop: stop}
	var firstAttempts []<-chan struct{}
	for _, server := range servers {
		l := newLink(server, version, log, s.changed)
		s.links, firstAttempts = append(s.links, l), append(firstAttempts, l.attempt)
		s.running.Go(func() { l.keep(life) })
	}
	var failures []error
	for i, l := range s.links {
		select {
		case <-firstAttempts[i]:
		case <-ctx.Done():
			s.Close()
			return nil, ctx.Err()
		}
		if _, err := l.tools(); err != nil {
			failures = append(failures, err)
		}
	}
	if len(failures) == len(servers) {
		s.Close()
		return nil, errors.New(log.Redact(errors.Join(failures...).Error()))
	}
	for _, err := range failures {
		log.Printf("skipped %v", err)
	}
	select { // the first listing will have whatever has changed so far
	case <-s.changed:
	default:
	}
	return s, nil
}

// List returns each server's tools as they were last seen. They stay listed while it is away.
func (s *Source) List() (listing bridge.Listing) {
	for _, l := range s.links {
		operations, err := l.tools()
		if listing.Operations = append(listing.Operations, operations...); err != nil {
			listing.Unreached = append(listing.Unreached, l.Name)
		}
	}
	return listing
}

// Changed receives when a server's tools have changed.
func (s *Source) Changed() <-chan struct{} { return s.changed }

// Close ends the sessions and the commands.
func (s *Source) Close() {
	s.stop()
	s.running.Wait()
}

// signal never blocks: one signal that is waiting stands for any number.
func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
