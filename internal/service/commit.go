package service

import (
	"context"
	"fmt"
	"time"

	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/store"
)

const (
	// queueTimeout bounds the wait for a place in a commit.
	queueTimeout = 4 * time.Second
	// regroupTime is how long after a commit the next one waits for its publishers to come back.
	regroupTime = 3 * time.Millisecond
	// leastWeight is what a small descriptor counts as, so that a commit is bounded in rows as well as bytes.
	leastWeight = 4 << 10
)

// submit returns once a job is committed, or has failed.
func (s *Service) submit(job *publishJob) error {
	wait := time.NewTimer(queueTimeout)
	defer wait.Stop()
	select {
	case s.publishes <- job:
		<-job.done
		return job.err
	case <-wait.C:
		return fmt.Errorf("%w: too many publishes are waiting", store.ErrUnavailable)
	}
}

// commitInGroups lets concurrent publishes share a commit. Commits are serial under the head
// lock, so this is what lets throughput rise with concurrency.
//
// If each commit took only those who were waiting, steady publishers would split into two groups
// that take turns, and pay for twice the commits. So it waits briefly for as many as there were when
// the last one ended. After a lone publisher's commit there is no wait.
func commitInGroups(ctx context.Context, queue <-chan *publishJob, commit func([]*publishJob) error) {
	var (
		next     group
		expected int
		regroup  = time.NewTimer(0)
	)
	for {
		if len(next.jobs) == 0 {
			select {
			case <-ctx.Done():
				return
			case job := <-queue:
				next.add(job)
			}
		}
		next.await(queue, expected, regroup.C)
		next.takeWaiting(queue)
		jobs := next.jobs
		err := commit(jobs)

		next = group{}
		next.takeWaiting(queue)
		expected = len(jobs) + len(next.jobs)
		regroup.Reset(regroupTime)
		for _, job := range jobs {
			if err != nil {
				job.err = err
			}
			close(job.done)
		}
	}
}

// A group is the jobs of one commit.
type group struct {
	jobs   []*publishJob
	weight int
}

func (g *group) add(job *publishJob) {
	g.jobs = append(g.jobs, job)
	for _, item := range job.items {
		g.weight += max(len(item.Body), leastWeight)
	}
}

func (g *group) full() bool { return g.weight >= policy.MaxBatchLines*leastWeight }

func (g *group) takeWaiting(queue <-chan *publishJob) {
	for !g.full() {
		select {
		case job := <-queue:
			g.add(job)
		default:
			return
		}
	}
}

func (g *group) await(queue <-chan *publishJob, expected int, timeout <-chan time.Time) {
	for len(g.jobs) < expected && !g.full() {
		select {
		case job := <-queue:
			g.add(job)
		case <-timeout:
			return
		}
	}
}

func (s *Service) commit(jobs []*publishJob) (err error) {
	defer recoverInto(&err)
	return s.store.Write(s.life, func(tx *store.Tx) error { return s.decideAndSave(tx, jobs) })
}

func (s *Service) decideAndSave(tx *store.Tx, jobs []*publishJob) error {
	l, err := s.decide(tx, jobs)
	if err == nil {
		l.save(tx)
	}
	return err
}
