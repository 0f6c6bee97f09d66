package command

import (
	"iter"
)

// A View is how a list looks as a table.
type View[T any] struct {
	Plural  string
	Columns []string
	Row     func(T) []string
}

// Print prints the first items of a list, as a table or as a JSON array, and says so if there are more.
func (v View[T]) Print(a *App, list iter.Seq2[T, error], most int) error {
	done := a.Progress("Fetching %s", v.Plural)
	items, more, err := collect(list, most)
	done()
	if err != nil {
		return err
	}
	if more {
		defer a.Note("There are more %s: add --all or --limit N.", v.Plural)
	}
	if a.JSON {
		return a.PrintJSON(items)
	}
	if len(items) == 0 {
		a.Note("No %s.", v.Plural)
		return nil
	}
	rows := [][]string{v.Columns}
	for _, item := range items {
		rows = append(rows, v.Row(item))
	}
	return a.Table(rows, false)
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
