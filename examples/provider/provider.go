package main

import (
	"bytes"
	"crypto/subtle"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"

	"github.com/skillregistry/skill-registry/skill"
)

const (
	indexPath       = "/.well-known/skill-sharing"
	maxRequestBytes = 1 << 20
)

//go:embed skills/*.json
var descriptors embed.FS

// newProvider returns the whole provider, whose descriptors say that it is at baseURL.
func newProvider(baseURL, apiKey string) (http.Handler, error) {
	mux := http.NewServeMux()
	var entries []skill.IndexEntry
	for _, name := range []string{"word-count", "prime-count"} {
		text, err := descriptors.ReadFile("skills/" + name + ".json")
		if err != nil {
			return nil, err
		}
		text = bytes.ReplaceAll(text, []byte("http://"+defaultAddr), []byte(baseURL))
		d, err := skill.Parse(text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		entries = append(entries, skill.IndexEntry{
			ID: d.ID, Name: d.Name, CapabilityType: d.CapabilityType, Description: d.Description,
			Access: d.Access, Version: d.Version, DescriptorURL: baseURL + "/skills/" + name,
		})
		mux.Handle("GET /skills/"+name, handler(func(*http.Request) (any, error) { return json.RawMessage(text), nil }))
	}
	mux.Handle("GET "+indexPath, index(baseURL, entries))
	mux.Handle("POST /word-count", handler(wordCount))

	primes := &jobs{byID: map[string]*skill.InvocationResponse{}}
	mux.Handle("POST /prime-count", withKey(apiKey, primeCount(primes)))
	mux.Handle("GET /jobs/{id}", withKey(apiKey, primes.status))
	mux.Handle("GET /jobs/{id}/result", withKey(apiKey, primes.result))
	return http.MaxBytesHandler(mux, maxRequestBytes), nil
}

func index(baseURL string, entries []skill.IndexEntry) handler {
	return func(r *http.Request) (any, error) {
		wanted := skill.CapabilityType(r.URL.Query().Get("type"))
		if wanted != "" && !slices.Contains(skill.CapabilityTypes(), wanted) {
			return nil, skill.Invalid(skill.FieldError{
				Path: "/type", Message: "is not a capability type", Expected: skill.CapabilityTypes(), Actual: wanted,
			})
		}
		return skill.Index{
			Protocol: skill.Protocol{Version: skill.Standard.Traits().ProtocolVersion},
			Provider: skill.Provider{Name: "Example Provider", URL: &baseURL},
			Skills: slices.DeleteFunc(slices.Clone(entries), func(e skill.IndexEntry) bool {
				return wanted != "" && e.CapabilityType != wanted
			}),
		}, nil
	}
}

func withKey(apiKey string, next handler) handler {
	const header = "X-API-Key"
	return func(r *http.Request) (any, error) {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get(header)), []byte(apiKey)) != 1 {
			return nil, skill.NewError(skill.CodeAuthRequired, "the API key is missing or wrong",
				map[string]any{"required_auth_type": skill.AuthAPIKey, "header": header})
		}
		return next(r)
	}
}

// readInputs checks an InvocationRequest for a skill, and decodes its inputs into a struct.
func readInputs(r *http.Request, skillID string, inputs any) error {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return invalid("", "a whole request of at most 1 MiB", err.Error())
	}
	request, err := skill.Standard.ParseRequest(body)
	if err != nil {
		return err
	}
	if request.SkillID != skillID {
		return skill.NewError(skill.CodeSkillNotFound, "this endpoint serves "+skillID, map[string]string{"skill_id": request.SkillID})
	}
	err = json.Unmarshal(request.Inputs, inputs)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return invalid("/inputs/"+wrong.Field, "of the type in the descriptor", wrong.Value)
	}
	return err
}

func invalid(path, expected string, actual any) error {
	return skill.Invalid(skill.FieldError{Path: path, Message: "must be " + expected, Expected: expected, Actual: actual})
}

// A handler returns the document to reply with, or an error for the protocol's envelope.
type handler func(*http.Request) (any, error)

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	document, err := h(r)
	status := http.StatusOK
	if response, ok := document.(skill.InvocationResponse); ok && !response.Status.Final() {
		status = http.StatusAccepted
	}
	if err != nil {
		failure, ok := errors.AsType[*skill.Error](err)
		if !ok {
			failure = skill.NewError(skill.CodeInternal, "the provider failed", nil)
		}
		document, status = map[string]any{"error": failure}, httpStatus(failure.Code)
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(document) // fails only if the caller has gone
}

func httpStatus(code skill.Code) int {
	switch code {
	case skill.CodeValidation:
		return http.StatusBadRequest
	case skill.CodeAuthRequired:
		return http.StatusUnauthorized
	case skill.CodeSkillNotFound, skill.CodeNotFound:
		return http.StatusNotFound
	default:
		return http.StatusInternalServerError
	}
}
