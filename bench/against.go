package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"
)

// reportAgainst compares the registry with another build of it, in turns, each on a database of its own.
func (r *rig) reportAgainst(ctx context.Context) error {
	s := r.settings
	s.program = r.against
	other, err := startRig(ctx, s, r.skills, r.data)
	defer other.close()
	if err == nil {
		err = errors.Join(r.load(ctx), other.load(ctx))
	}
	if err != nil {
		return err
	}
	rows, theirs := append(r.reads(), r.writes()...), append(other.reads(), other.writes()...)
	for i := range rows {
		rows[i].work, rows[i].baseline = other.whilePaused(rows[i].work), r.whilePaused(theirs[i].work)
	}
	if err := r.printRates(ctx, "Against "+r.against, rows); err != nil {
		return err
	}
	peak, err := r.peakMemory()
	theirPeak, theirErr := other.peakMemory()
	fmt.Printf("\nPeak memory: %.0f MB, against %.0f MB\n", peak/1e6, theirPeak/1e6)
	return errors.Join(err, theirErr)
}

// whilePaused keeps a registry from doing its background work, such as storing counts, at the other's cost.
func (r *rig) whilePaused(work measure) measure {
	return func(ctx context.Context) (sample, error) {
		pid := strconv.Itoa(r.registry.Process.Pid)
		if _, err := output(ctx, "kill", "-STOP", pid); err != nil {
			return sample{}, err
		}
		result, err := work(ctx)
		_, resumed := output(context.WithoutCancel(ctx), "kill", "-CONT", pid)
		// A query that was in flight has timed out meanwhile.
		for err == nil && ctx.Err() == nil && call(ctx, "GET", r.registry.url+"/readyz", "", "", nil) != nil {
			time.Sleep(10 * time.Millisecond)
		}
		return result, errors.Join(err, resumed)
	}
}
