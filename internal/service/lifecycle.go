package service

import (
	"context"

	"github.com/skillregistry/skill-registry/internal/version"
	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/skill"
	"github.com/skillregistry/skill-registry/store"
	"github.com/skillregistry/skill-registry/wire"
)

// A Target is one version of a skill to change.
type Target struct {
	ID, Version string
	// Widen allows a change that makes the skill more visible.
	Widen bool
}

type versionDetails struct {
	Version string `json:"version"`
}

// SetStatus deprecates or yanks a version, or makes it active again.
func (s Session) SetStatus(ctx context.Context, target Target, change wire.StatusChange) (*wire.Version, error) {
	if err := s.Require(wire.ScopePublish); err != nil {
		return nil, err
	}
	status, err := policy.OneOf("/status", string(change.Status), []wire.Status{wire.Active, wire.Deprecated, wire.Yanked})
	if err != nil {
		return nil, err
	}
	if err := policy.CheckLabel("/reason", change.Reason, policy.MaxReasonLength); err != nil {
		return nil, err
	}
	if status == wire.Active {
		change.Reason = ""
	}
	yankedBy := ""
	if status == wire.Yanked && s.IsAdmin() {
		yankedBy = policy.ByAdmin
	}
	var described wire.Version
	err = s.changeVersion(ctx, target, func(tx *store.Tx, h *history, v *store.Version) error {
		if err := s.MaySetStatus(v.Release); err != nil {
			return err
		}
		before := *h.face
		if v.Status != status || v.Reason != change.Reason || v.YankedBy != yankedBy {
			v.Status, v.Reason, v.YankedBy, v.PriorStatus = status, change.Reason, yankedBy, ""
			h.saveStatus(tx, v)
			if err := h.reseat(tx, before, target.Widen); err != nil {
				return err
			}
		}
		described = h.describe(v)
		return nil
	})
	return &described, err
}

// saveStatus leaves the reason out of the audit record, which outlives an erasure.
func (h *history) saveStatus(tx *store.Tx, v *store.Version) {
	action := map[wire.Status]string{wire.Active: "skill.restore", wire.Deprecated: "skill.deprecate", wire.Yanked: "skill.yank"}[v.Status]
	tx.SaveStatus(v)
	tx.Audit(h.session.Caller, action, h.Skill.Account, h.Skill.ID, versionDetails{v.Version})
}

// DeleteVersion erases a version. Its number can't be used again.
func (s Session) DeleteVersion(ctx context.Context, target Target) error {
	if err := s.Require(wire.ScopeManage); err != nil {
		return err
	}
	return s.changeVersion(ctx, target, func(tx *store.Tx, h *history, v *store.Version) error {
		tx.Audit(s.Caller, "skill.delete_version", h.Skill.Account, h.Skill.ID, versionDetails{v.Version})
		return h.erase(tx, []*store.Version{v}, target.Widen)
	})
}

// DeleteSkill erases every version of a skill. The id stays with its owner.
func (s Session) DeleteSkill(ctx context.Context, id string) error {
	if err := s.Require(wire.ScopeManage); err != nil {
		return err
	}
	return s.write(ctx, func(tx *store.Tx) error {
		h, err := s.ownHistory(tx, id)
		if err != nil {
			return err
		}
		tx.Audit(s.Caller, "skill.delete", h.Skill.Account, h.Skill.ID, nil)
		return h.erase(tx, h.Versions, false)
	})
}

