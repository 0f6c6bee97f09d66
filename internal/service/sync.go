package service

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/skillregistry/skill-registry/internal/origin"
	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/skill"
	"github.com/skillregistry/skill-registry/store"
	"github.com/skillregistry/skill-registry/wire"
)

const (
	syncTimeout = 30 * time.Minute
	// syncChunk is how many descriptors are fetched before they are published together.
	syncChunk      = 64
	listedFailures = 100
)

// A syncer is one sync of one source. It acts as the source's account, with the scope publish
// and no other, through the same use cases as any publisher.
type syncer struct {
	Session
	*store.Sync
	tracked map[string]store.Tracked
}

func (s *Service) syncJob(sync *store.Sync) job {
	return func(life context.Context) error {
		ctx, cancel := context.WithTimeout(life, syncTimeout)
		defer cancel()
		s.work.Go(func() { s.keepLease(ctx, sync, cancel) })
		y := &syncer{Session: Session{policy.Caller{Account: sync.Account, Credential: sync.ID, Scopes: []wire.Scope{wire.ScopePublish}}, s}, Sync: sync}
		err := y.sync(ctx)
		cancel()
		after := context.WithoutCancel(life)
		if life.Err() != nil { // let another replica start over at once
			_, err := s.store.ExtendLease(after, sync, 0)
			return err
		}
		next := time.Duration(sync.IntervalSeconds) * time.Second
		if err != nil {
			sync.Status.State, sync.Status.Error = wire.SourceFailed, explain(err)
			if isFault(err) {
				s.Log.Error("background request failed", "source", sync.ID, "error", err)
				sync.Status.Error = "a fault in the registry, which its log names"
			}
			sync.Failures++
			next = min(time.Minute<<min(sync.Failures-1, 12), max(next, 6*time.Hour))
		} else {
			sync.Failures = 0
		}
		return s.store.EndSync(after, sync, next)
	}
}

// keepLease stops the sync if the lease can't be kept, before another replica can take it.
func (s *Service) keepLease(ctx context.Context, sync *store.Sync, stop func()) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(store.LeaseTime / 3):
		}
		if held, _ := s.store.ExtendLease(ctx, sync, store.LeaseTime); !held {
			stop()
		}
	}
}

func (y *syncer) sync(ctx context.Context) error {
	last := y.Status
	y.Status = wire.SourceStatus{State: wire.SourceOK, AttemptedAt: time.Now().UTC(), SucceededAt: last.SucceededAt, Skills: last.Skills}
	// An unchanged index means nothing to do only if nothing is left to retry, and no proof to renew.
	var known origin.Validators
	if last.State == wire.SourceOK && !y.svc.Edition.Traits().Proofs {
		known = decodeValidators(y.Validators)
	}
	index, validators, err := y.svc.Outside.Index(ctx, y.svc.Edition, y.URL, known)
	if err != nil {
		return siteError{err}
	}
	y.Status.SucceededAt, y.Validators = y.Status.AttemptedAt, encodeValidators(validators)
	if index == nil {
		return nil
	}
	y.Status.Skills, y.tracked = len(index.Skills), map[string]store.Tracked{}
	err = y.read(ctx, func(tx *store.Tx) error {
		tracked, err := tx.Tracked(y.ID)
		for _, t := range tracked {
			y.tracked[t.Key] = t
		}
		return err
	})
	for entries := range slices.Chunk(index.Skills, syncChunk) {
		if err == nil {
			err = y.publish(ctx, entries)
		}
	}
	if err != nil {
		return err
	}
	for _, entry := range index.Skills {
		delete(y.tracked, policy.Key(entry.ID))
	}
	for _, key := range slices.Sorted(maps.Keys(y.tracked)) {
		if t := y.tracked[key]; !t.Gone {
			t.Gone = true
			if err := y.note(key, y.move(ctx, t)); err != nil {
				return err
			}
		}
	}
	return nil
}

// publish fetches and publishes some entries. It fails only for what stops the whole sync.
func (y *syncer) publish(ctx context.Context, entries []skill.IndexEntry) error {
	responses, failures := make([]*origin.Response, len(entries)), make([]error, len(entries))
	var fetches errgroup.Group
	fetches.SetLimit(origin.Parallel)
	for i, entry := range entries {
		var known origin.Validators
		if t := y.tracked[policy.Key(entry.ID)]; !t.Gone && t.EntryHash == origin.EntryHash(entry) {
			known = decodeValidators(t.Validators)
		}
		fetches.Go(func() (err error) {
			defer recoverInto(&err)
			responses[i], failures[i] = y.svc.Outside.Descriptor(ctx, y.svc.Edition, entry, known)
			return nil
		})
	}
	if err := errors.Join(fetches.Wait(), ctx.Err()); err != nil {
		return err
	}
	var (
		bodies  [][]byte
		fetched []store.Tracked
	)
	for i, entry := range entries {
		if failures[i] != nil {
			y.fail(entry.ID, failures[i])
		} else if !responses[i].NotModified {
			bodies = append(bodies, responses[i].Body)
			fetched = append(fetched, store.Tracked{Key: entry.ID, EntryHash: origin.EntryHash(entry), Validators: encodeValidators(responses[i].Validators)})
		}
	}
	outcomes, err := y.Publish(ctx, PublishOptions{}, bodies...)
	if err != nil {
		return err
	}
	return y.settle(ctx, fetched, outcomes)
}

