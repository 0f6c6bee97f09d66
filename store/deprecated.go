package store

// This file and deprecated_types.go keep the released names working, on top of package db. Add nothing to them.

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"time"

	"github.com/jackc/pgx/v5/pgtype/zeronull"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/skillregistry/skill-registry/internal/db"
	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/wire"
)

// A Tx is a transaction.
//
// Deprecated: It applies none of the registry's rules. Use package client.
type Tx struct {
	unchanged
	tx *db.ChangeTx
}

// unchanged are the released methods that package db has as they were.
type unchanged interface {
	Now() time.Time
	Setting(name, initial string) (string, error)
	Live(credential string) (bool, error)
	Lineage(id, account string) ([]string, error)
	Audit(by policy.Caller, action, account, target string, details any)
	Reserved(keys ...string) (map[string]string, error)
	ForeignIDs(prefix, account string) ([]string, error)
	HasSkills() (bool, error)
	AddStoredBytes(account string, delta int64)
}

// Write runs fn once, under the head lock, and commits unless it fails.
//
// Deprecated: It applies none of the registry's rules. Use package client.
func (s *Store) Write(ctx context.Context, fn func(*Tx) error) error {
	return s.db.Change(ctx, func(tx *db.ChangeTx) error { return fn(&Tx{tx, tx}) })
}

// Read runs fn once, on one snapshot of the database.
//
// Deprecated: It applies none of the registry's rules. Use package client.
func (s *Store) Read(ctx context.Context, fn func(*Tx) error) error {
	return s.db.Read(ctx, func(plain *db.Tx) error {
		tx := &db.ChangeTx{Tx: plain} // PostgreSQL refuses its writes
		return fn(&Tx{tx, tx})
	})
}

// Deprecated: This is one of the server's internals.
func (s *Store) PoolStats() *pgxpool.Stat { return s.db.PoolStats() }

// Deprecated: This is one of the server's internals.
func (s *Store) Head(ctx context.Context) (Head, error) {
	head, err := s.db.Head(ctx)
	return Head(head), err
}

// Deprecated: The server does this by itself.
func (s *Store) PruneChanges(ctx context.Context, keep time.Duration) error {
	return s.db.PruneChanges(ctx, keep)
}

// Deprecated: The server does this by itself.
func (s *Store) TidyKeyDocuments(ctx context.Context) error { return s.db.TidyKeyDocuments(ctx) }

// Deprecated: The server does this by itself.
func (s *Store) SaveKeyDocument(ctx context.Context, d KeyDocument, nextCheckIn time.Duration) error {
	return s.db.SaveKeyDocument(ctx, db.KeyDocument(d), nextCheckIn)
}

// Deprecated: Follow the change feed with package client.
func (s *Store) Load(ctx context.Context, visit func(Face)) (*Update, error) {
	return updateOf(s.db.Load(ctx, func(row db.SkillVersion) { visit(faceOf(row)) }))
}

// Deprecated: Follow the change feed with package client.
func (s *Store) Since(ctx context.Context, from, seen Head, visit func(Face)) (*Update, error) {
	return updateOf(s.db.Since(ctx, db.Head(from), db.Head(seen), true, func(row db.SkillVersion) { visit(faceOf(row)) }))
}

func updateOf(u *db.Update, err error) (*Update, error) {
	return optional(u, func(u db.Update) Update {
		out := Update{Head: Head(u.Head), FeedRevision: u.FeedRevision}
		for name, a := range u.Accounts {
			out.Accounts = append(out.Accounts, Access{name, each(a.Credentials, credentialOf), each(a.Grants, db.Grant.Wire), a.Domains})
		}
		return out
	}), err
}

// Deprecated: The server does this by itself.
func (s *Store) ClaimKeyDocument(ctx context.Context, interval time.Duration) (*string, error) {
	job, err := s.db.ClaimJob(ctx, db.CheckKeyDocumentJob, "", rand.Text(), LeaseTime)
	if job == nil {
		return nil, err
	}
	return &job.Key, s.db.FinishJob(ctx, *job, max(interval, time.Microsecond), nil)
}

// Deprecated: The server does this by itself.
func (s *Store) ClaimDomain(ctx context.Context) (*wire.Domain, error) {
	d, _, err := claim(ctx, s, db.Domains, db.CheckDomainJob, "", rand.Text(), 5*time.Minute)
	return optional(d, db.Domain.Wire), err
}

// Deprecated: The server does this by itself.
func (s *Store) LeaseSource(ctx context.Context, id, lease string) (*Sync, error) {
	source, job, err := claim(ctx, s, db.Sources, db.SyncSourceJob, id, lease, LeaseTime)
	return optional(source, func(row db.Source) Sync { return Sync{row.Wire(), lease, row.Validators, job.Failures} }), err
}