// Transfer gives a skill to another account, and drops the grants on it. An id whose versions
// are all deleted can be transferred too.
func (s Session) Transfer(ctx context.Context, id, account string) error {
	if err := s.Require(wire.ScopeAdmin); err != nil {
		return err
	}
	if err := policy.CheckAccountName("/account", account); err != nil {
		return err
	}
	return s.write(ctx, func(tx *store.Tx) error {
		h, err := s.history(tx, id, "")
		if err != nil {
			return err
		}
		if h.Skill == nil {
			return policy.NoSkill(id, "")
		}
		from := h.Skill.Account
		if _, err := needAccount(tx, account); err != nil || from == account {
			return err
		}
		if err := h.dropGrants(tx); err != nil {
			return err
		}
		for owner, sign := range map[string]int64{from: -1, account: 1} {
			tx.AddStoredBytes(owner, sign*totalSize(h.Versions))
			tx.Audit(s.Caller, "skill.transfer", owner, h.Skill.ID, map[string]string{"from": from, "to": account})
		}
		h.Skill.Account = account
		tx.SaveSkills(h.Skill)
		return nil
	})
}

// ownHistory reads a skill that has versions, and that the caller may change.
func (s Session) ownHistory(tx *store.Tx, id string) (*history, error) {
	h, err := s.history(tx, id, "")
	if err != nil {
		return nil, err
	}
	if h.face == nil {
		return nil, policy.NoSkill(id, "")
	}
	return h, s.MayChange(h.Skill.Account, h.sight(h.face), id, "")
}

func (s Session) changeVersion(ctx context.Context, target Target, change func(*store.Tx, *history, *store.Version) error) error {
	if len(target.Version) > version.MaxLength || !skill.IsVersion(target.Version) {
		return policy.Invalid("/version", "must be an exact version, such as 1.2.0", "a semantic version", target.Version)
	}
	return s.write(ctx, func(tx *store.Tx) error {
		h, err := s.history(tx, target.ID, "")
		if err != nil {
			return err
		}
		v := h.find(func(v *store.Version) bool { return version.Names(target.Version, v.Version) })
		if v == nil {
			return policy.NoSkill(target.ID, target.Version)
		}
		if err := s.MayChange(h.Skill.Account, h.sight(v), target.ID, target.Version); err != nil {
			return err
		}
		h.covered = true // whoever may change a version is shown the result
		return change(tx, h, v)
	})
}

func (h *history) erase(tx *store.Tx, versions []*store.Version, widen bool) error {
	before := *h.face
	tx.Erase(h.Skill.Key, versions)
	tx.AddStoredBytes(h.Skill.Account, -totalSize(versions))
	for _, v := range versions {
		v.Status = policy.Deleted
	}
	h.Skill.Versions -= len(versions)
	if err := h.reseat(tx, before, widen); err != nil || h.Skill.Versions > 0 {
		return err
	}
	return h.dropGrants(tx)
}

func (h *history) dropGrants(tx *store.Tx) error {
	dropped, err := tx.RemoveGrantsOn(h.Skill)
	h.session.auditRemoved(tx, store.Grants, dropped)
	return err
}

// reseat finds and saves the skill's face after its versions have changed. Before is a copy of the old face.
func (h *history) reseat(tx *store.Tx, before store.Version, widen bool) error {
	for _, v := range h.Versions {
		if v.Outranks(h.face.Release) {
			h.face = v
		}
	}
	if err := policy.MayWiden(h.session.svc.Edition, before.Release, h.face.Release, widen); err != nil {
		return err
	}
	h.session.svc.seat(h.Skill, &before, h.face)
	tx.SaveSkills(h.Skill)
	return nil
}

// seat gives a skill its face, and notes for the feed whether anonymous callers could tell.
// Before may be nil.
func (s *Service) seat(sk *store.Skill, before, face *store.Version) {
	discoverable := face.Live() && policy.SightOf(s.Edition, false, face.Access) != policy.Hidden
	same := before != nil && before.SortKey == face.SortKey && before.Status == face.Status && before.Reason == face.Reason
	sk.Announce = sk.Announce || discoverable != sk.Discoverable || discoverable && !same
	sk.Face, sk.Discoverable = face.SortKey, discoverable
}

func totalSize(versions []*store.Version) (size int64) {
	for _, v := range versions {
		size += int64(v.Size)
	}
	return size
}
