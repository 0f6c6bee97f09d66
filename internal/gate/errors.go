package gate

import (
	"cmp"
	"encoding/json"
	"errors"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/skillregistry/skill-registry/internal/oidc"
	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/skill"
	"github.com/skillregistry/skill-registry/store"
)

// RequestIDHeader carries the id under which a request is logged.
const RequestIDHeader = "X-Request-Id"

var statuses = map[skill.Code]int{
	skill.CodeValidation:          http.StatusBadRequest,
	skill.CodeAuthRequired:        http.StatusUnauthorized,
	skill.CodePermissionDenied:    http.StatusForbidden,
	skill.CodeSkillNotFound:       http.StatusNotFound,
	skill.CodeNotFound:            http.StatusNotFound,
	skill.CodeConflict:            http.StatusConflict,
	skill.CodeCursorExpired:       http.StatusGone,
	skill.CodeVersionIncompatible: http.StatusUnprocessableEntity,
	skill.CodeRateLimited:         http.StatusTooManyRequests,
	skill.CodeInternal:            http.StatusInternalServerError,
	skill.CodeEndpointUnreachable: http.StatusServiceUnavailable,
}

// Failure turns any error into what a client is told, and its HTTP status. A fault is logged, and
// the client gets only the request's id.
func (x *Exchange) Failure(err error) (int, *skill.Error) {
	refusal := x.refusal(err)
	if _, ok := errors.AsType[*policy.TooLargeError](err); ok {
		return http.StatusRequestEntityTooLarge, refusal
	}
	return statuses[refusal.Code], refusal
}

func (x *Exchange) refusal(err error) *skill.Error {
	if refusal, ok := errors.AsType[*skill.Error](err); ok {
		return refusal
	}
	id := x.Writer.Header().Get(RequestIDHeader)
	unreachable := func(message, reason string) *skill.Error {
		return retryAfter(time.Second, skill.NewError(skill.CodeEndpointUnreachable, message, map[string]string{"url": x.BaseURL(), "reason": reason}))
	}
	switch busy, ok := errors.AsType[*busyError](err); {
	case ok && busy.client:
		return retryAfter(busy.after, skill.NewError(skill.CodeRateLimited, busy.message, nil))
	case ok:
		return unreachable(busy.message, cmp.Or(busy.reason, "overloaded"))
	case errors.Is(err, oidc.ErrIssuerDown):
		return unreachable(oidc.ErrIssuerDown.Error(), "issuer_unavailable")
	case errors.Is(err, store.ErrUnavailable):
		x.gate.outages.Do(func() { x.gate.Log.Warn("refusing requests", "request_id", id, "error", policy.Redact(err.Error())) })
		return unreachable("the registry's database is unavailable", "database_unavailable")
	}
	x.gate.Log.Error("request failed", "request_id", id, "error", policy.Redact(err.Error()))
	return skill.NewError(skill.CodeInternal, "internal error", map[string]string{"request_id": id})
}

func retryAfter(delay time.Duration, refusal *skill.Error) *skill.Error {
	seconds := max(1, int(math.Ceil(delay.Seconds())))
	refusal.Retry = &skill.RetryAdvice{SuggestedDelayMS: json.Number(strconv.Itoa(seconds * 1000)), MaxAttempts: "5"}
	return refusal
}

// Refuse is Failure for the whole request. It also sets the headers that go with the status, and
// takes off those of the reply that was not sent.
func (x *Exchange) Refuse(err error) (int, *skill.Error) {
	status, refusal := x.Failure(err)
	h := x.Writer.Header()
	h.Del("Etag")
	if status == http.StatusUnauthorized {
		h.Set("WWW-Authenticate", `Bearer realm="skill-registry"`)
	}
	if refusal.Retry != nil {
		delay, _ := refusal.Retry.SuggestedDelayMS.Int64()
		h.Set("Retry-After", strconv.FormatInt(delay/1000, 10))
	}
	return status, refusal
}
