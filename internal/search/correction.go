package search

import (
	"iter"
	"slices"
	"strings"

	"github.com/blevesearch/snowballstem"
)

// A Correction says that a search guessed at words that no document in its scope has.
type Correction struct {
	Typed    []string
	Searched []string
}

// Correction compares a query's text with the terms that were searched for, and is nil if none was a guess.
// The index keeps only stems, so guesses are spelled as the texts of the results spell them.
func (w Weights) Correction(text string, results iter.Seq[string]) *Correction {
	var terms []string
	for field := range strings.FieldsSeq(string(w)) {
		term, _, _ := strings.Cut(field, ":")
		terms = append(terms, term)
	}
	if len(terms) >= maxClauses { // known words may have been left out too
		return nil
	}
	var (
		c       Correction
		s       splitter
		stemmer snowballstem.Env
	)
	guesses, words := slices.Clone(terms), s.split(text)
	for i, first := range words {
		var joined []byte
		for _, next := range words[i:min(i+mostParts, len(words))] {
			joined = append(joined, next.text...)
			root := stem(&stemmer, string(joined))
			guesses = slices.DeleteFunc(guesses, func(term string) bool { return term == root })
		}
		typed := string(first.text)
		known := slices.Contains(terms, stem(&stemmer, typed))
		if !known && first.role != roleCompound && isSpelled(typed) && !slices.Contains(c.Typed, typed) {
			c.Typed = append(c.Typed, typed)
		}
	}
	if len(guesses) == 0 || len(c.Typed) == 0 {
		return nil
	}
	if c.Searched = spellings(guesses, results); c.Searched == nil {
		c.Searched = guesses
	}
	return &c
}

// spellings returns the first word of the texts for each stem that they have.
func spellings(stems []string, texts iter.Seq[string]) (found []string) {
	var (
		s       splitter
		stemmer snowballstem.Env
	)
	left := slices.Clone(stems)
	for text := range texts {
		for _, w := range s.split(text) {
			if !slices.ContainsFunc(left, func(root string) bool { return root[0] == w.text[0] }) {
				continue
			}
			if i := slices.Index(left, stem(&stemmer, string(w.text))); i >= 0 {
				found, left = append(found, string(w.text)), slices.Delete(left, i, i+1)
			}
		}
		if len(left) == 0 {
			break
		}
	}
	return found
}
