package policy_test

import (
	"strings"
	"testing"
	"time"

	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/wire"
)

func TestADomainReservesItsLabelsInReverse(t *testing.T) {
	for text, want := range map[string]string{
		"acme.com": "com.acme.", "API.Acme.co.uk.": "uk.co.acme.api.", "acme.github.io": "io.github.acme.", "bücher.example": "example.xn--bcher-kva.",
	} {
		if domain, err := policy.ParseDomain("/d", text); err != nil || policy.DomainPrefix(domain) != want {
			t.Errorf("%s: got %q (error: %v), want the prefix %s", text, domain, err, want)
		}
	}
}

func TestPublicSuffixesAndAddressesAreNoDomains(t *testing.T) {
	for _, text := range []string{
		"", ".", "com", "co.uk", "GitHub.io", "localhost", "192.0.2.1", "192.513", "0xc0.0x201", "2001:db8::1",
		"https://acme.com", "acme.com:443", "acme.com/a", "*.acme.com", ".acme.com", "acme..com", "acme.com..", strings.Repeat("a", 64) + ".com",
	} {
		_, err := policy.ParseDomain("/d", text)
		expect(t, text, err, "at /d")
	}
}

func TestAProofReservesNothingInsideAnothersPrefix(t *testing.T) {
	reserved := map[string]string{"com.acme.": "acme"}
	for prefix, want := range map[string]bool{"com.acme.": false, "com.acme.labs.": false, "com.acmes.": true} {
		if policy.MayReserve("beta", prefix, reserved) != want || !policy.MayReserve("acme", prefix, reserved) {
			t.Errorf("%s: want %t for another account, and true for the holder", prefix, want)
		}
	}
}

func TestAHostHasTheWidestDomainThatItLiesWithin(t *testing.T) {
	domains := []string{"api.acme.com", "acme.com", "xn--bcher-kva.example"}
	for host, want := range map[string]string{
		"acme.com": "acme.com", "v1.api.acme.com": "acme.com", "API.Acme.com.": "acme.com", "a_b.acme.com": "acme.com", "BÜCHER.example": domains[2],
		"notacme.com": "", "acme.com.other.example": "", "com": "", "": "",
	} {
		if got := policy.VerifiedDomain(host, domains); got != want {
			t.Errorf("%q: got %q, want %q", host, got, want)
		}
	}
}

func TestAVerifiedDomainLapsesAfterAWeekWithoutItsProof(t *testing.T) {
	const week = 7 * 24 * time.Hour
	for _, c := range []struct {
		status string
		since  time.Duration
		found  bool
		want   string
	}{
		{wire.DomainPending, week, false, wire.DomainPending},
		{wire.DomainPending, 0, true, wire.DomainVerified},
		{wire.DomainVerified, week - 1, false, wire.DomainVerified},
		{wire.DomainVerified, week, false, wire.DomainLapsed},
		{wire.DomainLapsed, week, true, wire.DomainVerified},
	} {
		if got := policy.DomainStatus(wire.Domain{Status: c.status, VerifiedAt: now.Add(-c.since)}, c.found, now); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
