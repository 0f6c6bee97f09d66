package lifecycle

import (
	"context"

	"github.com/skillregistry/skill-registry/internal/db"
	"github.com/skillregistry/skill-registry/internal/service/auth"
	"github.com/skillregistry/skill-registry/internal/service/history"
	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/wire"
)

// SetStatus deprecates or yanks a version, or makes it active again.
func SetStatus(ctx context.Context, s auth.Session, target Target, change wire.StatusChange) (described wire.Version, err error) {
	if err := s.Require(wire.ScopePublish); err != nil {
		return described, err
	}
	status, err := policy.OneOf("/status", string(change.Status), []wire.Status{wire.Active, wire.Deprecated, wire.Yanked})
	if err != nil {
		return described, err
	}
	if err := policy.CheckLabel("/reason", change.Reason, policy.MaxReasonLength); err != nil {
		return described, err
	}
	if status == wire.Active {
		change.Reason = ""
	}
	yankedBy := ""
	if status == wire.Yanked && s.IsAdmin() {
		yankedBy = policy.ByAdmin
	}
	err = editVersion(ctx, s, target, func(e *edit, v *db.Version) error {
		if err := s.MaySetStatus(v.Release); err != nil {
			return err
		}
		if v.Status != status || v.Reason != change.Reason || v.YankedBy != yankedBy {
			v.Status, v.Reason, v.YankedBy, v.PriorStatus = status, change.Reason, yankedBy, ""
			e.saveStatus(v)
			if err := e.saveDefault(target.Widen); err != nil {
				return err
			}
		}
		described = e.Describe(v)
		return nil
	})
	return described, err
}

// FollowIndex is for a source's session. It yanks every live version of a skill that is gone from
// the index, or undoes that when it is back, and reports whether anything changed. It never undoes
// a yank that a person made, nor touches a skill that was transferred.
func FollowIndex(tx *db.ChangeTx, s auth.Session, id string, gone bool) (changed bool, err error) {
	h, err := history.Read(tx.Tx, s, id, "")
	if err != nil || h.Default == nil || !s.Owns(h.Skill.Account) {
		return false, err
	}
	e := newEdit(tx, s, h)
	for _, v := range h.Versions {
		switch {
		case gone && v.Live():
			v.Status, v.PriorStatus, v.YankedBy = wire.Yanked, v.Status, s.Credential
		case !gone && v.PriorStatus != "":
			v.Status, v.PriorStatus, v.YankedBy = v.PriorStatus, "", ""
		default:
			continue
		}
		e.saveStatus(v)
		changed = true
	}
	if !changed {
		return false, nil
	}
	// Coming back undoes the source's own yank. Leaving never shows what was hidden.
	return true, e.saveDefault(!gone && e.before.PriorStatus != "")
}

func (e *edit) saveStatus(v *db.Version) {
	action := map[wire.Status]string{wire.Active: "skill.restore", wire.Deprecated: "skill.deprecate", wire.Yanked: "skill.yank"}[v.Status]
	e.tx.SaveStatus(v)
	history.Audit(e.tx, e.session.Caller, action, e.Skill, v.Version)
}
