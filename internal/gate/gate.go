// Package gate is what every HTTP surface shares: who is asking and by what address, whether there
// is room for the request, and how a body comes in and a reply goes out.
package gate

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/skillregistry/skill-registry/internal/service"
	"github.com/skillregistry/skill-registry/policy"
)

// Options are a Gate's settings.
type Options struct {
	// PublicURL is the base of every URL that the registry writes. Empty is the request's own.
	PublicURL string
	// TrustedProxies are the addresses whose X-Forwarded headers are believed.
	TrustedProxies []netip.Prefix
	// RateLimit is in requests a second, per account or address. 0 is off.
	RateLimit float64
	RateBurst int
	// MaxRequests bounds the requests being worked on. Waiting feeds and slow transfers have bounds of their own.
	MaxRequests int
	Log         *slog.Logger
}

// A Gate admits requests to a service.
type Gate struct {
	Options
	Service *service.Service

	rates     *rates
	working   atomicLane
	transfers *lane
	waits     *lane
	memory    *lane // bytes of large bodies and replies
	// turns has a place a core for encoding a stream, so that many streams can't take the processor from other requests.
	turns chan struct{}
	// batches has two places, so that one batch is checked, on every core, while another is committed.
	batches chan struct{}
	outages rate.Sometimes // so that an outage under load doesn't flood the log
}

// New returns a Gate.
func New(svc *service.Service, options Options) *Gate {
	return &Gate{
		Options: options, Service: svc, rates: newRates(options.RateLimit, options.RateBurst),
		transfers: newLane("transfers", 1024, 256, 768), waits: newLane("waiting feeds", 4096, 1024, 3072),
		// One client has room for two whole batches, and strangers leave room for three.
		memory: newLane("bytes of bodies in memory", 6*policy.MaxBatchBytes, 5*policy.MaxBatchBytes/2, 3*policy.MaxBatchBytes),
		turns:  make(chan struct{}, runtime.GOMAXPROCS(0)), batches: make(chan struct{}, 2), outages: rate.Sometimes{Interval: time.Second},
	}
}

// ParsePublicURL checks a public URL, and returns it without a final slash.
func ParsePublicURL(text string) (string, error) {
	if text == "" {
		return "", nil
	}
	u, err := url.Parse(text)
	if err != nil || !policy.IsWebURL(text) || u.User != nil || strings.ContainsAny(text, `?#"\`) {
		return "", errors.New("--public-url must be an http or https URL with no user, query or fragment, such as https://skills.example.com")
	}
	return strings.TrimRight(u.String(), "/"), nil
}

// ParseRanges reads addresses and CIDR ranges.
func ParseRanges(flag string, texts []string) ([]netip.Prefix, error) {
	var ranges []netip.Prefix
	for _, text := range texts {
		text = strings.TrimSpace(text)
		prefix, err := netip.ParsePrefix(text)
		if addr, notAddress := netip.ParseAddr(text); notAddress == nil {
			prefix, err = addr.Prefix(addr.BitLen())
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %q is neither an address nor a range such as 10.0.0.0/8", flag, text)
		}
		ranges = append(ranges, prefix)
	}
	return ranges, nil
}

// BaseURL returns the URL of the registry's root, without a final slash. It needs no escaping in JSON.
func (g *Gate) BaseURL(r *http.Request) string {
	if g.PublicURL != "" {
		return g.PublicURL
	}
	scheme, host := "http://", r.Host
	if r.TLS != nil {
		scheme = "https://"
	}
	if len(g.TrustedProxies) > 0 && g.trusts(peer(r)) {
		if proto := lastValue(r.Header.Values("X-Forwarded-Proto")); proto == "http" || proto == "https" {
			scheme = proto + "://"
		}
		if forwarded := lastValue(r.Header.Values("X-Forwarded-Host")); isHost(forwarded) {
			host = forwarded
		}
	}
	if !isHost(host) {
		if local, ok := r.Context().Value(http.LocalAddrContextKey).(net.Addr); ok {
			return scheme + local.String()
		}
		return scheme + "localhost"
	}
	return scheme + host
}

func isHost(text string) bool {
	return text != "" && len(text) < 300 && !strings.ContainsFunc(text, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9') && (r < 'A' || r > 'Z') && !strings.ContainsRune(".-_:[]", r)
	})
}

func lastValue(headers []string) string {
	all := strings.Join(headers, ",")
	return strings.TrimSpace(all[strings.LastIndexByte(all, ',')+1:])
}

func peer(r *http.Request) netip.Addr {
	addrPort, _ := netip.ParseAddrPort(r.RemoteAddr)
	return addrPort.Addr().Unmap().WithZone("")
}

func (g *Gate) trusts(addr netip.Addr) bool {
	return slices.ContainsFunc(g.TrustedProxies, func(p netip.Prefix) bool { return p.Contains(addr) })
}

// Address returns the client's address: the nearest hop that isn't a trusted proxy. What lies
// beyond that hop in X-Forwarded-For is the client's own word.
func (g *Gate) Address(r *http.Request) netip.Addr {
	addr := peer(r)
	if !g.trusts(addr) {
		return addr
	}
	for _, hop := range slices.Backward(strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")) {
		hop = strings.TrimSpace(hop)
		next, err := netip.ParseAddr(hop)
		if withPort, noPort := netip.ParseAddrPort(hop); noPort == nil {
			next, err = withPort.Addr(), nil
		}
		if err != nil {
			break
		}
		if addr = next.Unmap().WithZone(""); !g.trusts(addr) {
			break
		}
	}
	return addr
}
