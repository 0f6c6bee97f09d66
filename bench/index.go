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
	before, err := r.allocated(ctx)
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
	after, err := r.allocated(ctx)
	return indexRead{float64(size), after - before, took}, errors.Join(cut, err)
}

func (r *rig) allocated(ctx context.Context) (float64, error) {
	metrics, err := open(ctx, "GET", r.registry.url+"/metrics", r.admin, "")
	if err != nil {
		return 0, err
	}
	defer metrics.Close()
	text, err := io.ReadAll(metrics)
	if err != nil {
		return 0, err
	}
	return number(text, `\ngo_memstats_alloc_bytes_total (\S+)`)
}

// whileStalled measures while 32 clients have begun the unpaged index, and read no more of it.
func (r *rig) whileStalled(work measure) measure {
	return func(ctx context.Context) (sample, error) {
		for range 32 {
			index, err := open(ctx, "GET", r.registry.url+indexPath, "", "")
			if err != nil {
				return sample{}, err
			}
			defer index.Close()
		}
		return work(ctx)
	}
}
