package command

import (
	"slices"
	"testing"

	"github.com/spf13/cobra"
)

func TestTheUsageLineDecidesHowManyArgumentsFit(t *testing.T) {
	for use, want := range map[string][]int{
		"whoami":                            {0},
		"init [FILE]":                       {0, 1},
		"get ID [VERSION]":                  {1, 2},
		"yank ID VERSION":                   {2},
		"remove ID|NAME":                    {1},
		"search [WORD...]":                  {0, 1, 2, 3, 4},
		"sign FILE...":                      {1, 2, 3, 4},
		"create NAME --scope SCOPES":        {1},
		"invoke {ID [VERSION] | FILE}":      {1, 2},
		"diff {ID FROM [TO] | FILE [FROM]}": {1, 2, 3},
	} {
		var got []int
		for n := range 5 {
			if checkArguments(&cobra.Command{Use: use}, make([]string, n)) == nil {
				got = append(got, n)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q takes %v arguments, want %v", use, got, want)
		}
	}
}
