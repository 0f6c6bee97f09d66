package command

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// LimitFlags are --limit and --all, for lists that may be long.
type LimitFlags struct {
	limit int
	all   bool
}

// AddTo adds the flags, with a default limit.
func (l *LimitFlags) AddTo(cmd *cobra.Command, limit int) {
	cmd.Flags().IntVar(&l.limit, "limit", limit, "show at most `N`")
	cmd.Flags().BoolVar(&l.all, "all", false, "show every match")
	cmd.MarkFlagsMutuallyExclusive("limit", "all")
}

// Most returns how many items to show.
func (l *LimitFlags) Most() (int, error) {
	if l.all {
		return math.MaxInt, nil
	}
	if l.limit < 1 {
		return 0, Usagef("--limit must be at least 1: for no limit, use --all")
	}
	return l.limit, nil
}

// PastTime is the value of a flag that takes a time, a date in UTC, or a duration back from now.
func PastTime(at *time.Time) pflag.Value { return timeFlag{at, -1} }

// FutureTime is like PastTime, but its duration goes forward.
func FutureTime(at *time.Time) pflag.Value { return timeFlag{at, 1} }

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

func (f timeFlag) String() string { return FormatTime(*f.at) }
func (f timeFlag) Type() string   { return "WHEN" }

// Seconds is the value of a flag that takes a duration, and keeps it in seconds.
func Seconds(seconds *int) pflag.Value { return secondsFlag{seconds} }

type secondsFlag struct{ seconds *int }

func (f secondsFlag) Set(text string) error {
	d, err := parseSpan(text)
	*f.seconds = int(math.Ceil(d.Seconds()))
	return err
}

func (f secondsFlag) String() string { return strconv.Itoa(*f.seconds) }
func (f secondsFlag) Type() string   { return "DURATION" }

// Span is the value of a flag that takes a duration, or 0 to turn something off.
func Span(d *time.Duration) pflag.Value { return spanFlag{d} }

type spanFlag struct{ d *time.Duration }

func (f spanFlag) Set(text string) (err error) {
	if *f.d = 0; text != "0" && text != "0s" {
		*f.d, err = parseSpan(text)
	}
	return err
}

func (f spanFlag) String() string {
	if *f.d == 0 {
		return "0"
	}
	return f.d.String()
}

func (f spanFlag) Type() string { return "DURATION" }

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

// Optional returns an argument that may have been left out.
func Optional(args []string, i int) string {
	if i < len(args) {
		return args[i]
	}
	return ""
}

// ParsePairs reads the KEY=VALUE values of a repeated flag. A value is taken whole, as it may hold commas and
// further equals signs. The two formats complain of a pair with no sign, and of a key that is given twice.
func ParsePairs(pairs []string, malformed, repeated string) (map[string]string, error) {
	values := map[string]string{}
	for _, pair := range pairs {
		key, value, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, Usagef(malformed, pair)
		}
		if _, twice := values[key]; twice {
			return nil, Usagef(repeated, key)
		}
		values[key] = value
	}
	return values, nil
}
