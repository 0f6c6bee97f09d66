package lifecycle

import (
	"context"

	"github.com/skillregistry/skill-registry/internal/db"
	"github.com/skillregistry/skill-registry/internal/service/auth"
	"github.com/skillregistry/skill-registry/internal/service/history"
	"github.com/skillregistry/skill-registry/internal/service/owned"
	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/wire"
)

// Transfer gives a skill to another account, and drops the grants on it. An id whose versions
// are all deleted can be transferred too.
func Transfer(ctx context.Context, s auth.Session, id, account string) error {
	if err := s.Require(wire.ScopeAdmin); err != nil {
		return err
	}
	if err := policy.CheckAccountName("/account", account); err != nil {
		return err
	}
	return s.Change(ctx, func(tx *db.ChangeTx) error {
		h, err := history.Read(tx.Tx, s, id, "")
		if err != nil {
			return err
		}
		if h.Skill == nil {
			return policy.NoSkill(id, "")
		}
		from := h.Skill.Account
		if _, err := owned.NeedAccount(tx.Tx, account); err != nil || from == account {
			return err
		}
		if err := dropGrants(tx, s, h.Skill); err != nil {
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
