package service

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/skillregistry/skill-registry/internal/version"
	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/store"
	"github.com/skillregistry/skill-registry/wire"
)

// PublishOptions apply to every descriptor of one request.
type PublishOptions struct {
	Account string // the caller's, if empty
	DryRun  bool
	Strict  []wire.WarningCode
}

// An Outcome is what became of one descriptor. If Err is set, only ID and Version may be.
type Outcome struct {
	wire.Published
	Err error
}

// A publishJob is one request's descriptors on their way to a commit.
type publishJob struct {
	caller policy.Caller
	PublishOptions
	items []*publishItem // those that passed admission
	err   error          // what failed them all
	done  chan struct{}
	// compared is how many more bytes it has been compared with than it has itself.
	compared int
}

type publishItem struct {
	*policy.Candidate
	version *store.Version
	outcome *Outcome
}

// Publish publishes descriptors in order, and returns an outcome for each. Each stands or falls
// alone, and all that stand are committed together. The error is for what fails them all.
func (s Session) Publish(ctx context.Context, options PublishOptions, descriptors ...[]byte) ([]Outcome, error) {
	var err error
	if options.Account, err = s.ActFor(wire.ScopePublish, options.Account); err != nil {
		return nil, err
	}
	job := &publishJob{caller: s.Caller, PublishOptions: options, done: make(chan struct{})}
	outcomes := make([]Outcome, len(descriptors))
	if job.items, err = s.svc.verify(ctx, s.svc.admit(descriptors, outcomes), options.DryRun); err != nil || len(job.items) == 0 {
		return outcomes, err
	}
	if options.DryRun {
		err := s.svc.store.Read(ctx, func(tx *store.Tx) error {
			_, err := s.svc.decide(tx, []*publishJob{job})
			return err
		})
		if err != nil {
			return nil, err
		}
		return outcomes, job.err
	}
	return outcomes, s.svc.submit(job)
}

// admit does all that needs no stored state, before the head lock and on every core.
func (s *Service) admit(descriptors [][]byte, outcomes []Outcome) []*publishItem {
	items := make([]*publishItem, len(descriptors))
	inParallel(len(descriptors), func(i int) {
		c, err := s.admitOne(descriptors[i], max(faultsOfMany, faultsOfOne/len(descriptors)))
		outcomes[i] = Outcome{wire.Published{ID: c.ID, Version: c.Version}, err}
		if err == nil {
			items[i] = &publishItem{c, &store.Version{
				Key:     policy.Key(c.ID),
				Release: policy.Release{Version: c.Version, SortKey: version.Key(c.Version), Status: wire.Active, Access: c.Access},
				Digest:  policy.Digest(c.Body), Size: len(c.Body), Body: c.Body,
			}, &outcomes[i]}
		}
	})
	return slices.DeleteFunc(items, func(item *publishItem) bool { return item == nil })
}

// inParallel calls do for 0 to n-1, on every core. A panic reaches the caller's goroutine.
func inParallel(n int, do func(i int)) {
	if n == 1 {
		do(0)
		return
	}
	var group errgroup.Group
	workers := min(n, runtime.GOMAXPROCS(0))
	for first := range workers {
		group.Go(func() (err error) {
			defer recoverInto(&err)
			for i := first; i < n; i += workers {
				do(i)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		panic(err)
	}
}

// recoverInto keeps a fault outside a request's goroutine from ending the process.
func recoverInto(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
	}
}
