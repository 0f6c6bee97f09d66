package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/skillregistry/skill-registry/skill"
)

// idMark stands in a template for the part of an id that makes it new.
const idMark = "@@N@@"

// data is what the load is made from.
type data struct {
	templates []template
	sentences []string
	words     []string // one is added to a sentence, so that no query is repeated
}

type template struct {
	id, text string
	private  bool
}

// nth returns the nth skill: a template, under an id of its own.
func (d *data) nth(series string, n int) template {
	t, mark := d.templates[n%len(d.templates)], fmt.Sprint(series, n/len(d.templates))
	return template{strings.Replace(t.id, idMark, mark, 1), strings.Replace(t.text, idMark, mark, 1), t.private}
}

func loadData(s settings) (*data, error) {
	g := newGenerator()
	descriptors, err := readOr(s.corpus, 4000, g.descriptor)
	if err != nil {
		return nil, err
	}
	type query struct{ Query string }
	queries, err := readOr(s.queries, 1000, func() query { return query{"can you find me " + g.text(8)} })
	if err != nil {
		return nil, err
	}
	d, words, word := &data{}, map[string]bool{}, regexp.MustCompile(`\b[a-z]{4,}\b`)
	for _, descriptor := range descriptors {
		descriptor.ID += "-" + idMark
		text, err := json.Marshal(descriptor)
		if err != nil {
			return nil, err
		}
		d.templates = append(d.templates, template{descriptor.ID, string(text), descriptor.Access == skill.Private})
		for _, w := range word.FindAllString(descriptor.Description, -1) {
			words[w] = true
		}
	}
	for _, q := range queries {
		d.sentences = append(d.sentences, q.Query)
	}
	slices.Sort(d.sentences)
	d.sentences, d.words = slices.Compact(d.sentences), slices.Sorted(maps.Keys(words))
	return d, nil
}

// readOr reads JSON Lines, or generates count values if there is no path.
func readOr[T any](path string, count int, generate func() T) ([]T, error) {
	var values []T
	if path == "" {
		for range count {
			values = append(values, generate())
		}
		return values, nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	for dec := json.NewDecoder(bytes.NewReader(text)); dec.More(); {
		var value T
		if err := dec.Decode(&value); err != nil {
			return nil, fmt.Errorf("%s, value %d: %w", path, len(values)+1, err)
		}
		values = append(values, value)
	}
	if len(values) == 0 {
		return nil, fmt.Errorf("%s is empty", path)
	}
	return values, nil
}

// A generator makes up text whose words are as unevenly common as a language's.
type generator struct {
	random *rand.Rand
	zipf   *rand.Zipf
	made   int
}

func newGenerator() *generator {
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // the same data in every run
	return &generator{random: random, zipf: rand.NewZipf(random, 1.1, 20, 10_000)}
}

func (g *generator) text(words int) string {
	const consonants, vowels = "bdfgklmnprtvz", "aeiou"
	var text []byte
	for range words {
		for n := g.zipf.Uint64() + 65; n > 0; n /= 65 {
			text = append(text, consonants[n%13], vowels[n/13%5])
		}
		text = append(text, ' ')
	}
	return strings.TrimSpace(string(text))
}

func (g *generator) descriptor() skill.Descriptor {
	g.made++
	d := skill.Descriptor{
		Protocol:       skill.Protocol{Version: "1.0.0"},
		ID:             fmt.Sprintf("team%d/skill%d", g.made%150, g.made),
		Name:           g.text(2),
		Version:        "1.0.0",
		CapabilityType: skill.CapabilityTypes()[g.random.IntN(4)],
		Description:    g.text(15),
		Provider:       skill.Provider{Name: g.text(1)},
		Endpoint:       skill.Endpoint{URL: "https://bench.example/run", Method: "POST"},
		Inputs:         []skill.Parameter{},
		Output:         skill.Output{ContentType: "application/json"},
		Auth:           skill.Auth{Type: skill.AuthNone},
		Access:         skill.Public,
		Tags:           strings.Fields(g.text(2)),
	}
	if g.made%10 == 0 {
		d.Access = skill.Private
	}
	for i := range g.random.IntN(4) {
		d.Inputs = append(d.Inputs, skill.Parameter{Name: fmt.Sprint(g.text(1), i), Type: "string", Description: g.text(10)})
	}
	return d
}
