package service

import (
	"context"

	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/store"
	"github.com/skillregistry/skill-registry/wire"
)

// listItems pages through an account's tokens, grants or the like. An admin who names no account
// gets every account's.
func listItems[T any](ctx context.Context, s Session, kind store.Kind, account string, paging Paging, position func(T) (string, wire.Made)) (*wire.Page[T], error) {
	account, err := s.Oversees(account)
	if err != nil {
		return nil, err
	}
	var after store.Item
	if err := decodeCursor(kind.Plural, paging.Cursor, &after); err != nil {
		return nil, err
	}
	var items []T
	err = s.read(ctx, func(tx *store.Tx) (err error) {
		items, err = store.List[T](tx, kind, account, after, paging.limit()+1)
		return err
	})
	return cutPage(kind.Plural, items, paging.limit(), func(last T) any {
		id, made := position(last)
		return store.Item{ID: id, CreatedAt: made.CreatedAt}
	}), err
}

// getItem returns an item that the caller oversees. Another account's reads as missing.
func getItem[T any](s Session, tx *store.Tx, kind store.Kind, id string) (*T, error) {
	account, err := s.Oversees("")
	if err != nil {
		return nil, err
	}
	item, err := store.Get[T](tx, kind, account, id)
	if err == nil && item == nil {
		err = policy.NotFound(kind.Name, id)
	}
	return item, err
}

// readItem is getItem in a transaction of its own.
func readItem[T any](ctx context.Context, s Session, kind store.Kind, id string) (item *T, err error) {
	err = s.read(ctx, func(tx *store.Tx) error {
		item, err = getItem[T](s, tx, kind, id)
		return err
	})
	return item, err
}

// roomFor checks that an account exists, and may have one more item of a kind.
func (s Session) roomFor(tx *store.Tx, kind store.Kind, account string) error {
	if _, err := needAccount(tx, account); err != nil {
		return err
	}
	count, err := tx.Count(kind, account)
	if err != nil {
		return err
	}
	return s.MayAdd(kind.Plural, count)
}

// removeItem removes an item that the caller oversees. Another account's reads as missing.
func (s Session) removeItem(ctx context.Context, kind store.Kind, id string) error {
	account, err := s.Oversees("")
	if err != nil {
		return err
	}
	return s.write(ctx, func(tx *store.Tx) error { return s.remove(tx, kind, account, id) })
}

func (s Session) remove(tx *store.Tx, kind store.Kind, account, id string) error {
	removed, err := tx.Remove(kind, account, id)
	if err == nil && len(removed) == 0 {
		return policy.NotFound(kind.Name, id)
	}
	s.auditRemoved(tx, kind, removed)
	return err
}

func (s Session) auditRemoved(tx *store.Tx, kind store.Kind, removed []store.Item) {
	action := kind.Name + ".delete"
	if kind == store.Tokens {
		action = "token.revoke"
	}
	for _, item := range removed {
		tx.Audit(s.Caller, action, item.Account, item.ID, nil)
	}
}

// needNew turns the result of an insert that found its item already there into a CONFLICT.
func needNew(inserted bool, err error, message string) error {
	if err == nil && !inserted {
		return policy.Conflict("already_exists", message, "")
	}
	return err
}

// Audit returns audit records, newest first: an account's own, or for an admin anyone's.
func (s Session) Audit(ctx context.Context, filter store.AuditFilter, paging Paging) (*wire.Page[wire.AuditRecord], error) {
	var err error
	if filter.Account, err = s.Oversees(filter.Account); err != nil {
		return nil, err
	}
	var from store.AuditPosition
	if err := decodeCursor("audit", paging.Cursor, &from); err != nil {
		return nil, err
	}
	from.Skip = max(from.Skip, 0)
	var records []wire.AuditRecord
	err = s.read(ctx, func(tx *store.Tx) (err error) {
		records, err = tx.AuditRecords(filter, from, paging.limit()+1)
		return err
	})
	return cutPage("audit", records, paging.limit(), func(wire.AuditRecord) any {
		for _, record := range records[:paging.limit()] {
			if !record.Time.Equal(from.Time) {
				from = store.AuditPosition{Time: record.Time}
			}
			from.Skip++
		}
		return from
	}), err
}
