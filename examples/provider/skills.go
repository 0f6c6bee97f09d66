package main

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"
	"unicode"
)

// wordCount is a synchronous skill: its reply is final.
func wordCount(r *http.Request) (any, error) {
	const id = "example/word-count"
	inputs := struct {
		Text *string `json:"text"`
		Top  int     `json:"top"`
	}{Top: 3}
	// A provider checks its inputs itself, since not every consumer does.
	switch err := readInputs(r, id, &inputs); {
	case err != nil:
		return nil, err
	case inputs.Text == nil:
		return nil, invalid("/inputs/text", "a string", "missing")
	case inputs.Top < 0 || inputs.Top > 100:
		return nil, invalid("/inputs/top", "from 0 to 100", inputs.Top)
	}
	words := strings.FieldsFunc(strings.ToLower(*inputs.Text), func(r rune) bool {
		return r != '\'' && !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Number)
	})
	counts := map[string]int{}
	for _, word := range words {
		counts[word]++
	}
	ranked := slices.AppendSeq([]string{}, maps.Keys(counts))
	slices.SortFunc(ranked, func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) })

	execution := accepted(id)
	complete(&execution, map[string]any{"words": len(words), "most_frequent": ranked[:min(inputs.Top, len(ranked))]})
	return execution, nil
}

// primeCount is an asynchronous skill: it replies 202, and the consumer follows the job.
func primeCount(background *jobs) handler {
	const id, most = "example/prime-count", 50_000_000
	return func(r *http.Request) (any, error) {
		var inputs struct {
			Below *int `json:"below"`
		}
		if err := readInputs(r, id, &inputs); err != nil {
			return nil, err
		}
		if inputs.Below == nil || *inputs.Below < 0 || *inputs.Below > most {
			return nil, invalid("/inputs/below", "an integer from 0 to 50000000", inputs.Below)
		}
		return background.start(id, func() any { return map[string]int{"primes": primesBelow(*inputs.Below)} }), nil
	}
}

func primesBelow(limit int) int {
	composite := make([]bool, limit)
	primes := 0
	for n := 2; n < limit; n++ {
		if composite[n] {
			continue
		}
		primes++
		for multiple := 2 * n; multiple < limit; multiple += n {
			composite[multiple] = true
		}
	}
	return primes
}
