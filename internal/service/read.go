package service

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/skillregistry/skill-registry/internal/catalog"
	"github.com/skillregistry/skill-registry/internal/diff"
	"github.com/skillregistry/skill-registry/internal/version"
	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/skill"
	"github.com/skillregistry/skill-registry/store"
	"github.com/skillregistry/skill-registry/wire"
)

// A Descriptor is one version's stored bytes, and its standing.
type Descriptor struct {
	ID, Account, Version string
	Status               wire.Status
	Reason               string
	Digest               string
	Trust                *wire.Trust
	Body                 []byte
}

// Descriptor returns a version of a skill: the latest if want is empty, else that exact version,
// or the highest in that range. If the consumer gives its protocol version, the descriptor must suit it.
func (s Session) Descriptor(ctx context.Context, id, want, protocol string) (*Descriptor, error) {
	if err := s.checkProtocol(protocol); err != nil {
		return nil, err
	}
	choice, err := parseChoice("/version", want)
	if err != nil {
		return nil, err
	}
	d, err := s.descriptor(ctx, id, choice)
	if err != nil || protocol == "" {
		return d, err
	}
	var head struct{ Protocol skill.Protocol }
	if err := json.Unmarshal(d.Body, &head); err != nil {
		return nil, err
	}
	return d, s.svc.Edition.CheckCompatible(head.Protocol.Version, protocol)
}

// descriptor answers from memory where it can: that is, for the latest version.
func (s Session) descriptor(ctx context.Context, id string, choice choice) (*Descriptor, error) {
	e, sight, err := s.svc.catalog.Lookup(s.Caller, policy.Key(id))
	switch {
	case err != nil:
		return nil, err
	case e == nil && !choice.exact:
		return nil, policy.NoSkill(id, choice.text)
	case e != nil && (choice.text == "" || choice.exact && version.Names(choice.text, e.Version())):
		if err := s.MayRead(sight, id, choice.text); err != nil {
			return nil, err
		}
		if body := s.svc.catalog.Body(e); body != nil {
			return &Descriptor{e.ID(), e.Account(), e.Version(), e.Status(), e.Reason(), e.Digest(), e.Trust.At(time.Now()), body}, nil
		}
	}
	var d *Descriptor
	err = s.read(ctx, func(tx *store.Tx) error {
		h, err := s.history(tx, id, choice.only())
		if err != nil {
			return err
		}
		v, err := h.open(tx, choice)
		if err != nil {
			return err
		}
		s.svc.catalog.Offer(v.Key, v.Digest, v.Body)
		d = &Descriptor{h.Skill.ID, h.Skill.Account, v.Version, v.Status, v.Reason, v.Digest, v.Trust.At(time.Now()), v.Body}
		return nil
	})
	return d, err
}

// Body returns the descriptor of a hit that the caller may read.
func (s Session) Body(ctx context.Context, hit catalog.Hit) ([]byte, error) {
	if err := s.MayRead(hit.Sight, hit.ID(), ""); err != nil {
		return nil, err
	}
	if body := s.svc.catalog.Body(hit.Entry); body != nil {
		return body, nil
	}
	d, err := s.descriptor(ctx, hit.ID(), choice{text: hit.Version(), exact: true})
	if err != nil {
		return nil, err
	}
	return d.Body, nil
}

// Versions lists the versions of a skill that the caller may see, highest first.
func (s Session) Versions(ctx context.Context, id string, paging Paging) (*wire.VersionList, error) {
	var below string
	if err := decodeCursor("versions", paging.Cursor, &below); err != nil {
		return nil, err
	}
	var versions []wire.Version
	err := s.read(ctx, func(tx *store.Tx) error {
		h, err := s.history(tx, id, "")
		if err != nil {
			return err
		}
		if h.sight(h.face) == policy.Hidden {
			return policy.NoSkill(id, "")
		}
		versions = []wire.Version{}
		for _, v := range h.Versions {
			if h.sight(v) != policy.Hidden && (below == "" || v.SortKey < below) && len(versions) <= paging.limit() {
				versions = append(versions, h.describe(v))
			}
		}
		return nil
	})
	page := cutPage("versions", versions, paging.limit(), func(v wire.Version) any { return version.Key(v.Version) })
	return &wire.VersionList{Versions: page.Items, NextCursor: page.NextCursor}, err
}

