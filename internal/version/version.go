// Package version orders semantic versions and matches them against npm's ranges.
package version

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// MaxLength is the longest version that the registry admits.
const MaxLength = 128

// Key encodes a valid version so that byte order is SemVer precedence, for SQL to sort and page
// on. Versions that differ only in build metadata share a key. Keys are stored: never change this.
//
// A number is its length in three digits, then itself. Among pre-release identifiers, numbers
// start with "0" and words with "1", and "!" separates them as it is below every character of
// one. A stable version ends in "~", which is above "!".
func Key(version string) string {
	core, pre := split(version)
	var key []byte
	for number := range strings.SplitSeq(core, ".") {
		key = appendNumber(key, number)
	}
	if pre == "" {
		return string(append(key, '~'))
	}
	for identifier := range strings.SplitSeq(pre, ".") {
		if strings.Trim(identifier, "0123456789") == "" {
			key = appendNumber(append(key, "!0"...), identifier)
		} else {
			key = append(append(key, "!1"...), identifier...)
		}
	}
	return string(key)
}

func appendNumber(key []byte, digits string) []byte {
	return fmt.Appendf(key, "%03d%s", len(digits), digits)
}

func split(version string) (core, pre string) {
	version, _, _ = strings.Cut(version, "+")
	core, pre, _ = strings.Cut(version, "-")
	return core, pre
}

// Stable reports whether a valid version has no pre-release part.
func Stable(version string) bool {
	_, pre := split(version)
	return pre == ""
}

// Names reports whether asked, an exact version, means stored. Build metadata may be left off.
func Names(asked, stored string) bool {
	return asked == stored || strings.HasPrefix(stored, asked+"+")
}

// MayBreak reports whether going from one valid version to a higher one is a major bump.
// As in npm's "^", below 1.0.0 the first number that isn't 0 counts as the major.
func MayBreak(from, to string) bool {
	a, _ := split(from)
	b, _ := split(to)
	next := strings.Split(b, ".")
	for i, number := range strings.Split(a, ".") {
		if number != next[i] {
			return true
		}
		if number != "0" {
			break
		}
	}
	return false
}

// A Range is a set of versions in npm's syntax, such as "^1.2" or ">=1.0.0 <3 || 4.x".
type Range struct{ alternatives []alternative }

type alternative struct {
	constraints *semver.Constraints
	// As in npm, a pre-release matches only if the alternative names a pre-release of the same core.
	preReleaseCores map[string]bool
}

var (
	preReleaseInRange = regexp.MustCompile(`(\d+\.\d+\.\d+)-[0-9A-Za-z-]`)
	// The library reads this one as "any version".
	tildeZero = regexp.MustCompile(`~>?\s*v?0\.0\.0(\s|$)`)
)

// ParseRange reads a range.
func ParseRange(text string) (Range, error) {
	if len(text) > 4*MaxLength {
		return Range{}, errors.New("the range is too long")
	}
	var r Range
	for part := range strings.SplitSeq(text, "||") {
		constraints, err := semver.NewConstraint(tildeZero.ReplaceAllString(part, "0.0.x "))
		if err != nil {
			return Range{}, fmt.Errorf("parse range: %w", err)
		}
		a := alternative{constraints, map[string]bool{}}
		for _, match := range preReleaseInRange.FindAllStringSubmatch(part, -1) {
			a.preReleaseCores[match[1]] = true
		}
		r.alternatives = append(r.alternatives, a)
	}
	return r, nil
}

// Contains reports whether a valid version is in the range. One with a number beyond 64 bits is in none.
func (r Range) Contains(version string) bool {
	parsed, err := semver.StrictNewVersion(version)
	if err != nil {
		return false
	}
	core, pre := split(version)
	for _, a := range r.alternatives {
		if (pre == "" || a.preReleaseCores[core]) && a.constraints.Check(parsed) {
			return true
		}
	}
	return false
}