func claim[R db.Row](
	ctx context.Context, s *Store, resource *db.Resource[R], kind, id, lease string, leaseTime time.Duration,
) (row *R, job *db.Job, err error) {
	if job, err = s.db.ClaimJob(ctx, kind, id, lease, leaseTime); job != nil {
		err = s.db.Read(ctx, func(tx *db.Tx) error {
			row, err = resource.Get(tx, "", job.Key)
			return err
		})
	}
	return row, job, err
}

func (s *Sync) job() db.Job {
	return db.Job{Kind: db.SyncSourceJob, Key: s.ID, Lease: s.Lease, Failures: s.Failures}
}

// Deprecated: The server does this by itself.
func (s *Store) ExtendLease(ctx context.Context, sync *Sync, by time.Duration) (bool, error) {
	return s.db.ExtendLease(ctx, sync.job(), by)
}

// Deprecated: The server does this by itself.
func (s *Store) EndSync(ctx context.Context, sync *Sync, nextIn time.Duration) error {
	save := func(tx *db.Tx) { tx.SaveSync(sync.ID, sync.Status, sync.Validators) }
	return s.db.FinishJob(ctx, sync.job(), max(nextIn, time.Microsecond), save)
}

// Deprecated: Use package client.
func List[T any](tx *Tx, kind Kind, account string, after Item, limit int) ([]T, error) {
	rows, err := kind.list(tx.tx.Tx, account, db.Position{ID: after.ID, CreatedAt: after.CreatedAt}, limit)
	return each(rows, func(row any) (item T) {
		err = errors.Join(err, convert(row, &item))
		return item
	}), err
}

// Deprecated: Use package client.
func Get[T any](tx *Tx, kind Kind, account, id string) (*T, error) {
	row, err := kind.get(tx.tx.Tx, account, id)
	if row == nil {
		return nil, err
	}
	item := new(T)
	return item, convert(row, item)
}

// convert fills any type whose JSON names match.
func convert[T any](from any, to *T) error {
	if same, ok := from.(T); ok {
		*to = same
		return nil
	}
	text, _ := json.Marshal(from) // rows are plain data
	return json.Unmarshal(text, to)
}

func (tx *Tx) Count(kind Kind, account string) (int, error) { return kind.count(tx.tx.Tx, account) }

func (tx *Tx) Remove(kind Kind, account, id string) ([]Item, error) {
	return itemsOf(kind.delete(tx.tx, account, id))
}

func (tx *Tx) RemoveMadeBy(kind Kind, account string, credentials []string) ([]Item, error) {
	return itemsOf(kind.delete(tx.tx, account, "", credentials...))
}

func (tx *Tx) RemoveGrantsOn(s *Skill) ([]Item, error) {
	return itemsOf(tx.tx.DeleteGrantsOn(s.Account, s.ID))
}

func itemsOf(deleted []db.Deleted, err error) ([]Item, error) {
	return each(deleted, func(d db.Deleted) Item { return Item{ID: d.ID, Account: d.Account} }), err
}

func (tx *Tx) Account(name string) (*wire.Account, error) {
	row, err := tx.tx.Account(name)
	return optional(row, db.Account.Wire), err
}

func (tx *Tx) Accounts(only, after string, limit int) ([]wire.Account, error) {
	rows, err := tx.tx.Accounts(only, after, limit)
	return each(rows, db.Account.Wire), err
}

func (tx *Tx) SaveAccount(a wire.Account) {
	tx.tx.SaveAccount(db.Account{Name: a.Name, Disabled: a.Disabled, CreatedAt: a.CreatedAt, CreatedBy: a.CreatedBy})
}

func (tx *Tx) AddCredential(c Credential, bootstrap bool) {
	row := db.Credential{
		Owned: ownedOf(c.ID, c.Account, c.Made), Name: c.Name, Scopes: append([]wire.Scope{}, c.Scopes...),
		ExpiresAt: zeronull.Timestamptz(c.ExpiresAt), Issuer: zeronull.Text(c.Issuer), Claims: c.Claims, Bootstrap: bootstrap,
	}
	if c.Issuer == "" {
		row.Hash = c.Hash[:]
	}
	tx.tx.AddCredential(row)
}

func (tx *Tx) Bootstrap() (*Credential, error) {
	row, err := tx.tx.BootstrapToken()
	return optional(row, credentialOf), err
}

func (tx *Tx) Retire(c *Credential)              { tx.tx.RetireToken(c.Account, c.ID) }
func (tx *Tx) HashInUse(hash Hash) (bool, error) { return tx.tx.HashInUse(hash[:]) }

func (tx *Tx) AuditRecords(f AuditFilter, from AuditPosition, limit int) ([]wire.AuditRecord, error) {
	rows, err := tx.tx.AuditRecords(db.AuditFilter(f), db.AuditPosition(from), limit)
	return each(rows, db.AuditRecord.Wire), err
}

