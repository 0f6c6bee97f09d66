package demo

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/skillregistry/skill-registry/internal/db"
	"github.com/skillregistry/skill-registry/internal/jsondoc"
	"github.com/skillregistry/skill-registry/internal/service/publish"
	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/proof"
	"github.com/skillregistry/skill-registry/skill"
	"github.com/skillregistry/skill-registry/wire"
)

// Publish gives the examples to a registry that has never held a skill. In any other, it only keeps
// those that are there callable. Versions never change, so where the demo has moved, it adds one.
func (d *Demo) Publish(ctx context.Context, publisher *publish.Service) error {
	var due []skill.Descriptor
	err := d.db.Read(ctx, func(tx *db.Tx) error {
		used, err := tx.HasSkills()
		if due = d.examples; err != nil || !used {
			return err
		}
		due, err = d.successors(tx)
		return err
	})
	if err != nil || len(due) == 0 {
		return err
	}
	descriptors := make([][]byte, len(due))
	for i, example := range due {
		if descriptors[i], err = jsondoc.Encode(example); err == nil && d.key != nil {
			// Nothing renews the proof, so it lasts as long as a demo might run.
			descriptors[i], err = proof.Sign(descriptors[i], d.key, time.Now().Add(-time.Hour), time.Now().AddDate(100, 0, 0))
		}
		if err != nil {
			return err
		}
	}
	return publisher.Seed(ctx, descriptors)
}

// successors returns the examples that need a new version, under its number.
func (d *Demo) successors(tx *db.Tx) (due []skill.Descriptor, _ error) {
	for _, example := range d.examples {
		stored, err := d.read(tx, example.ID)
		if err != nil {
			return nil, err
		}
		i := slices.IndexFunc(stored, func(s skill.Descriptor) bool { return d.madeFrom(s, example) })
		var major, minor, patch int
		switch {
		case i >= 0 && stored[i].Endpoint.URL != example.Endpoint.URL:
			_, _ = fmt.Sscanf(stored[i].Version, "%d.%d.%d", &major, &minor, &patch)
			example.Version = fmt.Sprintf("%d.%d.%d", major, minor, patch+1)
		case len(stored) > 0 && isFictional(stored[0], example):
			_, _ = fmt.Sscanf(example.Version, "%d", &major)
			example.Version = fmt.Sprintf("%d.0.0", major+1)
		default:
			continue
		}
		due = append(due, example)
	}
	return due, nil
}

// read returns a skill's active versions, the highest first. It returns none unless the highest of all is
// the demo's own, so a skill that someone has retired, transferred or taken further is left as it is.
func (d *Demo) read(tx *db.Tx, id string) (active []skill.Descriptor, _ error) {
	h, err := tx.History(policy.Key(id), db.Window{})
	if err != nil || len(h.Versions) == 0 || h.Skill.Account != policy.AdminAccount || h.Versions[0].Status != wire.Active {
		return nil, err
	}
	for _, v := range h.Versions {
		var stored skill.Descriptor
		if err := tx.ReadBody(v); err != nil {
			return nil, err
		}
		if json.Unmarshal(v.Body, &stored) == nil && v.Status == wire.Active {
			active = append(active, stored)
		}
	}
	isOwn := func(example skill.Descriptor) bool {
		return isFictional(active[0], example) || d.madeFrom(active[0], example)
	}
	if len(active) == 0 || !slices.ContainsFunc(d.examples, isOwn) {
		return nil, nil
	}
	return active, nil
}

// madeFrom knows an example by the end of its endpoint, wherever the demo was when it was published.
// A version that someone has given another access is theirs.
func (d *Demo) madeFrom(stored, example skill.Descriptor) bool {
	return stored.Access == example.Access && strings.HasSuffix(stored.Endpoint.URL, strings.TrimPrefix(example.Endpoint.URL, d.url))
}

// isFictional recognises an example as the first release published it, with a provider that never existed.
func isFictional(stored, example skill.Descriptor) bool {
	u, err := url.Parse(stored.Endpoint.URL)
	return err == nil && stored.ID == example.ID && stored.Version == example.Version &&
		strings.HasSuffix(u.Hostname(), ".example") && !strings.HasSuffix(u.Path, "/skills/"+example.ID)
}
