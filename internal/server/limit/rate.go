package limit

import (
	"fmt"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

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
	return &Error{
		Message:  fmt.Sprintf("the rate limit is %g requests a second, with bursts of %d", float64(r.limit), r.burst),
		OfClient: true, RetryAfter: time.Duration(float64(time.Second) / float64(r.limit)),
	}
}
