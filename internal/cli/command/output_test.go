package command

import (
	"strings"
	"testing"
)

func TestTablesAreCutToTheTerminal(t *testing.T) {
	table := "ID  TEXT\na   short\nb   " + strings.Repeat("é", 50) + "\n"
	for width, kept := range map[int]int{40: 35, 10: 29} {
		if got, want := clipLines(table, width), "ID  TEXT\na   short\nb   "+strings.Repeat("é", kept)+"…\n"; got != want {
			t.Errorf("at %d columns: got\n%swant\n%s", width, got, want)
		}
	}
}
