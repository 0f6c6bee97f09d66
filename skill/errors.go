package skill

import (
	"encoding/json"
	"fmt"
	"strings"
)

// A Code is the stable name of a kind of error. It is an error itself, so that
// errors.Is(err, skill.CodeSkillNotFound) works, also after a trip over the network.
type Code string //nolint:errname // "code" is the protocol's word

// The protocol's codes.
//
//nolint:errname // each is named after its code
const (
	CodeValidation          Code = "VALIDATION_ERROR"
	CodeAuthRequired        Code = "AUTH_REQUIRED"
	CodePermissionDenied    Code = "PERMISSION_DENIED"
	CodeSkillNotFound       Code = "SKILL_NOT_FOUND"
	CodeInvocationTimeout   Code = "INVOCATION_TIMEOUT"
	CodeVersionIncompatible Code = "VERSION_INCOMPATIBLE"
	CodeEndpointUnreachable Code = "ENDPOINT_UNREACHABLE"
)

// The codes that the registry adds.
//
//nolint:errname // each is named after its code
const (
	CodeConflict      Code = "CONFLICT"
	CodeNotFound      Code = "NOT_FOUND"
	CodeCursorExpired Code = "CURSOR_EXPIRED"
	CodeRateLimited   Code = "RATE_LIMITED"
	CodeInternal      Code = "INTERNAL"
)

func (c Code) Error() string { return string(c) }

// An Error is the content of the protocol's error envelope, {"error": …}.
type Error struct {
	Code    Code            `json:"code"`
	Message string          `json:"message"`
	Details json.RawMessage `json:"details,omitzero"`
	Retry   *RetryAdvice    `json:"retry,omitzero"`
}

// RetryAdvice says when to try again.
type RetryAdvice struct {
	SuggestedDelayMS json.Number `json:"suggested_delay_ms"`
	MaxAttempts      json.Number `json:"max_attempts"`
}

// NewError makes an Error. Details may be nil, or any value that encodes as JSON.
func NewError(code Code, message string, details any) *Error {
	e := &Error{Code: code, Message: message}
	if details != nil {
		e.Details, _ = json.Marshal(details) // details that don't encode are left out
	}
	return e
}

// Invalid makes the VALIDATION_ERROR that lists the given fields.
func Invalid(fields ...FieldError) *Error {
	const named = 3
	var parts []string
	for _, field := range fields[:min(len(fields), named)] {
		parts = append(parts, field.String())
	}
	if len(fields) > named {
		parts = append(parts, fmt.Sprintf("and %d more", len(fields)-named))
	}
	return NewError(CodeValidation, strings.Join(parts, "; "), append([]FieldError{}, fields...))
}

func (e *Error) Error() string { return string(e.Code) + ": " + e.Message }

// Is reports whether target is the error's Code.
func (e *Error) Is(target error) bool { return target == error(e.Code) }

// Fields returns the offending fields of a VALIDATION_ERROR, and nil for other errors.
func (e *Error) Fields() []FieldError {
	var fields []FieldError
	if e.Code != CodeValidation || json.Unmarshal(e.Details, &fields) != nil {
		return nil
	}
	return fields
}

// Reason returns details.reason, by which programs tell one refusal from another, or "".
func (e *Error) Reason() string {
	var details struct {
		Reason string `json:"reason"`
	}
	if json.Unmarshal(e.Details, &details) != nil {
		return ""
	}
	return details.Reason
}

// A FieldError says what is wrong with one field.
type FieldError struct {
	// Path is the JSON Pointer of the field itself, also when it is missing or unknown.
	Path     string `json:"path"`
	Message  string `json:"message"`
	Expected any    `json:"expected"`
	Actual   any    `json:"actual"`
	// Line and Column, from 1, are set when the text could not be read as JSON.
	Line   int `json:"line,omitzero"`
	Column int `json:"column,omitzero"`
}

func (f FieldError) String() string {
	text := f.Message
	if f.Path != "" {
		text = f.Path + ": " + text
	}
	if f.Line > 0 {
		text += fmt.Sprintf(" (line %d, column %d)", f.Line, f.Column)
	}
	return text
}
