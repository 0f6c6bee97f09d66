package jsondoc

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// Bounds on any document. They keep validators, which recurse and expand exponents, safe.
const (
	MaxDepth        = 64
	MaxNumberLength = 64
	MaxExponent     = 400
)

// A Problem is one thing wrong with a document. It converts to skill.FieldError.
type Problem struct {
	Path     string
	Message  string
	Expected any
	Actual   any
	Line     int
	Column   int
}

// Decode reads one JSON value in UTF-8, with numbers as json.Number. It refuses duplicate keys,
// invalid UTF-8, lone surrogates and whatever exceeds the bounds.
func Decode(data []byte) (any, *Problem) {
	dec, _ := decoders.Get().(*jsontext.Decoder)
	defer func() {
		dec.Reset(bytes.NewBuffer(nil))
		decoders.Put(dec)
	}()
	dec.Reset(bytes.NewBuffer(data))
	r := reader{dec: dec, data: data}
	value := r.value()
	if r.problem == nil {
		if rest := bytes.TrimLeft(data[dec.InputOffset():], " \t\r\n"); len(rest) > 0 {
			r.fail(len(data)-len(rest), "", "invalid JSON: more text follows the document", "one JSON value", "more text")
		}
	}
	if r.problem != nil {
		return nil, r.problem
	}
	return value, nil
}

var decoders = sync.Pool{New: func() any { return new(jsontext.Decoder) }}

type reader struct {
	dec     *jsontext.Decoder
	data    []byte
	problem *Problem
}

func (r *reader) value() any {
	token, ok := r.token()
	if !ok {
		return nil
	}
	switch kind := token.Kind(); kind {
	case '{', '[':
		if r.dec.StackDepth() > MaxDepth {
			r.fail(int(r.dec.InputOffset())-1, string(r.dec.StackPointer()),
				fmt.Sprintf("is nested more than %d deep", MaxDepth), fmt.Sprintf("a depth of at most %d", MaxDepth), "deeper nesting")
			return nil
		}
		if kind == '{' {
			return r.object()
		}
		return r.array()
	case '"':
		return token.String()
	case '0':
		text := token.String()
		if expected := checkNumber(text); expected != "" {
			r.fail(int(r.dec.InputOffset())-len(text), string(r.dec.StackPointer()), "must be "+expected, expected, Clip(text))
		}
		return json.Number(text)
	case 't', 'f':
		return token.Bool()
	default:
		return nil
	}
}

func (r *reader) object() any {
	object := map[string]any{}
	for r.problem == nil {
		token, ok := r.token()
		if !ok || token.Kind() == '}' {
			break
		}
		key := token.String()
		object[key] = r.value()
	}
	return object
}

func (r *reader) array() any {
	array := []any{}
	for r.problem == nil {
		if r.dec.PeekKind() == ']' {
			r.token()
			break
		}
		array = append(array, r.value())
	}
	return array
}

func (r *reader) token() (jsontext.Token, bool) {
	token, err := r.dec.ReadToken()
	if err == nil {
		return token, true
	}
	offset, path, cause := len(r.data), "", err.Error()
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset, path, cause = int(syntax.ByteOffset), string(syntax.JSONPointer), syntax.Err.Error()
	}
	switch {
	case errors.Is(err, jsontext.ErrDuplicateName):
		cause = "duplicate key"
	case errors.Is(err, io.ErrUnexpectedEOF):
		offset, cause = len(r.data), "the document ends too soon"
	case errors.Is(err, io.EOF):
		cause = "the document is empty"
	}
	r.fail(offset, path, "invalid JSON: "+cause, "well-formed JSON in UTF-8", cause)
	return token, false
}

func (r *reader) fail(offset int, path, message string, expected, actual any) {
	line, column := Position(r.data, offset)
	r.problem = &Problem{Path: path, Message: message, Expected: expected, Actual: actual, Line: line, Column: column}
}

// checkNumber returns the bound that a number breaks, or "".
func checkNumber(text string) string {
	if len(text) > MaxNumberLength {
		return fmt.Sprintf("a number of at most %d characters", MaxNumberLength)
	}
	i := strings.IndexAny(text, "eE")
	if i < 0 {
		return ""
	}
	if exponent, err := strconv.Atoi(text[i+1:]); err != nil || exponent > MaxExponent || exponent < -MaxExponent {
		return fmt.Sprintf("a number with an exponent within ±%d", MaxExponent)
	}
	if f, _ := strconv.ParseFloat(text, 64); math.IsInf(f, 0) {
		return "a number that is finite as a double"
	}
	return ""
}
