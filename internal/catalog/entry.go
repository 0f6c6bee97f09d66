package catalog

import (
	"bytes"
	"log/slog"
	"net/url"
	"runtime"
	"time"
	"unique"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/skillregistry/skill-registry/internal/search"
	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/skill"
	"github.com/skillregistry/skill-registry/store"
	"github.com/skillregistry/skill-registry/wire"
)

// inlineBodyBytes is the largest descriptor that is kept in its entry. Most are smaller, so most
// reads need no cache, and a skill's cost in memory is still bounded.
const inlineBodyBytes = 3 << 10

// An Entry is a listed skill, at its latest version. It never changes once it is in the catalog.
type Entry struct {
	// encoded is the index entry as JSON, up to where its descriptor_url begins, and then the id.
	encoded []byte
	ID      string
	Key     string
	Account string
	Access  skill.Access
	body    []byte

	Version     string
	Status      wire.Status
	Reason      string
	Digest      string
	Protocol    string
	Trust       policy.Trust
	publishedAt int64 // Unix microseconds

	kind     skill.CapabilityType
	auth     skill.AuthType
	provider string
	host     string // of the endpoint
	tags     []string

	// doc is the entry's number in bitmaps and in the search index. A skill that strangers may
	// list but not read has a second number, stub, under which only its index entry is filed.
	// Each caller sees one of the two. Otherwise they are equal.
	doc, stub uint32
}

// AppendOpen appends the index entry as JSON, less its closing brace. SkillsURL is the start of
// every descriptor's URL, escaped for JSON. An id needs no escaping in either.
func (e *Entry) AppendOpen(buf []byte, skillsURL string) []byte {
	split := len(e.encoded) - len(e.ID)
	buf = append(buf, e.encoded[:split]...)
	buf = append(buf, skillsURL...)
	buf = append(buf, e.encoded[split:]...)
	return append(buf, '"')
}

// prefetch reads a byte of each cache line that a page will copy. These loads don't depend on each
// other, so the processor waits for them together, where copying would wait for one at a time.
func prefetch(hits []Hit) {
	var sum byte
	for _, hit := range hits {
		for i := 0; i < len(hit.encoded); i += 64 {
			sum += hit.encoded[i]
		}
	}
	runtime.KeepAlive(sum)
}

// IndexEntry returns the index entry. SkillsURL is the start of every descriptor's URL.
func (e *Entry) IndexEntry(skillsURL string) skill.IndexEntry {
	var entry skill.IndexEntry
	_ = json.Unmarshal(append(e.AppendOpen(nil, ""), '}'), &entry) // it was encoded from this type
	entry.DescriptorURL = skillsURL + e.ID
	return entry
}

// A change is the new state of one skill, made ready outside the lock.
type change struct {
	key              string
	entry            *Entry // nil if the skill isn't listed
	terms, stubTerms search.Terms
}

// summary is the part of a descriptor that the catalog needs.
type summary struct {
	Protocol struct {
		Version string `json:"version"`
	} `json:"protocol"`
	Name           string               `json:"name"`
	CapabilityType skill.CapabilityType `json:"capability_type"`
	Description    string               `json:"description"`
	Provider       struct {
		Name string `json:"name"`
	} `json:"provider"`
	Endpoint struct {
		URL string `json:"url"`
	} `json:"endpoint"`
	Inputs []struct {
		Name        string `json:"name"`
		Description string `json:"description"`
	} `json:"inputs"`
	Auth struct {
		Type skill.AuthType `json:"type"`
	} `json:"auth"`
	Tags []string `json:"tags"`
}

// A preparer turns stored rows into changes. It belongs to one goroutine.
type preparer struct {
	edition skill.Edition
	log     *slog.Logger
	analyze func(search.Text) search.Terms
	scratch []byte
}

func newPreparer(edition skill.Edition, log *slog.Logger, many bool) *preparer {
	if many { // an Analyzer is quicker, once its cache of words has filled
		return &preparer{edition: edition, log: log, analyze: search.NewAnalyzer().Analyze}
	}
	return &preparer{edition: edition, log: log, analyze: search.Analyze}
}

func (p *preparer) prepareAll(faces []store.Face) []change {
	changes := make([]change, len(faces))
	for i := range faces {
		changes[i] = p.prepare(&faces[i])
	}
	return changes
}

func (p *preparer) prepare(face *store.Face) change {
	c := change{key: face.Key}
	if !face.Live() {
		return c
	}
	var d summary
	if err := json.Unmarshal(face.Body, &d, jsontext.AllowDuplicateNames(true)); err != nil {
		p.log.Error("a stored descriptor is damaged, and is left out of the catalog", "id", face.ID)
		return c
	}
	e := &Entry{
		ID: face.ID, Key: face.Key, Account: intern(face.Account), Access: intern(face.Access),
		Version: face.Release.Version, Status: intern(face.Status), Reason: face.Reason, Digest: face.Digest,
		Protocol: intern(d.Protocol.Version), Trust: face.Trust, publishedAt: face.PublishedAt.UnixMicro(),
		kind: intern(d.CapabilityType), auth: intern(d.Auth.Type), provider: d.Provider.Name, tags: d.Tags,
	}
	if e.ID == e.Key {
		e.ID = e.Key // one string for both
	}
	if u, err := url.Parse(d.Endpoint.URL); err == nil {
		e.host = intern(u.Hostname())
	}
	if len(face.Body) <= inlineBodyBytes {
		e.body = face.Body
	}
	e.encoded = p.encode(e, &d)

	text := search.Text{ID: e.ID, Name: d.Name, Description: d.Description}
	if policy.SightOf(p.edition, false, e.Access) == policy.Listed {
		c.stubTerms = p.analyze(text)
	}
	text.Tags = d.Tags
	for _, input := range d.Inputs {
		text.Inputs = append(text.Inputs, search.Input(input))
	}
	c.entry, c.terms = e, p.analyze(text)
	return c
}

func (p *preparer) encode(e *Entry, d *summary) []byte {
	buf := p.scratch[:0]
	for _, field := range [...][2]string{
		{`{"id":`, e.ID}, {`,"name":`, d.Name}, {`,"capability_type":`, string(e.kind)},
		{`,"description":`, d.Description}, {`,"access":`, string(e.Access)}, {`,"version":`, e.Version},
	} {
		buf, _ = jsontext.AppendQuote(append(buf, field[0]...), field[1]) // admission refused invalid UTF-8
	}
	p.scratch = append(append(buf, `,"descriptor_url":"`...), e.ID...)
	return bytes.Clone(p.scratch)
}

// intern shares one copy of a value that many entries have.
func intern[T ~string](value T) T { return unique.Make(value).Value() }

// details is the entry's wire.Details for a caller with the given sight. Domains are the owner's
// verified ones.
func (e *Entry) details(sight policy.Sight, domains []string, now time.Time) *wire.Details {
	d := &wire.Details{Account: e.Account, Tags: []string{}, Status: e.Status, Reason: e.Reason, PublishedAt: time.UnixMicro(e.publishedAt).UTC()}
	if sight == policy.Readable {
		d.Provider, d.AuthType, d.Digest, d.Trust = e.provider, e.auth, e.Digest, e.Trust.At(now)
		d.Tags = append(d.Tags, e.tags...)
		d.VerifiedDomain = policy.VerifiedDomain(e.host, domains)
	}
	return d
}
