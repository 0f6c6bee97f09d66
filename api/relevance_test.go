package api_test

import (
	"bytes"
	"encoding/json"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/skillregistry/skill-registry/internal/server"
)

type labelledQuery struct {
	Query    string
	Relevant []string
}

func readLines[T any](t *testing.T, path string) (values []T) {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(text) {
		var value T
		if err := json.Unmarshal(line, &value); err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		values = append(values, value)
	}
	return values
}

// ndcg returns the mean nDCG@10, with binary gains, of the odd queries, the even ones and all.
func (a actor) ndcg(queries []labelledQuery) (odd, even, all float64) {
	var sums [2]float64
	for n, q := range queries {
		var gain, ideal float64
		for i, id := range a.get("/skills?limit=10&q="+url.QueryEscape(q.Query)).has("/match", "hybrid").each("/skills", "/id") {
			if slices.Contains(q.Relevant, id) {
				gain += 1 / math.Log2(float64(i+2))
			}
		}
		for i := range min(10, len(q.Relevant)) {
			ideal += 1 / math.Log2(float64(i+2))
		}
		sums[n%2] += gain / ideal
	}
	count := len(queries)
	return sums[0] / float64((count+1)/2), sums[1] / float64(count/2), (sums[0] + sums[1]) / float64(count)
}

// This takes some minutes for each model, so it runs only for the one that SKILL_SEARCH_MODEL names.
func TestRelevanceByMeaning(t *testing.T) {
	model, folder, corpus := os.Getenv("SKILL_SEARCH_MODEL"), os.Getenv("SKILL_RELEVANCE"), os.Getenv("SKILL_CORPUS")
	if model == "" || folder == "" || corpus == "" {
		t.Skip("SKILL_SEARCH_MODEL, SKILL_RELEVANCE or SKILL_CORPUS is not set")
	}
	floors := map[string][3]float64{"english": {0.80, 0.735, 0.88}, "multilingual": {0.79, 0.72, 0.88}}[model]
	var w *world
	measure := func(name string, queries []labelledQuery, floor float64) {
		odd, even, all := w.admin.ndcg(queries)
		if t.Logf("%s: nDCG@10 %.3f (odd lines %.3f, even lines %.3f)", name, all, odd, even); all < floor {
			t.Errorf("%s: want at least %.3f", name, floor)
		}
	}
	publish := func(path string) {
		w = start(t, func(c *server.Config) { c.SearchModel = model })
		for skills := range slices.Chunk(readLines[object](t, path), 500) {
			w.admin.batch(skills...).has("/failed", "0")
		}
		for !w.awaitsVectors(0) {
			time.Sleep(time.Second)
		}
	}
	requests := readLines[labelledQuery](t, filepath.Join(folder, "queries.jsonl"))
	publish(filepath.Join(folder, "skills.jsonl"))
	measure("real requests", requests, floors[0])
	publish(corpus)
	measure("among the corpus", requests, floors[1])
	measure("keywords", readLines[labelledQuery](t, "../internal/search/testdata/keywords.jsonl"), floors[2])
	measure("sentences", readLines[labelledQuery](t, "../internal/search/testdata/sentences.jsonl"), 0)
	measure("other languages", readLines[labelledQuery](t, "../internal/search/testdata/translated.jsonl"), 0)
}
