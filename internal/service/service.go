// Package service holds the registry's use cases, each written once for REST, the web pages, MCP
// and sources. Those that act for a caller are methods of [Session].
//
// A refusal is a *skill.Error, and an outage is store.ErrUnavailable. Anything else is a fault.
package service

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"runtime"
	"strings"
	"sync"

	"github.com/skillregistry/skill-registry/internal/catalog"
	"github.com/skillregistry/skill-registry/internal/oidc"
	"github.com/skillregistry/skill-registry/internal/origin"
	"github.com/skillregistry/skill-registry/skill"
	"github.com/skillregistry/skill-registry/store"
)

// Options are a Service's settings.
type Options struct {
	Edition skill.Edition
	// Quota is the most bytes that an account may store. 0 is no limit.
	Quota int64
	// Issuers verifies JWTs. Nil trusts no issuer.
	Issuers *oidc.Issuers
	// Outside reaches providers' sites.
	Outside *origin.Client
	Log     *slog.Logger
}

// A Service is one replica of a registry.
type Service struct {
	Options
	store   *store.Store
	catalog *catalog.Catalog

	publishes chan *publishJob
	// heavy has a place a core for admitting a large descriptor, which can take tens of megabytes.
	heavy chan struct{}
	// demanded has a place for each sync that a request has asked for.
	demanded chan struct{}
	// life ends at Close, and work is what runs until then.
	life context.Context
	end  func()
	work sync.WaitGroup
}

// Open loads the catalog of a migrated store. It refuses one that was started as another edition.
func Open(ctx context.Context, db *store.Store, options Options) (*Service, error) {
	err := db.Write(ctx, func(tx *store.Tx) error {
		stored, err := tx.Setting("edition", string(options.Edition))
		if err == nil && stored != string(options.Edition) {
			return fmt.Errorf("this registry holds the %s edition, and can't serve the %s one: start it with --edition %[1]s, or use another database", stored, options.Edition)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	s := &Service{
		Options: options, store: db, publishes: make(chan *publishJob),
		heavy: make(chan struct{}, runtime.GOMAXPROCS(0)), demanded: make(chan struct{}, jobWorkers),
	}
	if s.catalog, err = catalog.Open(ctx, db, options.Edition, options.Log); err != nil {
		return nil, err
	}
	s.life, s.end = context.WithCancel(context.WithoutCancel(ctx))
	s.work.Go(func() { commitInGroups(s.life, s.publishes, s.commit) })
	s.startBackground()
	return s, nil
}

// Close stops the background work. Call it when no request is left.
func (s *Service) Close() {
	s.end()
	s.work.Wait()
	s.catalog.Close()
}

// Ready fails unless the database answers and the catalog is current.
func (s *Service) Ready() error { return s.catalog.Confirm() }

// Stats describes the catalog.
func (s *Service) Stats() catalog.Stats { return s.catalog.Stats() }

// newID makes an id such as tok_4hq7w2m5kx3d6rza. It is random, so it tells nothing of other rows.
func newID(kind string) string { return kind + "_" + strings.ToLower(rand.Text()[:16]) }
