package store

import (
	"encoding/hex"
	"encoding/json"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/skillregistry/skill-registry/internal/db"
	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/wire"
)

// The rows and arguments of the deprecated methods. Package db documents their fields.
//
// Deprecated: These are the server's internals. Use package client.
type (
	AuditFilter   db.AuditFilter
	AuditPosition db.AuditPosition
	FeedPosition  db.FeedPosition
	Head          db.Head
	KeyDocument   db.KeyDocument
	Verification  db.Verification

	Tracked struct {
		Key        string          `json:"key"`
		EntryHash  string          `json:"entry_hash"`
		Validators json.RawMessage `json:"validators"`
		Gone       bool            `json:"gone"`
	}
	FeedPage struct {
		Head      Head
		Continues bool
		Skills    []FeedPosition
	}
	Version struct {
		Key string
		policy.Release
		Reason      string
		PriorStatus wire.Status
		Digest      string
		Size        int
		Verification
		PublishedAt time.Time
		Body        []byte
	}
	Face struct {
		ID      string
		Account string
		Version
	}
	Skill struct {
		Key, ID, Account, Face string
		Versions               int
		Discoverable           bool
		Announce               bool `db:"-"`
	}
	History struct {
		Skill    *Skill
		Versions []*Version
		Grants   []wire.Grant
	}
	PublishState struct {
		Live        []string
		StoredBytes map[string]int64
		Reserved    map[string]string
		Skills      []*Skill
		Versions    []*Version
	}
	Hash       [32]byte
	Credential struct {
		wire.Identity
		Hash Hash `json:"hash"`
	}
	Access struct {
		Name        string       `json:"name"`
		Credentials []Credential `json:"credentials"`
		Grants      []wire.Grant `json:"grants"`
		Domains     []string     `json:"domains"`
	}
	Update struct {
		Head         Head
		FeedRevision int64
		Accounts     []Access
	}
	Item struct {
		ID        string    `json:"id"`
		Account   string    `json:"account,omitzero"`
		CreatedAt time.Time `json:"created_at"`
	}
	Sync struct {
		wire.Source
		Lease      string          `json:"lease"`
		Validators json.RawMessage `json:"validators"`
		Failures   int             `json:"failures"`
	}
	Kind struct {
		Name, Plural string
		*methods
	}
)

// LeaseTime is how long a source stays with a replica that stops renewing its lease.
//
// Deprecated: This is one of the server's internals.
const LeaseTime = 45 * time.Second

// The kinds of item.
//
// Deprecated: These are the server's internals. Use package client.
var (
	Tokens     = kindOf(db.Tokens, credentialOf)
	Identities = kindOf(db.Identities, credentialOf)
	Grants     = kindOf(db.Grants, db.Grant.Wire)
	Prefixes   = kindOf(db.Prefixes, db.Prefix.Wire)
	Domains    = kindOf(db.Domains, db.Domain.Wire)
	Sources    = kindOf(db.Sources, db.Source.Wire)
)

// methods are those of a db.Resource, without its type of row.
type methods struct {
	list   func(tx *db.Tx, account string, after db.Position, limit int) ([]any, error)
	get    func(tx *db.Tx, account, id string) (any, error)
	count  func(tx *db.Tx, account string) (int, error)
	delete func(tx *db.ChangeTx, account, id string, creators ...string) ([]db.Deleted, error)
}

func kindOf[R db.Row, W any](r *db.Resource[R], show func(R) W) Kind {
	return Kind{r.Name, r.Plural, &methods{
		count: r.Count, delete: r.Delete,
		list: func(tx *db.Tx, account string, after db.Position, limit int) ([]any, error) {
			rows, err := r.List(tx, account, after, limit)
			return each(rows, func(row R) any { return show(row) }), err
		},
		get: func(tx *db.Tx, account, id string) (any, error) {
			row, err := r.Get(tx, account, id)
			if row == nil {
				return nil, err
			}
			return show(*row), nil
		},
	}}
}

// UnmarshalText reads the form that PostgreSQL gives a bytea in JSON.
func (h *Hash) UnmarshalText(text []byte) error {
	_, err := hex.Decode(h[:], []byte(strings.TrimPrefix(string(text), `\x`)))
	return err
}

func credentialOf(row db.Credential) Credential {
	c := Credential{Identity: row.Identity()}
	copy(c.Hash[:], row.Hash)
	return c
}

func skillOf(s *db.Skill) *Skill {
	if s == nil {
		return nil
	}
	return &Skill{s.Key, s.ID, s.Account, s.Default, s.Versions, s.Discoverable, s.Announce}
}

func versionOf(v *db.Version) *Version {
	return &Version{v.Key, v.Release, v.Reason, v.PriorStatus, v.Digest, v.Size, Verification(v.Verification), v.PublishedAt, v.Body}
}

func (v *Version) row() *db.Version {
	return &db.Version{
		Key: v.Key, Release: v.Release, Reason: v.Reason, PriorStatus: v.PriorStatus, Digest: v.Digest, Body: v.Body,
		Verification: db.Verification(v.Verification),
	}
}

func faceOf(row db.SkillVersion) Face { return Face{row.ID, row.Account, *versionOf(&row.Version)} }

func ownedOf(id, account string, creation wire.Made) db.Owned {
	return db.Owned{ID: id, Account: account, CreatedAt: creation.CreatedAt, CreatedBy: creation.CreatedBy}
}

func domainRow(d wire.Domain) db.Domain {
	return db.Domain{
		Owned: ownedOf(d.ID, d.Account, d.Made), Domain: d.Domain, Token: d.Token, Status: d.Status, Error: d.Error,
		VerifiedAt: zeronull.Timestamptz(d.VerifiedAt), CheckedAt: zeronull.Timestamptz(d.CheckedAt),
	}
}

func each[A, B any](items []A, convert func(A) B) []B {
	out := make([]B, len(items))
	for i, item := range items {
		out[i] = convert(item)
	}
	return out
}

func optional[A, B any](item *A, convert func(A) B) *B {
	if item == nil {
		return nil
	}
	return new(convert(*item))
}
