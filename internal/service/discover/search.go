// Package discover finds and reads skills. Lists, searches and latest descriptors come from the
// catalog in memory. Older versions and ranges come from the database.
package discover

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/skillregistry/skill-registry/internal/catalog"
	"github.com/skillregistry/skill-registry/internal/search"
	"github.com/skillregistry/skill-registry/internal/service/auth"
	"github.com/skillregistry/skill-registry/internal/service/request"
	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/skill"
	"github.com/skillregistry/skill-registry/wire"
)

const (
	maxQueryLength     = 2000
	maxFilterValues    = 100
	defaultSearchLimit = 20
)

// A Query asks for skills, as a user wrote it. With no Text and no Limit it asks for all matches.
type Query struct {
	Text string
	catalog.Filter
	request.Page
}

// A Listing is a page of skills, or all of them.
type Listing struct {
	*catalog.Listing
	NextCursor string
}

// Search returns the skills that the caller may see and that match: by rank if there is text, and
// otherwise by id.
func Search(s auth.Session, ask Query) (Listing, error) {
	q, err := ask.check(s.Edition())
	if err != nil {
		return Listing{}, err
	}
	list := "skills"
	if q.Text != "" {
		list = "search"
	}
	if ask.Cursor != "" {
		q.After = &search.Position{}
	}
	if _, err := ask.Open(list, q.After); err != nil {
		return Listing{}, err
	}
	found, err := s.Catalog().List(s.Caller, q)
	if err != nil {
		return Listing{}, err
	}
	listing := Listing{Listing: found}
	if found.Next != nil {
		listing.NextCursor = request.Cursor(list, found.Next)
	}
	return listing, nil
}

// Index returns all the skills of some types that the caller may see: one account's, or with no account everyone's.
func Index(s auth.Session, account string, types []string) (Listing, error) {
	filter := catalog.Filter{Types: types}
	if account != "" {
		if !s.Catalog().HasAccount(account) {
			return Listing{}, policy.NotFound("account", account)
		}
		filter.Accounts = []string{account}
	}
	return Search(s, Query{Filter: filter})
}

// Count counts the matches of a search by type, access and tag.
func Count(s auth.Session, ask Query) (*catalog.Counts, error) {
	q, err := ask.check(s.Edition())
	if err != nil {
		return nil, err
	}
	return s.Catalog().Count(s.Caller, q)
}

func (ask *Query) check(edition skill.Edition) (*catalog.Query, error) {
	q := &catalog.Query{Text: strings.TrimSpace(ask.Text), Filter: ask.Filter, Limit: ask.Limit}
	if n := utf8.RuneCountInString(ask.Text); n > maxQueryLength {
		most := fmt.Sprint(maxQueryLength, " characters")
		return nil, policy.Invalid("/q", "exceeds the limit of "+most, "at most "+most, n)
	}
	if q.Text != "" && q.Limit == 0 {
		q.Limit = defaultSearchLimit
	}
	if n := len(q.Types) + len(q.Access) + len(q.Auth) + len(q.Tags) + len(q.Accounts) + len(q.Prefixes); n > maxFilterValues {
		most := fmt.Sprint(maxFilterValues, " values")
		return nil, policy.Invalid("", "the filters exceed the limit of "+most, "at most "+most, n)
	}
	var err error
	if q.Types, err = allOf("/type", q.Types, skill.CapabilityTypes()); err != nil {
		return nil, err
	}
	if q.Access, err = allOf("/access", q.Access, skill.AccessLevels()); err != nil {
		return nil, err
	}
	if q.Auth, err = allOf("/auth", q.Auth, skill.AuthTypes()); err != nil {
		return nil, err
	}
	q.Accounts, q.Prefixes = keys(q.Accounts), keys(q.Prefixes)
	if q.Trust != "" {
		if !edition.Traits().Proofs {
			return nil, policy.Invalid("/trust", "applies only to the signed edition, which this registry doesn't serve",
				"no trust filter", q.Trust)
		}
		if q.Trust, err = policy.OneOf("/trust", q.Trust, []string{wire.Verified, wire.Unverified}); err != nil {
			return nil, err
		}
	}
	return q, checkProtocol(edition, q.Protocol)
}

func allOf[T ~string](path string, values []string, known []T) ([]string, error) {
	for _, value := range values {
		if _, err := policy.OneOf(path, value, known); err != nil {
			return nil, err
		}
	}
	return keys(values), nil
}

func keys(values []string) []string {
	var out []string
	for _, value := range values {
		out = append(out, policy.Key(value))
	}
	return out
}

// checkProtocol checks the form of a consumer's protocol version, if it gave one.
func checkProtocol(edition skill.Edition, version string) error {
	if version != "" && (len(version) > 64 || !edition.IsProtocolVersion(version)) {
		example := edition.Traits().ProtocolVersion
		return policy.Invalid("/protocol", "must be a protocol version, such as "+example, "a version such as "+example, version)
	}
	return nil
}
