package service

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/skillregistry/skill-registry/internal/origin"
	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/proof"
	"github.com/skillregistry/skill-registry/store"
	"github.com/skillregistry/skill-registry/wire"
)

const (
	// keyRecheck is how often a key document is fetched again, and so how soon a revocation shows.
	keyRecheck = 5 * time.Minute
	// keyLife is how long a cached key document stands in for a site that is down.
	keyLife = 24 * time.Hour
	// keyPatience bounds a publish's wait for all its key documents. The rest are fetched later.
	keyPatience = 10 * time.Second
	maxKeyURL   = 400
)

// verify judges the items' proofs, before any transaction, and returns those that aren't refused.
// In the standard edition there are no proofs.
func (s *Service) verify(ctx context.Context, items []*publishItem, dryRun bool) ([]*publishItem, error) {
	if !s.Edition.Traits().Proofs {
		return items, nil
	}
	now := time.Now()
	byURL := map[string][]*publishItem{}
	for _, item := range items {
		item.version.Verification = judge(item.Body, store.KeyDocument{}, now)
		needsKeys := slices.ContainsFunc(item.version.Trust, func(step policy.TrustStep) bool { return step.Reason == string(proof.MissingKeyDocument) })
		if url, ok := proof.KeyDocumentURL(item.Body); ok && needsKeys && len(url) <= maxKeyURL {
			byURL[url] = append(byURL[url], item)
		}
	}
	var sites errgroup.Group
	sites.SetLimit(origin.Parallel)
	for url, signed := range byURL {
		sites.Go(func() (err error) {
			defer recoverInto(&err)
			return s.verifyAt(ctx, url, signed, now, dryRun)
		})
	}
	if err := sites.Wait(); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(items, func(item *publishItem) bool {
		reason := proof.Reason(item.version.Trust.Step(now).Reason)
		message := fmt.Sprintf("%s: %s", reason, reason.Explain())
		if reason.Fatal() {
			item.outcome.Err = policy.Invalid("/proof", message, "a proof that verifies", string(reason))
		} else if reason != "" {
			item.Warnings = append(item.Warnings, wire.Warning{Code: wire.WarnUnverified, Path: "/proof", Message: message})
		}
		return reason.Fatal()
	}), nil
}

// verifyAt judges items by the cached key document, and by a fresh one if that is old or doesn't
// verify them all: their provider may just have added a key.
func (s *Service) verifyAt(ctx context.Context, url string, items []*publishItem, now time.Time, dryRun bool) error {
	keys, err := s.cachedKeys(ctx, url)
	if err != nil {
		return err
	}
	judgeAll := func() {
		inParallel(len(items), func(i int) { items[i].version.Verification = judge(items[i].Body, keys, now) })
	}
	judgeAll()
	verified := !slices.ContainsFunc(items, func(item *publishItem) bool { return item.version.Trust.Step(now).Reason != "" })
	if verified && now.Sub(keys.CheckedAt) < keyRecheck {
		return nil
	}
	fetchCtx, cancel := context.WithDeadline(ctx, now.Add(keyPatience))
	defer cancel()
	cached, next := keys.Digest, keyRecheck
	if keys = s.fetchKeys(fetchCtx, keys); keys.Digest != cached {
		judgeAll()
		next = 0 // other versions may have been judged by the old one
	}
	if dryRun {
		return nil
	}
	return s.store.SaveKeyDocument(ctx, keys, next)
}

func (s *Service) cachedKeys(ctx context.Context, url string) (keys store.KeyDocument, err error) {
	err = s.store.Read(ctx, func(tx *store.Tx) error {
		keys, err = tx.KeyDocument(url)
		return err
	})
	return keys, err
}

// fetchKeys keeps the cached document through an outage, but not once the site says that it is gone.
func (s *Service) fetchKeys(ctx context.Context, keys store.KeyDocument) store.KeyDocument {
	keys.CheckedAt = time.Now()
	resp, err := s.Outside.Get(ctx, origin.Request{URL: keys.URL, MaxBytes: 64 << 10, SameOrigin: true})
	if err == nil {
		_, err = proof.ParseKeyDocument(resp.Body)
	}
	switch {
	case err == nil:
		keys.Body, keys.Digest, keys.FetchedAt = resp.Body, policy.Digest(resp.Body), keys.CheckedAt
	case errors.Is(err, origin.StatusError(http.StatusNotFound)), errors.Is(err, origin.StatusError(http.StatusGone)), time.Since(keys.FetchedAt) > keyLife:
		keys.Body, keys.Digest = nil, ""
	}
	return keys
}

// judge verifies a proof now, and at each later time at which the result can change.
func judge(body []byte, keys store.KeyDocument, now time.Time) store.Verification {
	var parsed *proof.KeyDocument
	if keys.Body != nil {
		parsed, _ = proof.ParseKeyDocument(keys.Body) // only those that parse are kept
	}
	v := store.Verification{KeyURL: keys.URL, KeyDigest: keys.Digest}
	for {
		result := proof.Verify(body, parsed, now)
		// A time that JSON can't hold is as good as never.
		if !result.Until.After(now) || result.Until.Year() > 9999 {
			v.Trust = append(v.Trust, policy.TrustStep{Reason: string(result.Reason)})
			return v
		}
		v.Trust, now = append(v.Trust, policy.TrustStep{Reason: string(result.Reason), Until: result.Until}), result.Until
	}
}

func (s *Service) dueKeyDocument(ctx context.Context) (job, error) {
	url, err := s.store.ClaimKeyDocument(ctx, keyRecheck)
	if url == nil {
		return nil, err
	}
	return func(ctx context.Context) error {
		keys, err := s.cachedKeys(ctx, *url)
		if err != nil {
			return err
		}
		if keys = s.fetchKeys(ctx, keys); ctx.Err() != nil {
			return ctx.Err()
		}
		err = s.store.SaveKeyDocument(ctx, keys, keyRecheck)
		for more := true; more && err == nil; {
			more, err = s.rejudge(ctx, *url)
		}
		return err
	}, nil
}

// rejudge judges some of the versions that the current key document has not, and reports whether there were any.
func (s *Service) rejudge(ctx context.Context, url string) (bool, error) {
	var (
		keys  store.KeyDocument
		stale []store.Face
	)
	err := s.store.Read(ctx, func(tx *store.Tx) (err error) {
		if keys, err = tx.KeyDocument(url); err == nil {
			stale, err = tx.Stale(keys)
		}
		return err
	})
	if err != nil || len(stale) == 0 {
		return false, err
	}
	now := time.Now()
	before := make([]string, len(stale))
	for i := range stale {
		v := &stale[i].Version
		before[i] = v.Trust.Step(now).Reason
		v.Verification, v.Body = judge(v.Body, keys, now), nil
	}
	return true, s.store.Write(ctx, func(tx *store.Tx) error {
		for i, face := range stale {
			tx.SaveProof(&face.Version, face.Digest)
			if face.Trust.Step(now).Reason != before[i] {
				tx.Audit(policy.Caller{}, "skill.trust", face.Account, face.ID, map[string]any{"version": face.Release.Version, "trust": face.Trust.At(now)})
			}
		}
		return nil
	})
}
