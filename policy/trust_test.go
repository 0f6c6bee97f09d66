package policy_test

import (
	"testing"
	"time"

	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/wire"
)

func TestTrustFollowsTheClock(t *testing.T) {
	trust := policy.Trust{{Reason: "PROOF_NOT_YET_VALID", Until: now}, {Until: now.Add(time.Hour)}, {Reason: "PROOF_EXPIRED"}}
	for after, want := range map[time.Duration]wire.Trust{
		-1: {Status: wire.Unverified, Reason: "PROOF_NOT_YET_VALID"}, 0: {Status: wire.Verified},
		time.Hour - 1: {Status: wire.Verified}, time.Hour: {Status: wire.Unverified, Reason: "PROOF_EXPIRED"},
	} {
		if got := trust.At(now.Add(after)); *got != want {
			t.Errorf("after %v: got %+v, want %+v", after, got, want)
		}
	}
	if none, empty := policy.Trust(nil).At(now), (policy.Trust{}).At(now); none != nil || empty.Status != wire.Unverified {
		t.Errorf("got %+v in the standard edition, and %+v with no steps", none, empty)
	}
}

func TestAProofIsRenewedButNeverMadeWorse(t *testing.T) {
	const stored, renewed = `{"proof":{"jws":"a"}}`, `{"proof":{"jws":"b"}}`
	good, bad := policy.Trust{{}}, policy.Trust{{Reason: "PROOF_EXPIRED"}}
	for _, c := range []struct {
		name, body    string
		trust, before policy.Trust
		want          bool
	}{
		{"good for good", renewed, good, good, true},
		{"good for bad", renewed, good, bad, true},
		{"bad for bad", renewed, bad, bad, true},
		{"bad for good", renewed, bad, good, false},
		{"the same proof", stored, good, good, false},
		{"no proof", `{}`, bad, bad, false},
		{"the standard edition", renewed, nil, nil, false},
	} {
		if got := policy.Renews([]byte(c.body), []byte(stored), c.trust, c.before, now); got != c.want {
			t.Errorf("%s: got %t", c.name, got)
		}
	}
}
