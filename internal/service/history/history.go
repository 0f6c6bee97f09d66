// Package history reads a skill's versions from the database, as one caller may see them.
package history

import (
	"slices"
	"time"

	"github.com/skillregistry/skill-registry/internal/db"
	"github.com/skillregistry/skill-registry/internal/service/auth"
	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/skill"
	"github.com/skillregistry/skill-registry/wire"
)

// A History is a skill as one caller may see it, judged by the grants that were read with it.
type History struct {
	*db.History
	// Default is the version that gives the skill its access. It is nil if the skill has no version.
	Default *db.Version
	// Authorised says that the caller sees every version, whatever its access.
	Authorised bool

	edition skill.Edition
}

// Read reads a skill, which may not exist. If only is not empty, it reads just the version with
// that sort key and the default one.
func Read(tx *db.Tx, s auth.Session, id, only string) (*History, error) {
	h := &History{History: &db.History{}, edition: s.Edition()}
	if !policy.IsID(id) {
		return h, nil
	}
	var err error
	if h.History, err = tx.History(policy.Key(id), only); err != nil || h.Skill == nil {
		return h, err
	}
	grants := make([]wire.Grant, len(h.Grants))
	for i, grant := range h.Grants {
		grants[i] = grant.Wire()
	}
	h.Authorised = s.Reach(grants).Covers(h.Skill.Account, h.Skill.Key)
	h.Default = h.Find(func(v *db.Version) bool { return v.SortKey == h.Skill.Default })
	return h, nil
}

// ReadOwn reads a skill that has versions, and that the caller may change.
func ReadOwn(tx *db.Tx, s auth.Session, id string) (*History, error) {
	h, err := Read(tx, s, id, "")
	if err != nil {
		return nil, err
	}
	if h.Default == nil {
		return nil, policy.NoSkill(id, "")
	}
	return h, s.MayChange(h.Skill.Account, h.Sight(h.Default), id, "")
}

// Find returns the highest version that matches, or nil.
func (h *History) Find(match func(*db.Version) bool) *db.Version {
	if i := slices.IndexFunc(h.Versions, match); i >= 0 {
		return h.Versions[i]
	}
	return nil
}

// Sight is how much of a version the caller gets. It is Hidden for nil, so that what is missing and
// what is hidden take one path.
func (h *History) Sight(v *db.Version) policy.Sight {
	if v == nil || h.Default == nil {
		return policy.Hidden
	}
	return policy.SightOf(h.edition, h.Authorised, h.Default.Access, v.Access)
}

// Describe returns a version as the caller is shown it.
func (h *History) Describe(v *db.Version) wire.Version {
	out := wire.Version{
		Version: v.Version, Status: v.Status, Reason: v.Reason, Latest: v == h.Default && v.Live(),
		Access: v.Access, PublishedAt: v.PublishedAt,
	}
	if h.Sight(v) == policy.Readable {
		out.Digest, out.Trust = v.Digest, v.Trust.At(time.Now())
	}
	return out
}

// SetDefault gives a skill its default version, and notes for the feed whether anonymous callers
// could tell. Before is the default version as it was, or nil.
func SetDefault(edition skill.Edition, sk *db.Skill, before, v *db.Version) {
	discoverable := v.Live() && policy.SightOf(edition, false, v.Access) != policy.Hidden
	same := before != nil && before.SortKey == v.SortKey && before.Status == v.Status && before.Reason == v.Reason
	sk.Announce = sk.Announce || discoverable != sk.Discoverable || discoverable && !same
	sk.Default, sk.Discoverable = v.SortKey, discoverable
}

// Audit records a change to one version. It names only the version, as the record outlives an erasure.
func Audit(tx *db.ChangeTx, by policy.Caller, action string, sk *db.Skill, version string) {
	tx.Audit(by, action, sk.Account, sk.ID, map[string]string{"version": version})
}
