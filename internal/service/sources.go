package service

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"github.com/skillregistry/skill-registry/internal/origin"
	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/store"
	"github.com/skillregistry/skill-registry/wire"
)

// Seconds between a source's syncs.
const (
	leastInterval   = 60
	defaultInterval = 60 * 60
	mostInterval    = 7 * 24 * 60 * 60
)

// syncPatience is how long a request waits for the sync that it asked for.
const syncPatience = 20 * time.Second

// Sources lists the indexes that an account follows.
func (s Session) Sources(ctx context.Context, account string, paging Paging) (*wire.Page[wire.Source], error) {
	return listItems(ctx, s, store.Sources, account, paging, func(src wire.Source) (string, wire.Made) { return src.ID, src.Made })
}

// Source returns a source and its status.
func (s Session) Source(ctx context.Context, id string) (*wire.Source, error) {
	return readItem[wire.Source](ctx, s, store.Sources, id)
}

// CreateSource starts to follow an index. Its first sync is due at once.
func (s Session) CreateSource(ctx context.Context, ask wire.NewSource) (*wire.Source, error) {
	var err error
	if ask.Account, err = s.ActFor(wire.ScopeManage, ask.Account); err != nil {
		return nil, err
	}
	if ask.URL, err = origin.IndexURL(ask.URL); err != nil {
		return nil, policy.Invalid("/url", err.Error(), "the URL of an index", "another value") // it may hold a password
	}
	if ask.IntervalSeconds = cmp.Or(ask.IntervalSeconds, defaultInterval); ask.IntervalSeconds < leastInterval || ask.IntervalSeconds > mostInterval {
		expected := fmt.Sprintf("from %d to %d", leastInterval, mostInterval)
		return nil, policy.Invalid("/interval_seconds", "must be "+expected, expected, ask.IntervalSeconds)
	}
	// A source publishes, so making one confers that scope.
	if _, err := s.Confer([]wire.Scope{wire.ScopePublish}, time.Time{}); err != nil {
		return nil, err
	}
	source := &wire.Source{ID: newID("src"), NewSource: ask, Status: wire.SourceStatus{State: wire.SourcePending}}
	return source, s.write(ctx, func(tx *store.Tx) error {
		if err := s.roomFor(tx, store.Sources, ask.Account); err != nil {
			return err
		}
		source.Made, source.NextSyncAt = s.made(tx), tx.Now()
		tx.Audit(s.Caller, "source.create", ask.Account, source.ID, ask)
		inserted, err := tx.AddSource(*source)
		return needNew(inserted, err, "the account already follows this index")
	})
}

// DeleteSource stops following an index. What it published stays.
func (s Session) DeleteSource(ctx context.Context, id string) error {
	return s.removeItem(ctx, store.Sources, id)
}

// SyncSource syncs a source now, after any sync that is under way, as that one may have read the
// index before the change that prompted this call. It reports whether its own ended in time.
func (s Session) SyncSource(ctx context.Context, id string) (source *wire.Source, ended bool, err error) {
	if _, err := s.Source(ctx, id); err != nil {
		return nil, false, err
	}
	wait, cancel := context.WithTimeout(ctx, syncPatience)
	defer cancel()
	sync, err := s.svc.demand(wait, id)
	if err != nil {
		return nil, false, err
	}
	done := make(chan struct{})
	s.svc.work.Go(func() {
		s.svc.run("sync a source", s.svc.syncJob(sync))
		<-s.svc.demanded
		close(done)
	})
	select {
	case <-done:
		ended = true
	case <-wait.Done():
	}
	source, err = s.Source(context.WithoutCancel(ctx), id)
	return source, ended, err
}

// demand takes a place in s.demanded and a source's lease, or neither.
func (s *Service) demand(ctx context.Context, id string) (*store.Sync, error) {
	for {
		select {
		case s.demanded <- struct{}{}:
			sync, err := s.store.LeaseSource(context.WithoutCancel(ctx), id, rand.Text())
			if sync != nil {
				return sync, nil
			}
			if <-s.demanded; err != nil {
				return nil, err
			}
		default:
		}
		select {
		case <-ctx.Done():
			return nil, policy.Conflict("sync_running", "this source, another of its account or too many others are being synced, or its account is disabled: look at its status later", "")
		case <-time.After(200 * time.Millisecond):
		}
	}
}

func (s *Service) dueSource(ctx context.Context) (job, error) {
	sync, err := s.store.LeaseSource(ctx, "", rand.Text())
	if sync == nil {
		return nil, err
	}
	return s.syncJob(sync), nil
}
