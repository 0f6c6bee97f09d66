package client

import (
	"context"
	"iter"
	"maps"
	"strconv"

	"github.com/skillregistry/skill-registry/wire"
)

// paginate iterates over a list whose pages are of type P. Open returns a page's items, and the
// cursor of the next.
func paginate[P, T any](ctx context.Context, c *Client, first *apiRequest, open func(*P) ([]T, string)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		r := *first // a copy, so that the iterator can run again
		r.query = maps.Clone(first.query)
		if !r.query.Has("limit") {
			r.query.Set("limit", strconv.Itoa(c.pageSize))
		}
		for {
			page, err := fetchJSON[P](ctx, c, &r)
			if err != nil {
				var none T
				yield(none, err)
				return
			}
			items, next := open(page)
			for _, item := range items {
				if !yield(item, nil) {
					return
				}
			}
			if next == "" {
				return
			}
			r.query.Set("cursor", next)
		}
	}
}

// listItems iterates over an administrative list.
func listItems[T any](ctx context.Context, c *Client, r *apiRequest) iter.Seq2[T, error] {
	return paginate(ctx, c, r, func(page *wire.Page[T]) ([]T, string) { return page.Items, page.NextCursor })
}
