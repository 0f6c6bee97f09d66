package local

import (
	"errors"
	"net"
	"net/http"
	"slices"
	"time"

	"github.com/skillregistry/skill-registry/internal/origin"
	"github.com/skillregistry/skill-registry/internal/weborigin"
)

// A network keeps a stranger's descriptor from sending requests to the machines around the agent.
type network struct {
	listed []string
	// local says that the registry is on this machine, so its descriptors are taken for the user's own.
	local bool
	// Each has connections of its own, so none that was made for one is used for the other.
	open, public http.RoundTripper
}

func newNetwork(listed []string, local bool) *network {
	// It uses no proxy, as a proxy would dial where it may not.
	public := &http.Transport{
		DialContext:       (&net.Dialer{Timeout: 30 * time.Second, Control: origin.Guard(nil)}).DialContext,
		ForceAttemptHTTP2: true, TLSHandshakeTimeout: 10 * time.Second, IdleConnTimeout: time.Minute, MaxIdleConns: 100,
	}
	return &network{listed, local, http.DefaultTransport, public}
}

// A route is the network as one call uses it. Every request of the call passes here: to the endpoint,
// the status and result URLs, the token URL and the key document, and after a redirect.
type route struct {
	*network
	// refuse ends the call, which would otherwise try again.
	refuse func(error)
	// secrets gains the tokens that the call fetches.
	secrets *secrets
}

func (r route) RoundTrip(request *http.Request) (*http.Response, error) {
	r.secrets.AddHeader("Authorization", request.Header.Get("Authorization"))
	target, _ := weborigin.Of(request.URL.String())
	if r.local || slices.ContainsFunc(r.listed, func(listed string) bool { return weborigin.Same(listed, target) }) {
		return r.open.RoundTrip(request)
	}
	response, err := r.public.RoundTrip(request)
	if errors.Is(err, origin.ErrNotPublic) {
		r.refuse(refusal("private_address", "the skill needs "+target+", which is at a private or loopback address. "+
			"Only the user can allow that, by adding it to the --origin flag of this server"))
	}
	return response, err
}
