package client

import (
	"context"
	"errors"
	"iter"
	"net/http"
	"strconv"
	"time"

	"github.com/skillregistry/skill-registry/skill"
	"github.com/skillregistry/skill-registry/wire"
)

const (
	followWait = 30 * time.Second
	// followPatience bounds a poll, so that a connection that died silently is noticed.
	followPatience = followWait + time.Minute
)

// Changes returns the changes to the anonymous view after a cursor, or from the start if it is
// empty. If there are none yet, it waits for up to wait, which is at most a minute. A cursor that
// can't be continued is skill.CodeCursorExpired.
func (c *Client) Changes(ctx context.Context, cursor string, wait time.Duration) (*wire.Feed, error) {
	r := route(http.MethodGet, "changes").param("cursor", cursor).param("limit", strconv.Itoa(c.pageSize))
	if wait > 0 {
		r.param("wait", strconv.Itoa(int((wait+time.Second-1)/time.Second)))
	}
	return fetchJSON[wire.Feed](ctx, c, r)
}

// An Update is one step of [Client.Follow]. Its Changes are empty if the follower is up to date,
// and its Cursor resumes after it.
type Update struct {
	wire.Feed
	// Reset says that the cursor expired, as after a restore. Discard all that earlier updates
	// built before applying this one, which starts a replay of the whole index.
	Reset bool `json:"reset,omitzero"`
}

// Follow iterates over the changes after a cursor, until ctx ends. From an empty cursor, applying
// them builds the anonymous index and keeps it current.
//
// After yielding a Retryable error it carries on, with backoff, unless the loop stops. Any other
// error is the last thing yielded, and so is the end of ctx.
func (c *Client) Follow(ctx context.Context, cursor string) iter.Seq2[Update, error] {
	return func(yield func(Update, error) bool) {
		cursor, reset, failures := cursor, false, 0
		var wait time.Duration // none at first, so that the caller learns when it has caught up
		for {
			poll, cancel := context.WithTimeout(ctx, followPatience)
			feed, err := c.Changes(poll, cursor, wait)
			cancel()
			failure, _ := errors.AsType[*Error](err)
			switch {
			case err == nil:
				if !yield(Update{Feed: *feed, Reset: reset}, nil) {
					return
				}
				cursor, reset, failures, wait = feed.Cursor, false, 0, 0
				if len(feed.Changes) == 0 {
					wait = followWait
				}
			case errors.Is(err, skill.CodeCursorExpired) && cursor != "":
				cursor, reset, wait = "", true, 0
			default:
				if !yield(Update{}, err) || !failure.Retryable || ctx.Err() != nil {
					return
				}
				if err := waitFor(ctx, failure.delay(failures)); err != nil {
					yield(Update{}, err)
					return
				}
				failures++
			}
		}
	}
}