// settle records what became of fetched descriptors, whose Keys are still their ids.
func (y *syncer) settle(ctx context.Context, fetched []store.Tracked, outcomes []Outcome) error {
	var present []store.Tracked
	for i, outcome := range outcomes {
		t, id := fetched[i], fetched[i].Key
		t.Key = policy.Key(id)
		if outcome.Created {
			y.Status.Published++
		}
		switch {
		case outcome.Err != nil:
			y.fail(id, outcome.Err)
		case y.tracked[t.Key].Gone || outcome.Status == wire.Yanked:
			if err := y.note(id, y.move(ctx, t)); err != nil {
				return err
			}
		default:
			present = append(present, t)
		}
	}
	if len(present) == 0 {
		return nil
	}
	return y.write(ctx, func(tx *store.Tx) error {
		tx.Track(y.ID, present...)
		return nil
	})
}

// move yanks every live version of a skill that has left the index, or undoes that when it is
// back. It never undoes a yank that a person made, nor touches a skill that was transferred.
func (y *syncer) move(ctx context.Context, t store.Tracked) error {
	moved := false
	err := y.write(ctx, func(tx *store.Tx) error {
		tx.Track(y.ID, t)
		elsewhere, err := tx.ListedElsewhere(y.Sync.Source, t.Key)
		if err != nil || elsewhere && t.Gone {
			return err
		}
		h, err := y.history(tx, t.Key, "")
		if err != nil || h.face == nil || !y.Owns(h.Skill.Account) {
			return err
		}
		before := *h.face
		for _, v := range h.Versions {
			switch {
			case t.Gone && v.Live():
				v.Status, v.PriorStatus, v.YankedBy = wire.Yanked, v.Status, y.ID
			case !t.Gone && v.PriorStatus != "":
				v.Status, v.PriorStatus, v.YankedBy = v.PriorStatus, "", ""
			default:
				continue
			}
			h.saveStatus(tx, v)
			moved = true
		}
		if !moved {
			return nil
		}
		// Coming back undoes the source's own yank. Leaving never shows what was hidden.
		return h.reseat(tx, before, !t.Gone && before.PriorStatus != "")
	})
	switch {
	case err != nil || !moved:
	case t.Gone:
		y.Status.Yanked++
	default:
		y.Status.Restored++
	}
	return err
}

// note counts a refusal as one entry's failure, and returns any other error.
func (y *syncer) note(id string, err error) error {
	if !isRefusal(err) {
		return err
	}
	y.fail(id, err)
	return nil
}

func (y *syncer) fail(id string, err error) {
	y.Status.State = wire.SourcePartial
	if y.Status.Failed++; y.Status.Failed <= listedFailures {
		y.Status.Failures = append(y.Status.Failures, wire.SourceFailure{ID: storable(id), Error: explain(err)})
	}
}

func isRefusal(err error) bool {
	_, ok := errors.AsType[*skill.Error](err)
	return ok
}

// A siteError is what was wrong with the source's index.
type siteError struct{ error }

// isFault reports whether a sync failed for a reason that is the operator's to see, not the user's.
func isFault(err error) bool {
	_, fromSite := errors.AsType[siteError](err)
	return !fromSite && !isRefusal(err) && !errors.Is(err, store.ErrUnavailable) && !errors.Is(err, context.Canceled) && !errors.Is(err, context.DeadlineExceeded)
}

func explain(err error) string {
	switch {
	case errors.Is(err, store.ErrUnavailable):
		return "the registry's database was unavailable"
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		return "the sync was stopped before it ended, and the next one goes on from there"
	}
	return storable(err.Error())
}

// storable makes another site's text fit to keep: short, valid, and without secrets.
func storable(text string) string {
	const most = 600
	text = strings.ReplaceAll(policy.Redact(text), "\x00", "")
	if len(text) > most {
		text = text[:most] + "…"
	}
	return strings.ToValidUTF8(text, "")
}

func encodeValidators(v origin.Validators) json.RawMessage {
	text, _ := json.Marshal(v) // strings always encode
	return text
}

func decodeValidators(text json.RawMessage) (v origin.Validators) {
	_ = json.Unmarshal(text, &v) // without them, the request is simply not conditional
	return v
}
