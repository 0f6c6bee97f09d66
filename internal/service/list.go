package service

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/skillregistry/skill-registry/internal/catalog"
	"github.com/skillregistry/skill-registry/internal/search"
	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/skill"
	"github.com/skillregistry/skill-registry/wire"
)

const (
	maxQueryLength  = 2000
	maxFilterValues = 100
)

// A Search asks for skills, as a user wrote it. With no Text and no Limit it asks for all matches.
type Search struct {
	Text string
	catalog.Filter
	Paging
}

// A Listing is a page of skills, or all of them.
type Listing struct {
	*catalog.Listing
	NextCursor string
}

// List returns the skills that the caller may see and that match: by rank if there is text, and
// otherwise by id.
func (s Session) List(ask Search) (Listing, error) {
	q, err := s.query(ask)
	if err != nil {
		return Listing{}, err
	}
	list := "skills"
	if q.Text != "" {
		list = "search"
	}
	if ask.Cursor != "" {
		q.After = &search.Position{}
		if err := decodeCursor(list, ask.Cursor, q.After); err != nil {
			return Listing{}, err
		}
	}
	found, err := s.svc.catalog.List(s.Caller, q)
	if err != nil {
		return Listing{}, err
	}
	listing := Listing{Listing: found}
	if found.Next != nil {
		listing.NextCursor = encodeCursor(list, found.Next)
	}
	return listing, nil
}

// Count counts the matches of a search by type, access and tag.
func (s Session) Count(ask Search) (*catalog.Counts, error) {
	q, err := s.query(ask)
	if err != nil {
		return nil, err
	}
	return s.svc.catalog.Count(s.Caller, q)
}

// Domains returns an account's verified domains, or NOT_FOUND. Accounts' names are public.
func (s Session) Domains(account string) ([]string, error) {
	if !s.svc.catalog.HasAccount(account) {
		return nil, policy.NotFound("account", account)
	}
	return s.svc.catalog.Domains(account), nil
}

func (s Session) query(ask Search) (*catalog.Query, error) {
	q := &catalog.Query{Text: strings.TrimSpace(ask.Text), Filter: ask.Filter, Limit: ask.Limit}
	if n := utf8.RuneCountInString(ask.Text); n > maxQueryLength {
		return nil, policy.Invalid("/q", fmt.Sprintf("exceeds the limit of %d characters", maxQueryLength), fmt.Sprintf("at most %d characters", maxQueryLength), n)
	}
	if q.Text != "" && q.Limit == 0 {
		q.Limit = defaultSearchLimit
	}
	if n := len(q.Types) + len(q.Access) + len(q.Auth) + len(q.Tags) + len(q.Accounts) + len(q.Prefixes); n > maxFilterValues {
		return nil, policy.Invalid("", fmt.Sprintf("the filters exceed the limit of %d values", maxFilterValues), fmt.Sprintf("at most %d values", maxFilterValues), n)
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
		if !s.svc.Edition.Traits().Proofs {
			return nil, policy.Invalid("/trust", "applies only to the signed edition, which this registry doesn't serve", "no trust filter", q.Trust)
		}
		if q.Trust, err = policy.OneOf("/trust", q.Trust, []string{wire.Verified, wire.Unverified}); err != nil {
			return nil, err
		}
	}
	return q, s.checkProtocol(q.Protocol)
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
func (s Session) checkProtocol(version string) error {
	if version != "" && (len(version) > 64 || !s.svc.Edition.IsProtocolVersion(version)) {
		example := s.svc.Edition.Traits().ProtocolVersion
		return policy.Invalid("/protocol", "must be a protocol version, such as "+example, "a version such as "+example, version)
	}
	return nil
}
