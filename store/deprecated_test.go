package store

import (
	"cmp"
	"fmt"
	"testing"
	"time"

	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/wire"
)

// This is how a program written against the first release would use the package.
func TestTheDeprecatedNamesStillWork(t *testing.T) {
	t.Parallel()
	s, ctx := emptySite(t), t.Context()
	check := func(what string, got any, err error, want string) {
		t.Helper()
		if err != nil || fmt.Sprint(got) != want {
			t.Errorf("%s: got %v and %v, want %s", what, got, err, want)
		}
	}
	check("migrate", nil, s.Migrate(ctx), "<nil>")
	empty, _ := s.Head(ctx)
	check("write", nil, s.Write(ctx, func(tx *Tx) error {
		_, err := tx.HasSkills()
		made := wire.Made{CreatedAt: tx.Now(), CreatedBy: "tok"}
		tx.SaveAccount(wire.Account{Name: "acme", Made: made})
		tx.AddCredential(Credential{wire.Identity{ID: "tok", NewIdentity: wire.NewIdentity{Account: "acme", Name: "ci"}, Made: made}, Hash{7}}, true)
		tx.SaveSkills(&Skill{Key: "a", ID: "A", Account: "acme", Face: "1", Versions: 1})
		tx.AddVersions([]*Version{{Key: "a", Release: policy.Release{Version: "1.0.0", SortKey: "1"}, Body: []byte("{}")}})
		tx.Audit(policy.Caller{}, "skill.publish", "acme", "A", nil)
		_, grant := tx.AddGrant(wire.Grant{ID: "grt", NewGrant: wire.NewGrant{Account: "acme", Grantee: "*"}, Made: made})
		_, domain := tx.AddDomain(wire.Domain{ID: "dom", NewDomain: wire.NewDomain{Account: "acme"}, Status: wire.DomainPending}, time.Time{})
		_, source := tx.AddSource(wire.Source{ID: "src", NewSource: wire.NewSource{Account: "acme"}})
		return cmp.Or(err, grant, domain, source)
	}), "<nil>")

	var faces []Face
	head, _ := s.Head(ctx)
	update, err := s.Since(ctx, empty, head, func(face Face) { faces = append(faces, face) })
	check("since", []any{faces[0].ID, update.Accounts[0].Name, update.Accounts[0].Credentials[0].Hash[0]}, err, "[A acme 7]")

	domain, err := s.ClaimDomain(ctx)
	check("claim a domain", domain.ID, err, "dom")
	sync, err := s.LeaseSource(ctx, "", "mine")
	check("lease a source", sync.ID, err, "src")
	taken, err := s.LeaseSource(ctx, "src", "another's")
	check("lease it again", taken, err, "<nil>")
	sync.Status.State = wire.SourceOK
	check("end the sync", nil, s.EndSync(ctx, sync, time.Hour), "<nil>")

	check("read", nil, s.Read(ctx, func(tx *Tx) error {
		tokens, err := List[wire.Token](tx, Tokens, "acme", Item{}, 10)
		check("tokens", tokens[0].Name, err, "ci")
		credential, err := Get[Credential](tx, Tokens, "", "tok")
		check("a credential", credential.Hash[0], err, "7")
		source, err := Get[wire.Source](tx, Sources, "", "src")
		check("a source", []any{source.Status.State, time.Until(source.NextSyncAt).Round(time.Hour)}, err, "[ok 1h0m0s]")
		missing, err := Get[wire.Grant](tx, Grants, "other", "grt")
		check("another's grant", missing, err, "<nil>")
		h, err := tx.History("a", "")
		check("history", []any{h.Skill.Face, h.Versions[0].Version, h.Grants[0].ID}, err, "[1 1.0.0 grt]")
		records, err := tx.AuditRecords(AuditFilter{}, AuditPosition{}, 10)
		check("audit", records[0].Action, err, "skill.publish")
		return nil
	}), "<nil>")
	check("remove", nil, s.Write(ctx, func(tx *Tx) error {
		removed, err := tx.RemoveMadeBy(Grants, "", []string{"tok"})
		check("removed", removed[0].ID, err, "grt")
		count, err := tx.Count(Grants, "acme")
		check("grants left", count, err, "0")
		return nil
	}), "<nil>")
}
