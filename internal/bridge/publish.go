package bridge

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"net/http"
	"slices"
	"strings"

	"github.com/skillregistry/skill-registry/client"
	"github.com/skillregistry/skill-registry/internal/diff"
	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/skill"
	"github.com/skillregistry/skill-registry/wire"
)

// goneReason marks a deprecation as a bridge's, which it may undo. A person's it leaves alone.
const goneReason = "The bridged service no longer offers this operation."

// maxRounds bounds the tries at a version number, of which another replica may take one, and an erased version another.
const maxRounds = 20

// A release is a skill on its way to the registry, as one version.
type release struct {
	*bridged
	version string
	body    []byte
}

// A tally counts what publishing did.
type tally struct {
	published, pending, unchanged, refused int
	firstRefusal                           error
}

// publish brings the registry in step with what is offered. One skill's refusal stops no other.
func (b *bridge) publish(ctx context.Context, offered *offering) error {
	if b.registry == nil {
		return nil
	}
	listed := map[string]wire.Entry{}
	for entry, err := range b.registry.Skills(ctx, client.Query{Prefixes: []string{b.Prefix}, Details: true}) {
		if err != nil {
			return err
		}
		listed[policy.Key(entry.ID)] = entry
	}
	var t tally
	var queue []*release
	for _, s := range offered.skills {
		// A registry takes the same content again, and refuses other content under the same version.
		// So the first try is the version that is there, which also renews its proof.
		entry := listed[policy.Key(s.id())]
		r := &release{bridged: s}
		if err := b.number(r, cmp.Or(entry.Version, firstVersion)); err != nil {
			return err
		}
		if entry.Details == nil || entry.Details.Digest != policy.Digest(r.body) {
			queue = append(queue, r)
		} else {
			t.unchanged, b.versions[s.id()] = t.unchanged+1, r.version
		}
	}
	for round := 1; len(queue) > 0; round++ {
		var err error
		if queue, err = b.upload(ctx, queue, round == maxRounds, &t); err != nil {
			return err
		}
	}
	if t.refused > 0 && t.refused == len(offered.skills) {
		return b.withKeyHint(t.firstRefusal)
	}
	if err := b.retire(ctx, offered, listed); err != nil {
		return err
	}
	b.report(t)
	return b.serve(offered)
}

// withKeyHint names the flag, if a registry has refused the edition that the bridge speaks.
func (b *bridge) withKeyHint(err error) error {
	refusal, ok := errors.AsType[*skill.Error](err)
	switch {
	case !ok || !slices.ContainsFunc(refusal.Fields(), func(f skill.FieldError) bool { return f.Path == "/protocol/version" }):
		return err
	case b.Key == nil:
		return fmt.Errorf("the registry is of the signed edition, so give the bridge a signing key with --key: %w", err)
	default:
		return fmt.Errorf("the registry is of the standard edition, so leave out --key: %w", err)
	}
}

func (b *bridge) number(r *release, version string) (err error) {
	if r.version, r.body = version, r.descriptor; version != firstVersion {
		r.body, err = b.provider.Describe(r.at(version))
	}
	return err
}

// upload publishes releases, and returns those that must be tried again under a new number.
func (b *bridge) upload(ctx context.Context, queue []*release, last bool, t *tally) (again []*release, _ error) {
	for len(queue) > 0 {
		var lines []byte
		n := 0
		for ; n < min(len(queue), policy.MaxBatchLines) && len(lines)+len(queue[n].body) < policy.MaxBatchBytes; n++ {
			lines = append(append(lines, queue[n].body...), '\n')
		}
		batch, err := b.registry.PublishBatch(ctx, lines, client.PublishOptions{})
		if err != nil {
			return nil, err
		}
		if len(batch.Results) != n {
			return nil, fmt.Errorf("the registry answered for %d of %d descriptors", len(batch.Results), n)
		}
		for i, result := range batch.Results {
			if !isTaken(result.Error) || last {
				b.count(queue[i], result, t)
				continue
			}
			if err := b.renumber(ctx, queue[i]); err != nil {
				if !isRefusal(err) {
					return nil, err
				}
				b.refuse(queue[i].id(), err, t)
				continue
			}
			again = append(again, queue[i])
		}
		queue = queue[n:]
	}
	return again, nil
}

func isTaken(refusal *skill.Error) bool {
	if refusal == nil {
		return false
	}
	reason := refusal.Reason()
	return reason == "version_exists" || reason == "version_deleted" || reason == "build_metadata"
}

// renumber compares a release with the highest version, which may be yanked or await a review,
// and gives it the number that follows. If they are the same, that is its number.
func (b *bridge) renumber(ctx context.Context, r *release) error {
	highest, breaking := "", true // with every version erased, nothing says that callers are safe
	for v, err := range b.registry.Versions(ctx, r.id()) {
		if err != nil && !errors.Is(err, skill.CodeSkillNotFound) {
			return err
		}
		highest = v.Version
		break
	}
	if highest != "" {
		stored, err := b.registry.Get(ctx, r.id(), client.GetOptions{Version: highest})
		if err != nil {
			return err
		}
		if home := homeOf(stored.Descriptor); strings.HasSuffix(home, "#"+b.Prefix) {
			b.homes[home] = true
		}
		change := diff.Compare(stored.Descriptor, r.body)
		if len(change.Changes) == 0 && highest != r.version {
			return b.number(r, highest)
		}
		breaking = change.Breaking || isRiskier(stored.Descriptor, r.Descriptor.Tags)
		for _, c := range change.Changes {
			if c.Uncertain {
				b.Log.Once("%s takes a major version to be safe: %s", r.id(), c.Message)
			}
		}
	}
	return b.number(r, nextVersion(highest, r.version, breaking))
}

