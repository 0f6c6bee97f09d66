package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/skillregistry/skill-registry/internal/jsondoc"
	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/skill"
)

const jsonSpace = " \t\r\n"

// A place is a position in a file, from 1. It is zero for the file as a whole.
type place struct {
	Line   int `json:"line,omitzero"`
	Column int `json:"column,omitzero"`
}

// advance turns a position within a text that starts at p into a position in the file.
func (p place) advance(line, column int) place {
	if line == 1 {
		return place{p.Line, p.Column + column - 1}
	}
	return place{p.Line + line - 1, column}
}

func (p place) in(file string) string {
	if p.Line == 0 {
		return file
	}
	return fmt.Sprintf("%s:%d:%d", file, p.Line, p.Column)
}

// A document is the text of what should be one descriptor.
type document struct {
	file  string
	start place
	text  []byte // UTF-8, as written
	fault error  // why there is no text
}

func unreadable(file string, err error) document {
	if wrapper, ok := errors.AsType[*fs.PathError](err); ok {
		err = wrapper.Err // the report names the file already
	}
	return document{file: file, fault: err}
}

// body returns the document as it is sent: on one line, and otherwise as written.
func (d document) body() ([]byte, error) {
	if d.fault != nil {
		return nil, d.fault
	}
	// Checked first, because dropping the space from broken JSON, such as [1 2], can mend it.
	if _, problem := jsondoc.Decode(d.text); problem != nil {
		problem.Path = policy.Redact(problem.Path)
		return nil, skill.Invalid(skill.FieldError(*problem))
	}
	body := jsondoc.Compact(d.text)
	if len(body) > policy.MaxDescriptorBytes {
		return nil, policy.DescriptorTooLarge()
	}
	return body, nil
}

// admit applies the rules that need no registry. With no edition, the document's own is used.
func (d document) admit(edition skill.Edition) (*policy.Candidate, error) {
	body, err := d.body()
	if err != nil {
		return &policy.Candidate{}, err
	}
	if edition == "" {
		edition = skill.EditionOf(body)
	}
	return policy.Admit(edition, body)
}

// splitDocuments finds the documents in a file. Broken text becomes a document too, and gets its
// error when it is decoded.
func splitDocuments(file string, data []byte) []document {
	s := splitter{file: file, data: jsondoc.UTF8(data), at: place{1, 1}}
	for offset := 0; ; {
		// Files that were joined end to end each bring their byte-order mark.
		rest := bytes.TrimLeft(s.data[offset:], jsonSpace+"\uFEFF")
		if len(rest) == 0 {
			break
		}
		offset = len(s.data) - len(rest)
		value, err := boundaryDecoder(rest).ReadValue()
		switch {
		case err == nil && rest[0] == '[':
			s.addItems(offset, value)
		case err == nil && rest[0] == '{':
			s.add(offset, len(value))
		default:
			value = brokenPart(rest)
			s.add(offset, len(value))
		}
		offset += len(value)
	}
	if s.documents == nil {
		return []document{unreadable(file, errors.New("holds no descriptor"))}
	}
	return s.documents
}

// boundaryDecoder only finds where values end, so it overlooks faults that leave that clear.
func boundaryDecoder(data []byte) *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// brokenPart guesses where broken text ends: before the next line that starts an object, so that
// one bad line of JSON Lines spares the others. A broken array takes the rest of the file.
func brokenPart(text []byte) []byte {
	if end := bytes.Index(text, []byte("\n{")); end >= 0 && text[0] != '[' {
		text = text[:end]
	}
	return bytes.TrimRight(text, jsonSpace)
}

type splitter struct {
	file      string
	data      []byte
	documents []document
	// Places are counted on from the last document's, so that a long file is scanned once.
	offset int
	at     place
}

func (s *splitter) add(offset, length int) {
	s.at = s.at.advance(jsondoc.Position(s.data[s.offset:], offset-s.offset))
	s.offset = offset
	s.documents = append(s.documents, document{file: s.file, start: s.at, text: s.data[offset : offset+length]})
}

func (s *splitter) addItems(offset int, array []byte) {
	dec := boundaryDecoder(array)
	_, _ = dec.ReadToken() // the bracket of an array that is known to be well-formed
	for item, err := dec.ReadValue(); err == nil; item, err = dec.ReadValue() {
		s.add(offset+int(dec.InputOffset())-len(item), len(item))
	}
}
