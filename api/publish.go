package api

import (
	"bytes"
	"cmp"
	"errors"
	"net/http"
	"net/url"

	"github.com/skillregistry/skill-registry/internal/gate"
	"github.com/skillregistry/skill-registry/internal/jsondoc"
	"github.com/skillregistry/skill-registry/internal/service"
	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/skill"
	"github.com/skillregistry/skill-registry/wire"
)

// descriptorBody allows for UTF-16, which may take twice the bytes. Admission has the real limit.
func (x *call) descriptorBody() ([]byte, error) {
	return x.ReadBody(2*policy.MaxDescriptorBytes+2, policy.DescriptorTooLarge)
}

// publishOptions also refuses a caller who can't publish, before its body is read.
func (x *call) publishOptions() (service.PublishOptions, error) {
	q := &x.query
	options := service.PublishOptions{Account: q.Get("account"), DryRun: q.flag("dry_run")}
	if _, err := x.Session.ActFor(wire.ScopePublish, options.Account); err != nil {
		return options, err
	}
	strict, err := policy.ParseStrict(q.Values["strict"])
	options.Strict = strict
	q.fail(err)
	return options, q.err
}

func (x *call) publish() error {
	options, err := x.publishOptions()
	if err != nil {
		return err
	}
	body, err := x.descriptorBody()
	if err != nil {
		return err
	}
	outcomes, err := x.Session.Publish(x.ctx(), options, body)
	if err != nil {
		return err
	}
	outcome := outcomes[0]
	if outcome.Err != nil {
		return outcome.Err
	}
	outcome.DescriptorURL = x.SkillsURL() + outcome.ID
	if !options.DryRun {
		x.Writer.Header().Set("Location", outcome.DescriptorURL+"?version="+url.QueryEscape(outcome.Version))
	}
	return x.json(publishedStatus(outcome), outcome.Published)
}

// unlessRevoked confirms the credential of a publish that was refused, perhaps before its commit could.
func (x *call) unlessRevoked(err error) error {
	if _, refused := errors.AsType[*skill.Error](err); !refused {
		return err
	}
	credentials, _ := gate.HeaderCredentials(x.Request) // they were read once already
	_, revoked := x.handler.gate.Service.Begin(x.ctx(), credentials)
	return cmp.Or(revoked, err)
}

func publishedStatus(outcome service.Outcome) int {
	if outcome.Created {
		return http.StatusCreated
	}
	return http.StatusOK
}

func (x *call) publishBatch() error {
	options, err := x.publishOptions()
	if err != nil {
		return err
	}
	body, err := x.ReadBody(policy.MaxBatchBytes, func() error { return policy.TooLarge("batch", "16 MiB") })
	if err != nil {
		return err
	}
	var (
		descriptors [][]byte
		batch       wire.Batch
		number      int
	)
	for line := range bytes.Lines(jsondoc.UTF8(body)) {
		if number++; len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		if len(descriptors) == policy.MaxBatchLines {
			return policy.TooLarge("batch", "1,000 descriptors")
		}
		descriptors = append(descriptors, bytes.TrimRight(line, "\r\n"))
		batch.Results = append(batch.Results, wire.BatchResult{Line: number})
	}
	if len(descriptors) == 0 {
		return policy.Invalid("", "the batch is empty", "JSON Lines, one descriptor a line", "nothing")
	}
	outcomes, err := x.Session.Publish(x.ctx(), options, descriptors...)
	if err != nil {
		return err
	}
	for i, outcome := range outcomes {
		result := &batch.Results[i]
		result.Status, result.ID, result.Version, result.Warnings = publishedStatus(outcome), outcome.ID, outcome.Version, outcome.Warnings
		if outcome.Err != nil {
			result.Status, result.Error = x.Failure(outcome.Err)
			batch.Failed++
		}
	}
	return x.json(http.StatusOK, batch)
}

func (x *call) validate() error {
	body, err := x.descriptorBody()
	if err != nil {
		return err
	}
	return x.json(http.StatusOK, x.handler.gate.Service.Validate(body))
}

func (x *call) target() (service.Target, error) {
	target := service.Target{ID: x.param("id"), Version: x.param("version"), Widen: x.query.flag("widen")}
	return target, x.query.err
}

func (x *call) setStatus() error {
	target, badQuery := x.target()
	change, err := decode[wire.StatusChange](x)
	if err := errors.Join(err, badQuery); err != nil {
		return err
	}
	return x.ok(x.Session.SetStatus(x.ctx(), target, change))
}

func (x *call) deleteVersion() error {
	target, err := x.target()
	if err != nil {
		return err
	}
	return x.noContent(x.Session.DeleteVersion(x.ctx(), target))
}

func (x *call) transfer() error {
	owner, err := decode[wire.Owner](x)
	if err != nil {
		return err
	}
	return x.ok(owner, x.Session.Transfer(x.ctx(), x.param("id"), owner.Account))
}
