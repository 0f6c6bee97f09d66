package main

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"unicode"
)

type wordInputs struct {
	Text string `json:"text"`
	Top  int    `json:"top"`
}

// wordCount needs no checks of its own: the inputs fit the descriptor, and have its defaults.
func wordCount(_ context.Context, in wordInputs) (map[string]any, error) {
	words := strings.FieldsFunc(strings.ToLower(in.Text), func(r rune) bool {
		return r != '\'' && !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Number)
	})
	counts := map[string]int{}
	for _, word := range words {
		counts[word]++
	}
	ranked := slices.AppendSeq([]string{}, maps.Keys(counts))
	slices.SortFunc(ranked, func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) })
	return map[string]any{"words": len(words), "most_frequent": ranked[:min(in.Top, len(ranked))]}, nil
}

type primeInputs struct {
	Below int `json:"below"`
}

func primeCount(_ context.Context, in primeInputs) (map[string]int, error) {
	composite := make([]bool, in.Below)
	primes := 0
	for n := 2; n < in.Below; n++ {
		if composite[n] {
			continue
		}
		primes++
		for multiple := 2 * n; multiple < in.Below; multiple += n {
			composite[multiple] = true
		}
	}
	return map[string]int{"primes": primes}, nil
}
