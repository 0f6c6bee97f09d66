// Bench measures a registry with default settings and no rate limit, and prints a table.
// It needs Linux, wrk and pgbench, and runs from the module's root. docs/performance.md has the method.
//
//	go run ./bench -skills 100000 -corpus corpus.jsonl -queries queries.jsonl
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"time"
)

type settings struct {
	skills, pairs, seconds   int
	corpus, queries, program string
	only                     string
}

func main() {
	var s settings
	flag.IntVar(&s.skills, "skills", 100_000, "how many skills to publish")
	flag.StringVar(&s.corpus, "corpus", "", "JSON Lines of descriptors, repeated under new ids (default: generated ones)")
	flag.StringVar(&s.queries, "queries", "", `JSON Lines with a "query" each (default: generated ones)`)
	flag.IntVar(&s.pairs, "pairs", 5, "interleaved pairs for each figure")
	flag.IntVar(&s.seconds, "seconds", 3, "the length of each run")
	flag.StringVar(&s.program, "registry", "", "the registry's binary (default: build it)")
	flag.StringVar(&s.only, "only", "", "run only the rows whose names hold this text")
	constant := flag.String("constant", "", "be the server that returns a constant, on this address")
	flag.Parse()
	log.SetFlags(log.Ltime)
	if *constant != "" {
		log.Fatal(serveConstant(*constant))
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, s)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, s settings) error {
	data, err := loadData(s)
	if err != nil {
		return err
	}
	r, err := startRig(ctx, s, data)
	defer r.close()
	if err != nil {
		return err
	}
	if err := r.load(ctx); err != nil {
		return err
	}
	fmt.Printf("%d skills, median of %d pairs of %d s\n\n", s.skills, s.pairs, s.seconds)
	fmt.Println("| Work | A second | Baseline | Ratio | Range | p99 |\n|---|--:|--:|--:|--:|--:|")
	if err := r.compareAll(ctx, r.reads()); err != nil {
		return err
	}
	peak, err := r.peakMemory()
	if err != nil {
		return err
	}
	startup, err := r.restart(ctx)
	if err != nil {
		return err
	}
	if err := r.compareAll(ctx, r.writes()); err != nil {
		return err
	}
	fmt.Printf("\nPeak memory of the registry, over loading and reading: %d MB\nStart-up, with its PostgreSQL: %.2f s\n", peak/1e6, startup.Seconds())
	return nil
}

// A sample is the outcome of one run.
type sample struct {
	rate float64
	p99  time.Duration
}

type measure func(context.Context) (sample, error)

// A row compares some work with its baseline.
type row struct {
	name           string
	work, baseline measure
}

// compare runs the two in turns, as the machine's speed drifts, and prints the median pair.
func (r *rig) compare(ctx context.Context, row row) error {
	type pair struct {
		work, baseline sample
		ratio          float64
	}
	var pairs []pair
	for range r.pairs {
		baseline, err := row.baseline(ctx)
		if err != nil {
			return err
		}
		work, err := row.work(ctx)
		if err != nil {
			return err
		}
		pairs = append(pairs, pair{work, baseline, work.rate / baseline.rate})
	}
	slices.SortFunc(pairs, func(a, b pair) int { return int(1e6 * (a.ratio - b.ratio)) })
	median := pairs[len(pairs)/2]
	fmt.Printf("| %s | %.0f | %.0f | %.3f | %.3f–%.3f | %.1f ms |\n", row.name, median.work.rate, median.baseline.rate,
		median.ratio, pairs[0].ratio, pairs[len(pairs)-1].ratio, median.work.p99.Seconds()*1000)
	return nil
}