// Diff compares two versions of a skill, each chosen as for Descriptor. From is required.
func (s Session) Diff(ctx context.Context, id, from, to string) (*wire.Diff, error) {
	if from == "" {
		return nil, policy.Invalid("/from", "is required", "a version or a range", "missing")
	}
	older, err := parseChoice("/from", from)
	if err != nil {
		return nil, err
	}
	newer, err := parseChoice("/to", to)
	if err != nil {
		return nil, err
	}
	var a, b *store.Version
	err = s.read(ctx, func(tx *store.Tx) error {
		h, err := s.history(tx, id, "")
		if err == nil {
			a, err = h.open(tx, older)
		}
		if err == nil {
			b, err = h.open(tx, newer)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return new(diff.Compare(a.Body, b.Body)), nil
}

// A choice is the latest version, an exact one or a range.
type choice struct {
	text   string
	exact  bool
	within version.Range
}

func parseChoice(path, text string) (choice, error) {
	if text == "" || text == "latest" {
		return choice{}, nil
	}
	// A "+" that wasn't escaped in a query arrives as a space.
	if exact := strings.Replace(text, " ", "+", 1); len(exact) <= version.MaxLength && skill.IsVersion(exact) {
		return choice{text: exact, exact: true}, nil
	}
	within, err := version.ParseRange(text)
	if err != nil {
		return choice{}, policy.Invalid(path, "must be a version, such as 1.2.0, or a range, such as ^1.2", "a version or a range", text)
	}
	return choice{text: text, within: within}, nil
}

// only is the sort key to which a history can be confined, or "".
func (c choice) only() string {
	if c.exact {
		return version.Key(c.text)
	}
	return ""
}

// A history is a skill as one caller may see it, judged by the grants that were read with it.
type history struct {
	*store.History
	session Session
	id      string         // as the caller spelled it
	face    *store.Version // nil if the skill has no version
	covered bool
}

func (s Session) history(tx *store.Tx, id, only string) (*history, error) {
	stored, err := tx.History(policy.Key(id), only)
	if err != nil {
		return nil, err
	}
	h := &history{History: stored, session: s, id: id}
	if stored.Skill != nil {
		h.covered = s.Reach(stored.Grants).Covers(stored.Skill.Account, stored.Skill.Key)
		h.face = h.find(func(v *store.Version) bool { return v.SortKey == stored.Skill.Face })
	}
	return h, nil
}

func (h *history) find(match func(*store.Version) bool) *store.Version {
	if i := slices.IndexFunc(h.Versions, match); i >= 0 {
		return h.Versions[i]
	}
	return nil
}

// sight is Hidden for nil, so that what is missing and what is hidden take one path.
func (h *history) sight(v *store.Version) policy.Sight {
	if v == nil || h.face == nil {
		return policy.Hidden
	}
	return policy.SightOf(h.session.svc.Edition, h.covered, h.face.Access, v.Access)
}

// open returns the chosen version with its body, if the caller may read it.
func (h *history) open(tx *store.Tx, c choice) (*store.Version, error) {
	v := h.find(func(v *store.Version) bool {
		switch {
		case c.exact:
			return version.Names(c.text, v.Version)
		case c.text == "":
			return v == h.face && v.Live()
		default:
			return v.Live() && h.sight(v) != policy.Hidden && c.within.Contains(v.Version)
		}
	})
	if err := h.session.MayRead(h.sight(v), h.id, c.text); err != nil {
		return nil, err
	}
	return v, tx.ReadBody(v)
}

func (h *history) describe(v *store.Version) wire.Version {
	out := wire.Version{
		Version: v.Version, Status: v.Status, Reason: v.Reason, Latest: v == h.face && v.Live(), Access: v.Access, PublishedAt: v.PublishedAt.UTC(),
	}
	if h.sight(v) == policy.Readable {
		out.Digest, out.Trust = v.Digest, v.Trust.At(time.Now())
	}
	return out
}
