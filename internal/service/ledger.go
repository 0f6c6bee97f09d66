package service

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/skillregistry/skill-registry/internal/diff"
	"github.com/skillregistry/skill-registry/internal/version"
	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/store"
	"github.com/skillregistry/skill-registry/wire"
)

// A ledger judges publishes one after another against the stored state, which it keeps up to date
// in memory. So a whole commit takes one round trip to read and one to write.
type ledger struct {
	svc      *Service
	state    *store.PublishState
	skills   map[string]*store.Skill
	versions map[string]map[string]*store.Version // by key, then sort key; only those that matter

	changed map[string]*store.Skill
	added   []*store.Version
	renewed []renewal
	grown   map[string]int64 // bytes, by account
	records []publishRecord
}

const maxComparedBytes = 4 << 20

type renewal struct {
	version      store.Version
	storedDigest string
}

type publishRecord struct {
	job    *publishJob
	item   *publishItem
	action string
}

// decide fills in every job's outcomes, and returns what to save.
func (s *Service) decide(tx *store.Tx, jobs []*publishJob) (*ledger, error) {
	var credentials, accounts, keys, sortKeys []string
	for _, job := range jobs {
		credentials, accounts = append(credentials, job.caller.Credential), append(accounts, job.Account)
		for _, item := range job.items {
			keys, sortKeys = append(keys, item.version.Key), append(sortKeys, item.version.SortKey)
		}
	}
	state, err := tx.PublishState(credentials, accounts, keys, sortKeys)
	if err != nil {
		return nil, err
	}
	l := &ledger{
		svc: s, state: state, skills: map[string]*store.Skill{}, versions: map[string]map[string]*store.Version{},
		changed: map[string]*store.Skill{}, grown: map[string]int64{},
	}
	for _, sk := range state.Skills {
		l.skills[sk.Key] = sk
	}
	for _, v := range state.Versions {
		l.note(v)
	}
	for _, job := range jobs {
		if _, exists := state.StoredBytes[job.Account]; !exists {
			job.err = policy.NotFound("account", job.Account)
		}
		// Only the registry itself publishes without a credential.
		if id := job.caller.Credential; id != "" && !slices.Contains(state.Live, id) || job.caller.Expired(time.Now()) {
			job.err = policy.BadCredential()
		}
		if job.err != nil {
			continue
		}
		for _, item := range job.items {
			item.outcome.Err = l.publish(job, item)
		}
	}
	return l, nil
}

func (l *ledger) note(v *store.Version) {
	if l.versions[v.Key] == nil {
		l.versions[v.Key] = map[string]*store.Version{}
	}
	l.versions[v.Key][v.SortKey] = v
}

func (l *ledger) publish(job *publishJob, item *publishItem) error {
	v := item.version
	sk := l.skills[v.Key]
	if sk == nil {
		sk = &store.Skill{Key: v.Key, ID: item.ID}
	}
	if err := job.caller.MayPublish(job.Account, item.ID, sk.Account, sk.ID, l.state.Reserved); err != nil {
		return err
	}
	if stored := l.versions[v.Key][v.SortKey]; stored != nil {
		return l.republish(job, item, sk, stored)
	}
	face := l.versions[v.Key][sk.Face]
	breaks, err := l.breaks(job, v)
	if err != nil {
		return err
	}
	item.Warnings = append(append(item.Warnings, l.consequences(v, face)...), breaks...)
	if err := policy.CheckStrict(item.Warnings, job.Strict); err != nil {
		return err
	}
	if err := l.grow(job, sk.Versions+1, v.Size); err != nil {
		return err
	}
	sk.Account = job.Account
	sk.Versions++
	if face == nil || v.Outranks(face.Release) {
		l.svc.seat(sk, face, v)
	}
	l.skills[v.Key], l.changed[v.Key] = sk, sk
	l.note(v)
	l.added = append(l.added, v)
	l.records = append(l.records, publishRecord{job, item, "skill.publish"})
	item.succeed(job, sk, v, true)
	return nil
}

