package catalog

import "github.com/maypok86/otter/v2"

const (
	// inlineBodyBytes is the largest descriptor that is kept in its entry. Most are smaller, so most
	// reads need no cache, and a skill's cost in memory is still bounded.
	inlineBodyBytes = 3 << 10
	// largeBodyBytes bounds the cache of the others.
	largeBodyBytes = 64 << 20
)

// bodies keeps the latest descriptors, and no others, so that nothing erased can stay.
type bodies struct {
	large *otter.Cache[*Entry, []byte]
}

func newBodies() bodies {
	return bodies{otter.Must(&otter.Options[*Entry, []byte]{
		MaximumWeight: largeBodyBytes,
		Weigher:       func(_ *Entry, body []byte) uint32 { return uint32(len(body)) }, //nolint:gosec // a body has at most 256 KiB
	})}
}

// keep takes the descriptor of an entry that is not yet in the catalog.
func (b bodies) keep(e *Entry, body []byte) {
	if len(body) <= inlineBodyBytes {
		e.body = body
	} else {
		b.large.Set(e, body)
	}
}

func (b bodies) drop(e *Entry) {
	if e.body == nil {
		b.large.Invalidate(e)
	}
}

// Body returns an entry's descriptor, or nil if it isn't in memory.
func (c *Catalog) Body(e *Entry) []byte {
	if e.body != nil {
		return e.body
	}
	c.mu.RLock()
	defer c.mu.RUnlock()
	body, _ := c.state.bodies.large.GetIfPresent(e)
	return body
}

// Offer caches a descriptor that was read from the database, if it is still a skill's latest.
func (c *Catalog) Offer(key, digest string, body []byte) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	if e := c.state.byKey[key]; e != nil && e.Digest() == digest && e.body == nil {
		c.state.bodies.large.Set(e, body)
	}
}
