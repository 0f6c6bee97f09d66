package policy

import (
	"slices"
	"strings"
	"time"

	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"

	"github.com/skillregistry/skill-registry/wire"
)

// DomainGrace is how long a verified domain's proof may be missing before it lapses.
const DomainGrace = 7 * 24 * time.Hour

// ParseDomain returns the lower-case ASCII form of a domain that one party can own.
func ParseDomain(path, text string) (string, error) {
	domain, err := idna.New(idna.MapForLookup(), idna.BidiRule(), idna.VerifyDNSLength(true)).ToASCII(strings.TrimSuffix(text, "."))
	// No top-level domain starts with a digit, and every spelling of an IPv4 address ends in a label that does.
	if top := domain[strings.LastIndexByte(domain, '.')+1:]; err != nil || top == "" || '0' <= top[0] && top[0] <= '9' {
		return "", Invalid(path, "must be a domain name, such as acme.com, with no scheme, port or path", "a domain name", text)
	}
	if suffix, _ := publicsuffix.PublicSuffix(domain); suffix == domain {
		return "", Invalid(path, "is a public suffix, under which anyone can register a name", "a domain below a public suffix", text)
	}
	return domain, nil
}

// DomainPrefix returns the id prefix that a domain's proof reserves: com.acme. for acme.com.
func DomainPrefix(domain string) string {
	labels := strings.Split(domain, ".")
	slices.Reverse(labels)
	return strings.Join(labels, ".") + "."
}

// MayReserve reports whether a proof may reserve a prefix for an account. Inside another's
// prefix, only an admin reserves.
func MayReserve(account, prefix string, reserved map[string]string) bool {
	_, holder := Holder(prefix, reserved)
	return holder == "" || holder == account
}

// VerifiedDomain returns the widest of the domains that a host lies within, or "".
func VerifiedDomain(host string, domains []string) string {
	if len(domains) == 0 {
		return ""
	}
	host, err := idna.New(idna.MapForLookup(), idna.StrictDomainName(false)).ToASCII(strings.TrimSuffix(host, "."))
	if err != nil {
		return ""
	}
	widest := ""
	for _, domain := range domains {
		if (host == domain || strings.HasSuffix(host, "."+domain)) && (widest == "" || len(domain) < len(widest)) {
			widest = domain
		}
	}
	return widest
}

// DomainStatus returns a domain's status after a check that found its proof, or didn't.
func DomainStatus(d wire.Domain, found bool, now time.Time) string {
	switch {
	case found:
		return wire.DomainVerified
	case d.Status == wire.DomainVerified && now.Sub(d.VerifiedAt) >= DomainGrace:
		return wire.DomainLapsed
	default:
		return d.Status
	}
}