func (l *ledger) republish(job *publishJob, item *publishItem, sk *store.Skill, stored *store.Version) error {
	if err := policy.MayRepublish(l.svc.Edition, item.Candidate, stored.Release, stored.Body); err != nil {
		return err
	}
	if err := policy.CheckStrict(item.Warnings, job.Strict); err != nil {
		return err
	}
	if v := item.version; policy.Renews(v.Body, stored.Body, v.Trust, stored.Trust, time.Now()) {
		if err := l.grow(job, sk.Versions, v.Size-stored.Size); err != nil {
			return err
		}
		digest := stored.Digest
		stored.Body, stored.Size, stored.Digest, stored.Verification = v.Body, v.Size, v.Digest, v.Verification
		l.renewed = append(l.renewed, renewal{*stored, digest})
		l.records = append(l.records, publishRecord{job, item, "skill.renew"})
	}
	item.succeed(job, sk, stored, false)
	return nil
}

func (item *publishItem) succeed(job *publishJob, sk *store.Skill, v *store.Version, created bool) {
	item.outcome.Published = wire.Published{
		ID: sk.ID, Version: v.Version, Status: v.Status, Latest: sk.Face == v.SortKey && v.Live(),
		Digest: v.Digest, Warnings: item.Warnings, DryRun: job.DryRun, Created: created,
	}
}

func (l *ledger) grow(job *publishJob, versions, bytes int) error {
	grown := l.grown[job.Account] + int64(bytes)
	if bytes > 0 {
		if err := job.caller.MayStore(versions, l.state.StoredBytes[job.Account]+grown, l.svc.Quota); err != nil {
			return err
		}
	}
	l.grown[job.Account] = grown
	return nil
}

// consequences warns of what a new version does to its skill, whose face may be nil.
func (l *ledger) consequences(v, face *store.Version) (warnings []wire.Warning) {
	switch {
	case face == nil || face.Status == policy.Deleted:
	case !v.Outranks(face.Release):
		warnings = append(warnings, wire.Warning{
			Code: wire.WarnNotLatest, Path: "/version", Message: fmt.Sprintf("%s does not become the latest version, which stays %s", v.Version, face.Version),
		})
	case policy.Widens(l.svc.Edition, face.Access, v.Access):
		warnings = append(warnings, wire.Warning{
			Code: wire.WarnMadeVisible, Path: "/access", Message: fmt.Sprintf("the skill was %s, and this version makes it %s", face.Access, v.Access),
		})
	}
	return warnings
}

// breaks compares a new version with the one that callers come to it from: the highest stable one below it.
func (l *ledger) breaks(job *publishJob, v *store.Version) (warnings []wire.Warning, err error) {
	var previous *store.Version
	for _, other := range l.versions[v.Key] {
		if other.Live() && version.Stable(other.Version) && other.SortKey < v.SortKey && (previous == nil || other.SortKey > previous.SortKey) {
			previous = other
		}
	}
	if previous == nil || version.MayBreak(previous.Version, v.Version) {
		return nil, nil
	}
	// This runs under the head lock, so a small request must not buy much of it.
	if job.compared += previous.Size - v.Size; job.compared > maxComparedBytes {
		return nil, policy.TooLarge("size of the earlier versions that one batch is compared with", "4 MiB beyond its own")
	}
	for _, change := range diff.Compare(previous.Body, v.Body).Changes {
		if change.Breaking {
			warnings = append(warnings, wire.Warning{
				Code: wire.WarnBreakingChange, Path: change.Path,
				Message: fmt.Sprintf("%s, which breaks callers of %s without a major bump", change.Message, previous.Version),
			})
		}
	}
	return warnings, nil
}

func (l *ledger) save(tx *store.Tx) {
	if len(l.added) > 0 {
		tx.SaveSkills(slices.Collect(maps.Values(l.changed))...)
		tx.AddVersions(l.added)
	}
	for _, r := range l.renewed {
		tx.SaveProof(&r.version, r.storedDigest)
	}
	for account, bytes := range l.grown {
		tx.AddStoredBytes(account, bytes)
	}
	for _, r := range l.records {
		tx.Audit(r.job.caller, r.action, r.job.Account, r.item.ID, versionDetails{r.item.Version})
	}
}
