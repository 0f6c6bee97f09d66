package gate

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/skillregistry/skill-registry/internal/service"
	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/skill"
	"github.com/skillregistry/skill-registry/wire"
)

// An Exchange is one request on its way through the gate. Call End when it is answered.
type Exchange struct {
	// Session is set by Begin.
	Session service.Session
	Request *http.Request
	Writer  http.ResponseWriter

	gate             *Gate
	client           client
	working, inBatch bool
	place, memory    share
}

// Exchange starts an exchange, which holds nothing yet.
func (g *Gate) Exchange(w http.ResponseWriter, r *http.Request) Exchange {
	return Exchange{Request: r, Writer: w, gate: g}
}

// End gives back whatever the exchange holds.
func (x *Exchange) End() {
	x.leave()
	x.endBatchTurn()
	x.memory.release()
}

// BaseURL returns the URL of the registry's root, without a final slash.
func (x *Exchange) BaseURL() string { return x.gate.BaseURL(x.Request) }

// SkillsURL returns the start of every descriptor's URL.
func (x *Exchange) SkillsURL() string { return x.BaseURL() + "/skills/" }

// HeaderCredentials reads the credentials of the API. A header that is there but unusable is
// refused, so that a broken script never gets the anonymous view by mistake.
func HeaderCredentials(r *http.Request) (service.Credentials, error) {
	var secret string
	for _, value := range r.Header["Authorization"] {
		scheme, token, _ := strings.Cut(value, " ")
		if token = strings.TrimSpace(token); !strings.EqualFold(scheme, "Bearer") || token == "" || secret != "" {
			return service.Credentials{}, policy.Unauthenticated("Authorization must be one header of the form: Bearer <token>")
		}
		secret = token
	}
	for _, value := range r.Header["X-Api-Key"] {
		if value == "" || secret != "" && value != secret {
			return service.Credentials{}, policy.Unauthenticated("X-API-Key is empty, or differs from another credential in the request")
		}
		secret = value
	}
	if secret == "" {
		return service.Credentials{}, nil
	}
	return service.Credentials{Secret: secret, Account: r.Header.Get(wire.HeaderAccount)}, nil
}

// Admit lets in a request that needs no session, and counts it against its address.
func (x *Exchange) Admit() error {
	if err := x.gate.rates.charge(x.who()); err != nil {
		return err
	}
	return x.work()
}

// Begin lets in a request and sets its Session. It is counted against its account, or against its
// address if it is anonymous or its credential is bad.
func (x *Exchange) Begin(credentials service.Credentials) error {
	return x.begin(credentials, x.gate.Service.Begin)
}

type opener func(context.Context, service.Credentials) (service.Session, error)

func (x *Exchange) begin(credentials service.Credentials, open opener) (err error) {
	if credentials.Secret == "" {
		err = x.Admit()
	} else {
		err = x.work()
	}
	if err != nil {
		return err
	}
	x.Session, err = open(x.Request.Context(), credentials)
	if credentials.Secret == "" || err != nil && !errors.Is(err, skill.CodeAuthRequired) {
		return err
	}
	x.client = client{account: x.Session.Account}
	if limited := x.gate.rates.charge(x.who()); limited != nil {
		return limited
	}
	return err
}

// BeginWithHeaders is Begin with the credentials of the API.
func (x *Exchange) BeginWithHeaders() error { return x.beginWithHeaders(x.gate.Service.Begin) }

// BeginPublish is BeginWithHeaders by way of [service.Service.BeginPublish].
func (x *Exchange) BeginPublish() error { return x.beginWithHeaders(x.gate.Service.BeginPublish) }

func (x *Exchange) beginWithHeaders(open opener) error {
	credentials, err := HeaderCredentials(x.Request)
	if err == nil {
		return x.begin(credentials, open)
	}
	if limited := x.Admit(); limited != nil {
		return limited
	}
	return err
}

func (x *Exchange) who() client {
	if x.client == (client{}) {
		x.client = clientAt(x.gate.Address(x.Request))
	}
	return x.client
}

func (x *Exchange) work() error {
	if x.working {
		return nil
	}
	err := x.gate.working.enter(x.gate.MaxRequests)
	x.working = err == nil
	return err
}

func (x *Exchange) leave() {
	if x.working {
		x.gate.working.leave()
	}
	x.working = false
	x.place.release()
}

func (x *Exchange) moveTo(l *lane) error {
	if x.place.lane == l {
		return nil
	}
	x.leave()
	place := share{lane: l, client: x.who()}
	if err := place.grow(1); err != nil {
		return err
	}
	x.place = place
	return nil
}

// bytes returns the request's share of the memory for bodies.
func (x *Exchange) bytes() *share {
	if x.memory.lane == nil {
		x.memory = share{lane: x.gate.memory, client: x.who()}
	}
	return &x.memory
}

// Wait moves the request among those that wait, before a long poll.
func (x *Exchange) Wait() error { return x.moveTo(x.gate.waits) }

// ReadSmallBody returns a body that holds no descriptor.
func (x *Exchange) ReadSmallBody() ([]byte, error) {
	return x.ReadBody(64<<10, func() error { return policy.TooLarge("body", "64 KiB") })
}

// ReadBody returns the body, or tooLarge as soon as it is known to exceed most bytes.
//
// Memory is taken as the bytes arrive, so a client that only announces a large body holds none.
// Small bodies need no share of it, and are never refused because of others' large ones.
func (x *Exchange) ReadBody(most int, tooLarge func() error) ([]byte, error) {
	const small = 64 << 10
	r := x.Request
	if r.ContentLength > int64(most) {
		return nil, tooLarge()
	}
	if encoding := r.Header.Get("Content-Encoding"); encoding != "" && encoding != "identity" {
		return nil, policy.Invalid("", "the body must not be compressed", "no Content-Encoding", encoding)
	}
	if err := x.moveTo(x.gate.transfers); err != nil {
		return nil, err
	}
	if err := x.bytes().grow(0); err != nil {
		return nil, err
	}
	size := most + 1
	if r.ContentLength >= 0 {
		size = int(r.ContentLength) + 1
	}
	body := make([]byte, 0, min(size, small))
	for {
		n, err := r.Body.Read(body[len(body):cap(body)])
		body = body[:len(body)+n]
		switch {
		case len(body) > most:
			return nil, tooLarge()
		case errors.Is(err, io.EOF) && most >= policy.MaxBatchBytes:
			return body, x.awaitBatchTurn()
		case errors.Is(err, io.EOF):
			return body, nil
		case err != nil:
			return nil, policy.Invalid("", "the body was cut short, or arrived too slowly", "a whole body", "part of one")
		case len(body) == cap(body):
			next := min(2*cap(body), size)
			if next == size-1 {
				next = size // or the last byte would cost a whole copy
			}
			if err := x.bytes().grow(next - cap(body)); err != nil {
				// A client that is still sending would lose the refusal to a reset.
				x.memory.release()
				_, _ = io.CopyN(io.Discard, r.Body, int64(size-len(body)))
				return nil, err
			}
			body = append(make([]byte, 0, next), body...)
		}
	}
}

// awaitBatchTurn lets few batches be worked on at once, as each can take ten times its size.
func (x *Exchange) awaitBatchTurn() error {
	const patience = 30 * time.Second
	select {
	case x.gate.batches <- struct{}{}:
		x.inBatch = true
		return nil
	case <-x.Request.Context().Done():
	case <-time.After(patience):
	}
	return &busyError{message: "the registry is at its limit of batches in progress"}
}

func (x *Exchange) endBatchTurn() {
	if x.inBatch {
		<-x.gate.batches
		x.inBatch = false
	}
}
