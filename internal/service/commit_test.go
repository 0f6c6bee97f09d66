package service

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/skillregistry/skill-registry/policy"
)

// The clock here is synctest's, which moves only when everything waits.
func TestAGroupWaitsOnlyForThoseWhoAreExpected(t *testing.T) {
	const ms = time.Millisecond
	for name, c := range map[string]struct {
		descriptors, expected int
		arrivals              []time.Duration
		jobs                  int
		waited                time.Duration
	}{
		"a lone publisher doesn't wait":            {1, 1, []time.Duration{ms}, 1, 0},
		"the wait ends when all are back":          {1, 3, []time.Duration{ms, 2 * ms, 2 * regroupTime}, 3, 2 * ms},
		"one who stays away delays the rest a bit": {1, 3, []time.Duration{ms, 2 * regroupTime}, 2, regroupTime},
		"a whole batch goes by itself":             {policy.MaxBatchLines, 3, []time.Duration{0}, 1, 0},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				job := &publishJob{}
				for range c.descriptors {
					job.items = append(job.items, &publishItem{Candidate: &policy.Candidate{}})
				}
				queue, began := make(chan *publishJob, len(c.arrivals)), time.Now()
				for _, delay := range c.arrivals {
					defer time.AfterFunc(delay, func() { queue <- job }).Stop()
				}
				synctest.Wait()
				var g group
				g.add(job)
				g.await(queue, c.expected, time.After(regroupTime))
				g.takeWaiting(queue)
				if waited := time.Since(began); len(g.jobs) != c.jobs || waited != c.waited {
					t.Errorf("%d jobs after %v, want %d after %v", len(g.jobs), waited, c.jobs, c.waited)
				}
			})
		})
	}
}
