package store

import (
	"time"

	"github.com/skillregistry/skill-registry/wire"
)

// A Kind is one of the things that an account has a list of. They are all listed, counted and
// removed alike.
type Kind struct {
	Name, Plural string
	table        string
	filter       string // which of the table's rows, as t, are of this kind
}

// The kinds of item.
var (
	Tokens     = Kind{"token", "tokens", "credentials", "t.issuer IS NULL AND t.revoked_at IS NULL"}
	Identities = Kind{"identity", "identities", "credentials", "t.issuer IS NOT NULL AND t.revoked_at IS NULL"}
	Grants     = Kind{"grant", "grants", "grants", "true"}
	Prefixes   = Kind{"prefix", "prefixes", "prefixes", "true"}
	Domains    = Kind{"domain", "domains", "domains", "true"}
	Sources    = Kind{"source", "sources", "sources", "true"}
)

func (k Kind) from() string { return " FROM " + k.table + " t WHERE " + k.filter }

// value is the item as JSON, with the field names of its type in package wire.
func (k Kind) value() string {
	if k == Domains {
		return `to_jsonb(t) || jsonb_build_object('prefix', (SELECT prefix FROM prefixes WHERE domain_id = t.id))`
	}
	return `to_json(t)`
}

// An Item is what the kinds have in common. It is also a position in their lists.
type Item struct {
	ID        string    `json:"id"`
	Account   string    `json:"account,omitzero"`
	CreatedAt time.Time `json:"created_at"`
}

// List returns the items after a position, oldest first. An empty account is every account.
func List[T any](tx *Tx, kind Kind, account string, after Item, limit int) ([]T, error) {
	owned := ` AND t.account = $1`
	if account == "" {
		owned = ` AND $1 = ''`
	}
	return query[T](tx, `SELECT `+kind.value()+kind.from()+owned+` AND (t.created_at, t.id) > ($2, $3) ORDER BY t.created_at, t.id LIMIT $4`,
		account, after.CreatedAt, after.ID, limit)
}

// Get returns one item, or nil. An empty account is every account.
func Get[T any](tx *Tx, kind Kind, account, id string) (*T, error) {
	return first[T](tx, `SELECT `+kind.value()+kind.from()+` AND t.id = $2 AND $1 IN ('', t.account)`, account, id)
}

// Count returns how many items of a kind an account has.
func (tx *Tx) Count(kind Kind, account string) (int, error) {
	count, err := query[int](tx, `SELECT count(*)`+kind.from()+` AND t.account = $1`, account)
	if err != nil {
		return 0, err
	}
	return count[0], nil
}

// Remove removes an item, and returns it if it was there. An empty account is every account.
func (tx *Tx) Remove(kind Kind, account, id string) ([]Item, error) {
	return tx.remove(kind, `t.id = $2`, account, id)
}

// RemoveMadeBy removes and returns the items that some credentials made. Prefixes that come with
// an account or a domain stay with that.
func (tx *Tx) RemoveMadeBy(kind Kind, account string, credentials []string) ([]Item, error) {
	if kind == Prefixes {
		return tx.remove(kind, `t.created_by = ANY ($2) AND t.kind = 'admin'`, account, credentials)
	}
	return tx.remove(kind, `t.created_by = ANY ($2)`, account, credentials)
}

// RemoveGrantsOn removes and returns the grants on one skill.
func (tx *Tx) RemoveGrantsOn(s *Skill) ([]Item, error) {
	return tx.remove(Grants, `t.account = $1 AND t.skill = $2`, s.Account, s.ID)
}

func (tx *Tx) remove(kind Kind, condition, account string, arg any) ([]Item, error) {
	verb := `DELETE FROM ` + kind.table + ` t`
	if kind.table == "credentials" {
		verb = `UPDATE credentials t SET revoked_at = now()`
	}
	items, err := query[Item](tx, verb+` WHERE `+kind.filter+` AND $1 IN ('', t.account) AND `+condition+
		` RETURNING json_build_object('id', t.id, 'account', t.account)`, account, arg)
	for _, item := range items {
		tx.wrote = true
		touch(&tx.accounts, item.Account)
	}
	return items, err
}

// insert runs an INSERT … ON CONFLICT DO NOTHING for an account's item, and reports whether it was new.
func (tx *Tx) insert(account, sql string, args ...any) (bool, error) {
	tx.wrote = true
	touch(&tx.accounts, account)
	inserted, err := query[bool](tx, sql+` ON CONFLICT DO NOTHING RETURNING true`, args...)
	return len(inserted) > 0, err
}

// AddGrant inserts a grant, and reports whether it was new.
func (tx *Tx) AddGrant(g wire.Grant) (bool, error) {
	return tx.insert(g.Account, `INSERT INTO grants VALUES ($1, $2, $3, $4, $5, $6)`, g.ID, g.Account, g.Grantee, g.Skill, g.CreatedAt, g.CreatedBy)
}

// AddPrefix inserts a reservation, and reports whether it was new. DomainID may be empty.
func (tx *Tx) AddPrefix(p wire.Prefix, domainID string) (bool, error) {
	return tx.insert(p.Account, `INSERT INTO prefixes VALUES ($1, $2, $3, $4, nullif($5, ''), $6, $7)`,
		p.ID, p.Account, p.Prefix, p.Kind, domainID, p.CreatedAt, p.CreatedBy)
}

// Reserved maps prefixes to their accounts. It has at least those that the keys start with.
func (tx *Tx) Reserved(keys ...string) (map[string]string, error) {
	reserved := map[string]string{}
	tx.queueReserved(reserved, keys)
	return reserved, tx.flush()
}

func (tx *Tx) queueReserved(out map[string]string, keys []string) {
	const stemLength = 6 // as in the index prefixes_stem
	var stems []string
	seen := map[string]bool{}
	for _, key := range keys {
		for n := min(len(key), stemLength); n > 0 && !seen[key[:n]]; n-- {
			seen[key[:n]] = true
			stems = append(stems, key[:n])
		}
	}
	queueMap(tx, out, `SELECT prefix, account FROM prefixes WHERE left(prefix, 6) = ANY ($1)`, stems)
}