func (tx *Tx) AddGrant(g wire.Grant) (bool, error) {
	return tx.tx.AddGrant(db.Grant{Owned: ownedOf(g.ID, g.Account, g.Made), Grantee: g.Grantee, Skill: g.Skill})
}

func (tx *Tx) AddPrefix(p wire.Prefix, domainID string) (bool, error) {
	owned := ownedOf(p.ID, p.Account, p.Made)
	return tx.tx.AddPrefix(db.Prefix{Owned: owned, Prefix: p.Prefix, Kind: p.Kind, DomainID: zeronull.Text(domainID)})
}

func (tx *Tx) AddDomain(d wire.Domain, nextCheck time.Time) (bool, error) {
	return tx.tx.AddDomain(domainRow(d), nextCheck)
}

func (tx *Tx) SaveDomainCheck(d wire.Domain, _ bool, nextCheck time.Time) {
	tx.tx.SaveDomainStatus(domainRow(d))
	tx.tx.SaveDomainCheck(domainRow(d), nextCheck)
}

func (tx *Tx) AddSource(s wire.Source) (bool, error) {
	return tx.tx.AddSource(db.Source{
		Owned: ownedOf(s.ID, s.Account, s.Made), URL: s.URL, IntervalSeconds: s.IntervalSeconds, Status: s.Status, NextSyncAt: s.NextSyncAt,
	})
}

func (tx *Tx) ListedElsewhere(source wire.Source, key string) (bool, error) {
	return tx.tx.ListedElsewhere(source.Account, source.ID, key)
}

func (tx *Tx) Stale(d KeyDocument) ([]Face, error) {
	rows, err := tx.tx.StaleVersions(db.KeyDocument(d))
	return each(rows, faceOf), err
}

func (tx *Tx) History(key, only string) (*History, error) {
	h, err := tx.tx.History(key, db.Only(only))
	return optional(h, func(h db.History) History {
		return History{skillOf(h.Skill), each(h.Versions, versionOf), each(h.Grants, db.Grant.Wire)}
	}), err
}

func (tx *Tx) SaveSkills(skills ...*Skill) {
	tx.tx.SaveSkills(each(skills, func(s *Skill) *db.Skill {
		return &db.Skill{
			Key: s.Key, ID: s.ID, Account: s.Account, Default: s.Face,
			Versions: s.Versions, Discoverable: s.Discoverable, Announce: s.Announce,
		}
	})...)
}

func (tx *Tx) PublishState(credentials, accounts, keys, sortKeys []string) (*PublishState, error) {
	s, err := tx.tx.PublishState(credentials, accounts, keys, sortKeys)
	storedBytes := map[string]int64{}
	for name, account := range s.Accounts {
		storedBytes[name] = account.StoredBytes
	}
	return &PublishState{s.Live, storedBytes, s.Reserved, each(s.Skills, skillOf), each(s.Versions, versionOf)}, err
}

func (tx *Tx) AddVersions(versions []*Version) {
	rows := each(versions, (*Version).row)
	for _, row := range rows {
		row.Status = wire.Active
	}
	tx.tx.AddVersions(rows)
}

func (tx *Tx) SaveStatus(v *Version)                     { tx.tx.SaveStatus(v.row()) }
func (tx *Tx) SaveProof(v *Version, storedDigest string) { tx.tx.SaveProof(v.row(), storedDigest) }
func (tx *Tx) Erase(key string, versions []*Version) {
	tx.tx.Erase(key, each(versions, (*Version).row))
}

func (tx *Tx) ReadBody(v *Version) error {
	row := v.row()
	err := tx.tx.ReadBody(row)
	v.Body = row.Body
	return err
}

func (tx *Tx) KeyDocument(url string) (KeyDocument, error) {
	d, err := tx.tx.KeyDocument(url)
	return KeyDocument(d), err
}

func (tx *Tx) Feed(last Head, start int64, after FeedPosition, limit int) (*FeedPage, error) {
	page, err := tx.tx.Feed(db.Head(last), start, db.FeedPosition(after), limit)
	skills := each(page.Skills, func(p db.FeedPosition) FeedPosition { return FeedPosition(p) })
	return &FeedPage{Head(page.Head), page.Continues, skills}, err
}

func (tx *Tx) Tracked(sourceID string) ([]Tracked, error) {
	rows, err := tx.tx.Tracked(sourceID)
	return each(rows, func(t db.Tracked) Tracked { return Tracked{t.Key, t.EntryHash, t.Validators, t.Gone} }), err
}

func (tx *Tx) Track(sourceID string, skills ...Tracked) {
	tx.tx.Track(sourceID, each(skills, func(t Tracked) db.Tracked {
		return db.Tracked{Key: t.Key, EntryHash: t.EntryHash, Validators: t.Validators, Gone: t.Gone}
	})...)
}
