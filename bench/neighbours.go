package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/skillregistry/skill-registry/wire"
)

// The cases in this file measure what some callers do to the latency of another.

// latency repeats a request for the length of a run, with a pause between. Its rate is the inverse of the mean time.
func (r *rig) latency(pause time.Duration, do func(context.Context) error) measure {
	return func(ctx context.Context) (sample, error) {
		var (
			took  []time.Duration
			total time.Duration
		)
		for end := time.Now().Add(time.Duration(r.seconds) * time.Second); time.Now().Before(end); time.Sleep(pause) {
			began := time.Now()
			if err := do(ctx); err != nil {
				return sample{}, err
			}
			took = append(took, time.Since(began))
			total += took[len(took)-1]
		}
		slices.Sort(took)
		return sample{rate: float64(len(took)) / total.Seconds(), p99: took[len(took)*99/100]}, nil
	}
}

func (r *rig) timeGet(path string) measure {
	return r.latency(2*time.Millisecond, func(ctx context.Context) error { return call(ctx, "GET", r.registry.url+path, "", "", nil) })
}

func (r *rig) publishOne(ctx context.Context) error {
	r.published++
	return call(ctx, "POST", r.registry.url+"/skills?account=bench", r.admin, sized(fmt.Sprint("bench/n", r.published), "1.0.0", 1), nil)
}

// beside measures while some callers each repeat a request, from a second after they began.
func beside(callers int, repeat func(ctx context.Context, caller int) error, work measure) measure {
	return func(ctx context.Context) (sample, error) {
		crowd, stop := context.WithCancel(ctx)
		var group errgroup.Group
		for caller := range callers {
			group.Go(func() error {
				for {
					if err := repeat(crowd, caller); crowd.Err() != nil {
						return nil //nolint:nilerr // it was cut off on purpose
					} else if err != nil {
						return err
					}
				}
			})
		}
		time.Sleep(time.Second)
		result, err := work(ctx)
		stop()
		defer time.Sleep(time.Second) // for what the registry was still doing for them
		return result, errors.Join(err, group.Wait())
	}
}

func (r *rig) followers(ctx context.Context) error {
	const count = 1000
	cursors := make([]string, count)
	follow := func(ctx context.Context, n int, wait int) (int, error) {
		var feed wire.Feed
		err := call(ctx, "GET", r.registry.url+"/changes?limit=1000&wait="+strconv.Itoa(wait)+"&cursor="+cursors[n], "", "", &feed)
		if err == nil {
			cursors[n] = feed.Cursor
		}
		return len(feed.Changes), err
	}
	publishes := r.latency(200*time.Millisecond, r.publishOne)
	followed := func(ctx context.Context) (sample, error) {
		for changes := 1; changes > 0; { // all begin up to date
			var err error
			if changes, err = follow(ctx, 0, 0); err != nil {
				return sample{}, err
			}
		}
		copy(cursors, slices.Repeat(cursors[:1], count))
		return beside(count, func(ctx context.Context, n int) error {
			_, err := follow(ctx, n, 60)
			return err
		}, publishes)(ctx)
	}
	return r.printRows(ctx, []row{{"a publish with 1,000 followers, against none", followed, publishes}}, times)
}

func (r *rig) dearRequests(ctx context.Context) error {
	const values = 41_800 // 240 KB
	if err := r.batch(ctx, "bench", []string{sized("bench/large", "1.0.0", values), sized("bench/large", "2.0.0", values-1)}); err != nil {
		return err
	}
	large, get := sized("bench/large", "3.0.0", values), r.timeGet("/skills/"+r.nth("", 0).id)
	var rows []row
	for _, dear := range [][4]string{
		{"diff", "GET", "/skills/bench/large/-/diff?from=1.0.0"}, {"validate", "POST", "/skills/-/validate", large},
		{"read the whole index", "GET", "/.well-known/skill-sharing"}, {"load the home page", "GET", "/"},
	} {
		repeat := func(ctx context.Context, _ int) error {
			answer, err := open(ctx, dear[1], r.registry.url+dear[2], "", dear[3])
			if err != nil {
				return err
			}
			defer answer.Close()
			_, err = io.Copy(io.Discard, answer)
			return err
		}
		rows = append(rows, row{"a get beside 16 callers who " + dear[0] + ", against none", beside(16, repeat, get), get})
	}
	return r.printRows(ctx, rows, times)
}

// largeBatch adds a value to the enum of each of 1,000 skills, in one batch, while another caller publishes.
func (r *rig) largeBatch(ctx context.Context) error {
	const values = 3400
	for minor := range 1 + min(r.pairs, 3) {
		var lines []string
		for n := range batchSize {
			lines = append(lines, sized(fmt.Sprint("bench/", n), fmt.Sprintf("1.%d.0", minor), values+minor))
		}
		var (
			others  sync.WaitGroup
			longest time.Duration
			failed  error
		)
		during, stop := context.WithCancel(ctx)
		others.Go(func() {
			for ; during.Err() == nil && failed == nil; time.Sleep(20 * time.Millisecond) {
				began := time.Now()
				failed = r.publishOne(ctx)
				longest = max(longest, time.Since(began))
			}
		})
		began := time.Now()
		err := r.batch(ctx, "bench", lines)
		took := time.Since(began)
		stop()
		if others.Wait(); err != nil || failed != nil {
			return errors.Join(err, failed)
		}
		if minor > 0 {
			fmt.Printf("| the longest publish beside a batch of 1,000 updates that took %.1f s | %.2f s | | | |\n",
				took.Seconds(), longest.Seconds())
		}
	}
	return nil
}
