package client

import (
	"context"
	"iter"
	"net/http"
	"time"

	"github.com/skillregistry/skill-registry/wire"
)

const syncPollInterval = time.Second

// Domains iterates over claimed domains, oldest first.
func (c *Client) Domains(ctx context.Context, options ListOptions) iter.Seq2[wire.Domain, error] {
	return listItems[wire.Domain](ctx, c, options.request("domains"))
}

// CreateDomain claims a domain. The reply says how to prove it.
func (c *Client) CreateDomain(ctx context.Context, domain wire.NewDomain) (*wire.Domain, error) {
	return fetchJSON[wire.Domain](ctx, c, route(http.MethodPost, "domains").json(domain))
}

// VerifyDomain checks a domain's proof now. A failed check is in the reply, and is not an error.
func (c *Client) VerifyDomain(ctx context.Context, id string) (*wire.Domain, error) {
	return fetchJSON[wire.Domain](ctx, c, route(http.MethodPost, "domains", id, "verify").idempotent())
}

// DeleteDomain gives up a domain.
func (c *Client) DeleteDomain(ctx context.Context, id string) error {
	return c.erase(ctx, route(http.MethodDelete, "domains", id))
}

// Sources iterates over followed indexes, oldest first.
func (c *Client) Sources(ctx context.Context, options ListOptions) iter.Seq2[wire.Source, error] {
	return listItems[wire.Source](ctx, c, options.request("sources"))
}

// Source returns a source, with the outcome of its last sync.
func (c *Client) Source(ctx context.Context, id string) (*wire.Source, error) {
	return fetchJSON[wire.Source](ctx, c, route(http.MethodGet, "sources", id))
}

// CreateSource makes the registry follow an index, and publish its skills for an account.
func (c *Client) CreateSource(ctx context.Context, source wire.NewSource) (*wire.Source, error) {
	return fetchJSON[wire.Source](ctx, c, route(http.MethodPost, "sources").json(source))
}

// UpdateSource changes a source's settings, and makes its next sync due at once.
func (c *Client) UpdateSource(ctx context.Context, id string, change wire.SourceChange) (*wire.Source, error) {
	return fetchJSON[wire.Source](ctx, c, route(http.MethodPatch, "sources", id).json(change))
}

// SyncSource syncs a source now, and waits for the outcome, which is in the reply's Status. If ctx
// ends first, the sync goes on.
func (c *Client) SyncSource(ctx context.Context, id string) (*wire.Source, error) {
	source, status, err := fetchStatus[wire.Source](ctx, c, route(http.MethodPost, "sources", id, "sync").idempotent())
	if status != http.StatusAccepted {
		return source, err
	}
	for before := source.Status.AttemptedAt; source.Status.AttemptedAt.Equal(before); {
		if err := waitFor(ctx, syncPollInterval); err != nil {
			return nil, err
		}
		if source, err = c.Source(ctx, id); err != nil {
			return nil, err
		}
	}
	return source, nil
}

// DeleteSource stops following an index.
func (c *Client) DeleteSource(ctx context.Context, id string) error {
	return c.erase(ctx, route(http.MethodDelete, "sources", id))
}
