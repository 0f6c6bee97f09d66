package service

import (
	"context"
	"errors"
	"time"

	"github.com/skillregistry/skill-registry/store"
)

const (
	// idlePause is how often an idle replica looks for work that is due.
	idlePause = time.Second
	// jobWorkers is how many jobs of each kind one replica does at once. A site that stalls holds one.
	jobWorkers = 4
	// logRetention is how long the change log, and so a feed's cursor, is kept.
	logRetention = 30 * 24 * time.Hour
)

// A job is scheduled work that one replica has claimed in the database.
type job func(context.Context) error

func (s *Service) startBackground() {
	s.work.Go(func() { s.schedule("sync a source", s.dueSource) })
	s.work.Go(func() { s.schedule("check a domain", s.dueDomain) })
	if s.Edition.Traits().Proofs {
		s.work.Go(func() { s.schedule("check a key document", s.dueKeyDocument) })
	}
	s.work.Go(func() {
		for s.pause(10 * time.Minute) {
			s.run("tidy up", func(ctx context.Context) error {
				return errors.Join(s.store.PruneChanges(ctx, logRetention), s.store.TidyKeyDocuments(ctx))
			})
		}
	})
}

// schedule claims and runs jobs until Close. Claim returns nil if none is due.
func (s *Service) schedule(name string, claim func(context.Context) (job, error)) {
	workers := make(chan struct{}, jobWorkers)
	for s.pause(idlePause) {
		for len(workers) < cap(workers) {
			var next job
			s.run(name, func(ctx context.Context) (err error) {
				next, err = claim(ctx)
				return err
			})
			if next == nil {
				break
			}
			workers <- struct{}{}
			s.work.Go(func() {
				s.run(name, next)
				<-workers
			})
		}
	}
}

// run logs a job's fault. An outage is logged where it is first seen, and the job is due again later.
func (s *Service) run(name string, do job) {
	err := func() (err error) {
		defer recoverInto(&err)
		return do(s.life)
	}()
	if err != nil && s.life.Err() == nil && !errors.Is(err, store.ErrUnavailable) {
		s.Log.Error("background request failed", "job", name, "error", err)
	}
}

// pause reports false once the service is closed.
func (s *Service) pause(d time.Duration) bool {
	select {
	case <-s.life.Done():
		return false
	case <-time.After(d):
		return true
	}
}
