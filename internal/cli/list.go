package cli

import (
	"iter"
	"math"
)

// A view is how a list looks as a table.
type view[T any] struct {
	plural  string
	columns []string
	row     func(T) []string
}

// printAll prints a list as a table, or as a JSON array.
func printAll[T any](a *app, list iter.Seq2[T, error], v view[T]) error {
	return printSome(a, list, math.MaxInt, v)
}

// printSome prints the start of a list, and says so if there is more.
func printSome[T any](a *app, list iter.Seq2[T, error], most int, v view[T]) error {
	done := a.progress("Fetching %s", v.plural)
	items, more, err := collect(list, most)
	done()
	if err != nil {
		return err
	}
	if more {
		defer a.note("There are more %s: add --all or --limit N.", v.plural)
	}
	if a.json {
		return a.printJSON(items)
	}
	if len(items) == 0 {
		a.note("No %s.", v.plural)
		return nil
	}
	rows := [][]string{v.columns}
	for _, item := range items {
		rows = append(rows, v.row(item))
	}
	return a.table(rows, false)
}

func collect[T any](list iter.Seq2[T, error], most int) (items []T, more bool, _ error) {
	items = []T{}
	for item, err := range list {
		if err != nil {
			return nil, false, err
		}
		if len(items) == most {
			return items, true, nil
		}
		items = append(items, item)
	}
	return items, false, nil
}