// isRiskier reports whether a skill may now do more than its earlier tags told callers.
func isRiskier(earlier []byte, tags []string) bool {
	was := decode(earlier).Tags
	return slices.Contains(was, tagReadOnly) && !slices.Contains(tags, tagReadOnly) ||
		!slices.Contains(was, tagDestructive) && slices.Contains(tags, tagDestructive)
}

// nextVersion returns the minor or major after the highest version, or after the one that was
// tried if that is higher, as the number of an erased version is.
func nextVersion(highest, tried string, breaking bool) string {
	major, minor := majorMinor(cmp.Or(highest, tried))
	if triedMajor, triedMinor := majorMinor(tried); cmp.Or(triedMajor.Cmp(major), triedMinor.Cmp(minor)) > 0 {
		major, minor = triedMajor, triedMinor
	}
	if one := big.NewInt(1); breaking {
		major, minor = major.Add(major, one), new(big.Int)
	} else {
		minor.Add(minor, one)
	}
	return fmt.Sprintf("%s.%s.0", major, minor)
}

func majorMinor(version string) (major, minor *big.Int) {
	parts := strings.SplitN(version+"..", ".", 3)
	major, minor = new(big.Int), new(big.Int)
	major.SetString(parts[0], 10)
	minor.SetString(parts[1], 10)
	return major, minor
}

func (b *bridge) count(r *release, result wire.BatchResult, t *tally) {
	switch {
	case result.Error != nil:
		b.refuse(r.id(), result.Error, t)
		return
	case result.Status == http.StatusCreated:
		t.published++
		if r.version != firstVersion {
			b.Log.Printf("published %s %s", r.id(), r.version)
		}
	case result.Status == http.StatusAccepted:
		t.pending++
	default:
		t.unchanged++
	}
	b.versions[r.id()] = r.version
	for _, warning := range result.Warnings {
		if warning.Code == wire.WarnUnverified { // the same for every skill
			b.Log.Once("warning: %s", warning.Message)
		} else {
			b.Log.Once("warning: %s: %s: %s", r.id(), warning.Path, warning.Message)
		}
	}
}

// refuse names only the first few, as one cause, such as a prefix of another account's, may fail thousands.
func (b *bridge) refuse(id string, err error, t *tally) {
	const named = 20
	t.firstRefusal = cmp.Or(t.firstRefusal, fmt.Errorf("the registry refused every skill: %w", err))
	if t.refused++; t.refused <= named {
		b.Log.Once("refused %s: %v", id, err)
	}
}

// retire deprecates the skills whose operations are gone or excluded, and reinstates those that have come back.
// One that is unserved because of a fault is only named, as the fault may soon be mended.
func (b *bridge) retire(ctx context.Context, offered *offering, listed map[string]wire.Entry) error {
	for _, s := range offered.skills {
		entry := listed[policy.Key(s.id())]
		delete(listed, policy.Key(s.id()))
		if entry.Details != nil && entry.Details.Reason == goneReason && entry.Version == b.versions[s.id()] {
			if err := b.setStatus(ctx, entry, wire.StatusChange{Status: wire.Active}); err != nil {
				return err
			}
		}
	}
	for key, entry := range listed {
		if entry.Details == nil || entry.Details.Status != wire.Active {
			continue
		}
		ours, err := b.wasServedHere(ctx, entry)
		if ours && offered.mayHave(key) {
			b.Log.Once("warning: %s %s stays active, but can't be called while a part of the source is skipped", entry.ID, entry.Version)
		} else if ours {
			err = b.setStatus(ctx, entry, wire.StatusChange{Status: wire.Deprecated, Reason: goneReason})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (o *offering) mayHave(key string) bool {
	for _, prefix := range o.unreached {
		if strings.HasPrefix(key, prefix) {
			return true
		}
	}
	return o.present[key]
}

// wasServedHere reports whether a skill is this bridge's, as people and other bridges may share the prefix.
func (b *bridge) wasServedHere(ctx context.Context, entry wire.Entry) (bool, error) {
	stored, err := b.registry.Get(ctx, entry.ID, client.GetOptions{Version: entry.Version})
	switch {
	case isRefusal(err):
		return false, nil
	case err != nil:
		return false, err
	}
	return b.homes[homeOf(stored.Descriptor)], nil
}

// homeOf returns what a descriptor has in the place of a bridge's home.
func homeOf(descriptor []byte) string { return *cmp.Or(decode(descriptor).Provider.URL, new("")) }

func decode(descriptor []byte) (d skill.Descriptor) {
	_ = json.Unmarshal(descriptor, &d) // a registry has admitted it
	return d
}

// isRefusal reports whether the registry answered no about one skill, so that asking again is of no use.
func isRefusal(err error) bool {
	return errors.Is(err, skill.CodeSkillNotFound) || errors.Is(err, skill.CodePermissionDenied)
}

func (b *bridge) setStatus(ctx context.Context, entry wire.Entry, change wire.StatusChange) error {
	_, err := b.registry.SetStatus(ctx, entry.ID, entry.Version, change, client.VersionOptions{})
	switch {
	case isRefusal(err):
		b.Log.Once("warning: %s %s should be %s: %v", entry.ID, entry.Version, change.Status, err)
	case err != nil:
		return err
	default:
		b.Log.Printf("%s %s is now %s", entry.ID, entry.Version, change.Status)
	}
	return nil
}

func (b *bridge) report(t tally) {
	line := fmt.Sprintf("%s: %d published, %d unchanged", b.registry.URL(), t.published, t.unchanged)
	if t.pending > 0 {
		line += fmt.Sprintf(", %d awaiting review", t.pending)
	}
	if t.refused > 0 {
		line += fmt.Sprintf(", %d refused", t.refused)
	}
	b.Log.Printf("%s", line)
}
