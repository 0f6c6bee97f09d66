package gate

import (
	"fmt"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

// A client is whom limits are counted for: an account, or else an address.
type client struct {
	account string
	network netip.Prefix
}

// clientAt counts an IPv6 /64 as one client, as one machine can use all of it.
func clientAt(addr netip.Addr) client {
	network, _ := addr.Prefix(min(addr.BitLen(), 64))
	return client{network: network}
}

// A busyError refuses a request for now: with 429 if its client asks too much, and otherwise 503.
type busyError struct {
	message string
	reason  string // for a 503; "overloaded" if empty
	client  bool
	after   time.Duration
}

// Unavailable refuses a request with 503, for a reason that programs can read.
func Unavailable(message, reason string) error { return &busyError{message: message, reason: reason} }

func (e *busyError) Error() string { return e.message }

// rates holds a token bucket for each recent client.
type rates struct {
	limit rate.Limit
	burst int

	mu sync.Mutex
	// Buckets are kept in two generations, so that memory is bounded with no sweep. A client is
	// forgotten, and starts with a full bucket, only after very many others came while it was quiet.
	current, previous map[client]*rate.Limiter
}

func newRates(limit float64, burst int) *rates {
	return &rates{limit: rate.Limit(limit), burst: max(burst, 1), current: map[client]*rate.Limiter{}}
}

func (r *rates) charge(c client) error {
	const generation = 50_000
	if r.limit == 0 {
		return nil
	}
	r.mu.Lock()
	bucket := r.current[c]
	if bucket == nil {
		if bucket = r.previous[c]; bucket == nil {
			bucket = rate.NewLimiter(r.limit, r.burst)
		}
		if len(r.current) >= generation {
			r.previous, r.current = r.current, map[client]*rate.Limiter{}
		}
		r.current[c] = bucket
	}
	r.mu.Unlock()
	if bucket.Allow() {
		return nil
	}
	return &busyError{
		message: fmt.Sprintf("the rate limit is %g requests a second, with bursts of %d", float64(r.limit), r.burst),
		client:  true, after: time.Duration(float64(time.Second) / float64(r.limit)),
	}
}

// An atomicLane bounds the requests being worked on. It is on every request's path, so it has no lock.
type atomicLane struct{ count atomic.Int64 }

func (l *atomicLane) enter(most int) error {
	if l.count.Add(1) > int64(most) {
		l.count.Add(-1)
		return &busyError{message: "the registry is at its limit of requests in progress"}
	}
	return nil
}

func (l *atomicLane) leave() { l.count.Add(-1) }

// A lane bounds something that requests keep while they wait on a slow client: places, or bytes.
// So they can't crowd out the quick ones, one client can't take it all, and nor can strangers,
// who may have any number of addresses, take it all from accounts.
type lane struct {
	name                          string
	most, perClient, forStrangers int

	mu               sync.Mutex
	total, strangers int
	byClient         map[client]int
}

func newLane(name string, most, perClient, forStrangers int) *lane {
	return &lane{name: name, most: most, perClient: perClient, forStrangers: forStrangers, byClient: map[client]int{}}
}

// A share is what one request holds of a lane. It keeps its client, as the request's may change.
type share struct {
	lane   *lane
	client client
	amount int
}

// grow takes n more, or refuses. For 0 it refuses only a client that is beyond its own bound.
func (s *share) grow(n int) error {
	l := s.lane
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.byClient[s.client]+n > l.perClient:
		return &busyError{message: fmt.Sprintf("one client may have %d %s at once", l.perClient, l.name), client: true}
	case n > 0 && (l.total+n > l.most || s.client.account == "" && l.strangers+n > l.forStrangers):
		return &busyError{message: "the registry is at its limit of " + l.name}
	}
	s.add(n)
	return nil
}

// adjust changes the share whatever the bounds.
func (s *share) adjust(n int) {
	s.lane.mu.Lock()
	defer s.lane.mu.Unlock()
	s.add(n)
}

func (s *share) add(n int) {
	l := s.lane
	s.amount, l.total = s.amount+n, l.total+n
	if s.client.account == "" {
		l.strangers += n
	}
	if l.byClient[s.client] += n; l.byClient[s.client] == 0 {
		delete(l.byClient, s.client)
	}
}

func (s *share) release() {
	if s.amount > 0 {
		s.adjust(-s.amount)
	}
	*s = share{}
}
