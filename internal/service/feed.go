package service

import (
	"context"
	"math"
	"time"

	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/skill"
	"github.com/skillregistry/skill-registry/store"
	"github.com/skillregistry/skill-registry/wire"
)

// MaxWait is the longest that a feed request may wait.
const MaxWait = time.Minute

// feedPageBytes ends a page of long descriptions early, as a page is built whole in memory.
const feedPageBytes = 512 << 10

// feedCursor is a follower's place. Head ties it to one history of the database.
type feedCursor struct {
	Head  store.Head
	Start int64 // the revision at which the follower began
	After store.FeedPosition
}

// Changes returns the next changes to what anonymous callers find. If there are none, it waits
// for one until ctx ends. SkillsURL is the start of every descriptor's URL.
func (s Session) Changes(ctx context.Context, paging Paging, skillsURL string) (*wire.Feed, error) {
	for {
		changed := s.svc.catalog.FeedChanged()
		feed, err := s.svc.nextChanges(context.WithoutCancel(ctx), paging, skillsURL)
		if err != nil || len(feed.Changes) > 0 {
			return feed, err
		}
		select {
		case <-ctx.Done():
			return feed, nil
		case <-changed:
			paging.Cursor = feed.Cursor
		}
	}
}

// nextChanges asks the store which skills changed, and then the catalog what they now are. The
// catalog may be ahead by then, and a skill that moved meanwhile is simply sent again later.
func (s *Service) nextChanges(ctx context.Context, paging Paging, skillsURL string) (*wire.Feed, error) {
	cursor := feedCursor{Start: math.MaxInt64}
	if err := decodeCursor("changes", paging.Cursor, &cursor); err != nil {
		return nil, err
	}
	var page *store.FeedPage
	err := s.store.Read(ctx, func(tx *store.Tx) (err error) {
		page, err = tx.Feed(cursor.Head, cursor.Start, cursor.After, paging.limit())
		return err
	})
	if err != nil {
		return nil, err
	}
	if paging.Cursor != "" && !page.Continues {
		return nil, skill.NewError(skill.CodeCursorExpired, "the cursor has expired: discard it and what it built, and start again", nil)
	}
	if len(page.Skills) > 0 {
		if err := s.catalog.Confirm(); err != nil {
			return nil, err
		}
	}
	feed := &wire.Feed{Changes: []wire.Change{}}
	room := feedPageBytes
	for _, changed := range page.Skills {
		if room < 0 {
			break
		}
		e, _, err := s.catalog.Lookup(policy.Caller{}, policy.Key(changed.ID))
		if err != nil {
			return nil, err
		}
		change := wire.Change{Op: wire.OpRemove, ID: changed.ID}
		if e != nil {
			change = wire.Change{Op: wire.OpUpsert, ID: e.ID(), Entry: new(e.IndexEntry(skillsURL)), Status: e.Status(), Reason: e.Reason()}
			room -= len(change.Entry.Description)
		}
		feed.Changes = append(feed.Changes, change)
		cursor.After = changed
	}
	if len(page.Skills) < paging.limit() && len(feed.Changes) == len(page.Skills) {
		cursor.After = store.FeedPosition{Revision: page.Head.Revision + 1}
	}
	cursor.Head, cursor.Start = page.Head, min(cursor.Start, page.Head.Revision)
	feed.Cursor = encodeCursor("changes", cursor)
	return feed, nil
}
