package main

import (
	"context"
	"errors"
	"io"
	"time"
)

const indexPath = "/.well-known/skill-sharing"

// An indexRead is the cost of one read of the unpaged index.
type indexRead struct {
	bytes, allocated float64
	took             time.Duration
}

// readIndex counts what the registry allocates meanwhile. That includes one reply of metrics.
func (r *rig) readIndex(ctx context.Context) (indexRead, error) {
	const allocated = "go_memstats_alloc_bytes_total"
	before, err := r.metric(ctx, allocated)
	if err != nil {
		return indexRead{}, err
	}
	began := time.Now()
	index, err := open(ctx, "GET", r.registry.url+indexPath, "", "")
	if err != nil {
		return indexRead{}, err
	}
	defer index.Close()
	size, cut := io.Copy(io.Discard, index)
	took := time.Since(began)
	after, err := r.metric(ctx, allocated)
	return indexRead{float64(size), after - before, took}, errors.Join(cut, err)
}

// whileStalled measures while eight clients have begun the unpaged index, and read no more of it.
// The first must still get all of it afterwards. An index of a few megabytes fits in the sockets'
// buffers, so the registry is kept waiting only from a few tens of thousands of skills.
func (r *rig) whileStalled(work measure) measure {
	return func(ctx context.Context) (result sample, err error) {
		var streams [8]io.ReadCloser
		for i := range streams {
			if streams[i], err = open(ctx, "GET", r.registry.url+indexPath, "", ""); err != nil {
				return result, err
			}
			defer streams[i].Close()
		}
		result, err = work(ctx)
		_, cut := io.Copy(io.Discard, streams[0])
		return result, errors.Join(err, cut)
	}
}
