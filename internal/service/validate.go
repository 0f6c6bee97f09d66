package service

import (
	"errors"

	"github.com/skillregistry/skill-registry/internal/jsondoc"
	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/skill"
	"github.com/skillregistry/skill-registry/wire"
)

// The most faults that are listed for one descriptor, and for each in a large batch. Without a
// bound, a reply could be a hundred times the size of its request.
const (
	faultsOfOne  = 2000
	faultsOfMany = 50
)

func (s *Service) admitOne(descriptor []byte, mostFaults int) (*policy.Candidate, error) {
	if len(descriptor) > 16<<10 {
		s.heavy <- struct{}{}
		defer func() { <-s.heavy }()
	}
	return policy.AdmitListing(s.Edition, descriptor, mostFaults)
}

// Validate says whether a descriptor would be admitted. It reads and stores nothing.
func (s *Service) Validate(descriptor []byte) *wire.Validation {
	result := &wire.Validation{Errors: []skill.FieldError{}, Warnings: []wire.Warning{}}
	c, err := s.admitOne(descriptor, faultsOfOne)
	refusal, refused := errors.AsType[*skill.Error](err)
	switch {
	case !refused:
		result.Valid, result.Warnings = true, c.Warnings
	case refusal.Code == skill.CodeVersionIncompatible:
		const path = "/protocol/version"
		doc, _ := jsondoc.Decode(jsondoc.UTF8(descriptor))
		actual, _ := jsondoc.At(doc, path).(string)
		result.Errors = []skill.FieldError{{
			Path: path, Message: refusal.Message, Actual: jsondoc.Clip(actual),
			Expected: "a version compatible with " + s.Edition.Traits().ProtocolVersion,
		}}
	default:
		result.Errors = refusal.Fields()
	}
	return result
}
