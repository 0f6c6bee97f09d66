package cli

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
)

// limitFlags are --limit and --all, for lists that may be long.
type limitFlags struct {
	limit int
	all   bool
}

func (l *limitFlags) addTo(cmd *cobra.Command, limit int) {
	cmd.Flags().IntVar(&l.limit, "limit", limit, "show at most `N`")
	cmd.Flags().BoolVar(&l.all, "all", false, "show every match")
	cmd.MarkFlagsMutuallyExclusive("limit", "all")
}

func (l *limitFlags) most() (int, error) {
	if l.all {
		return math.MaxInt, nil
	}
	if l.limit < 1 {
		return 0, usagef("--limit must be at least 1: for no limit, use --all")
	}
	return l.limit, nil
}

// Which way from now a timeFlag's duration goes.
const (
	ago   = -1
	ahead = 1
)

// A timeFlag takes a time, a date in UTC, or a duration from now.
type timeFlag struct {
	at        *time.Time
	direction int
}

func (f timeFlag) Set(text string) error {
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if t, err := time.Parse(layout, text); err == nil {
			*f.at = t
			return nil
		}
	}
	d, err := parseSpan(text)
	if err != nil {
		return errors.New("want a duration such as 12h or 90d, a date such as 2026-03-01, or a time such as 2026-03-01T09:30:00Z")
	}
	*f.at = time.Now().Add(time.Duration(f.direction) * d)
	return nil
}

func (f timeFlag) String() string { return formatTime(*f.at) }
func (f timeFlag) Type() string   { return "WHEN" }

// A secondsFlag takes a duration, and keeps it in seconds.
type secondsFlag struct{ seconds *int }

func (f secondsFlag) Set(text string) error {
	d, err := parseSpan(text)
	*f.seconds = int(math.Ceil(d.Seconds()))
	return err
}

func (f secondsFlag) String() string { return strconv.Itoa(*f.seconds) }
func (f secondsFlag) Type() string   { return "DURATION" }

// parseSpan reads a positive duration, as Go writes it or in whole days.
func parseSpan(text string) (time.Duration, error) {
	d, err := time.ParseDuration(text)
	if number, ok := strings.CutSuffix(text, "d"); ok {
		var days uint64
		days, err = strconv.ParseUint(number, 10, 16)
		d = time.Duration(days) * 24 * time.Hour
	}
	if err != nil || d <= 0 {
		return 0, errors.New("want a duration such as 30m, 12h or 7d")
	}
	return d, nil
}

// optional returns an argument that may have been left out.
func optional(args []string, i int) string {
	if i < len(args) {
		return args[i]
	}
	return ""
}
