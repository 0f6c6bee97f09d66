package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/skillregistry/skill-registry/internal/jsondoc"
	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/skill"
	"github.com/skillregistry/skill-registry/wire"
)

// What became of a document.
const (
	statusValid     = "valid"
	statusPublished = "published"
	statusUnchanged = "unchanged"
	statusFailed    = "failed"
)

// mostListed is the most documents for which successes are listed one by one.
const mostListed = 20

// An outcome is the verdict on one document.
type outcome struct {
	File string `json:"file"`
	place
	ID       string    `json:"id,omitzero"`
	Version  string    `json:"version,omitzero"`
	Status   string    `json:"status"`
	Errors   []finding `json:"errors"`
	Warnings []finding `json:"warnings"`
}

// A finding is an error or a warning, at its place in the file.
type finding struct {
	place
	Code     string `json:"code,omitzero"`
	Reason   string `json:"reason,omitzero"`
	Path     string `json:"path"`
	Message  string `json:"message"`
	Expected any    `json:"expected,omitzero"`
	Actual   any    `json:"actual,omitzero"`
}

// judge makes a document's outcome, which has the given status unless there is an error.
func (d document) judge(id, version, status string, warnings []wire.Warning, err error) outcome {
	o := outcome{File: d.file, place: d.start, ID: id, Version: version, Status: status, Errors: []finding{}, Warnings: []finding{}}
	if err != nil {
		o.Status, o.Errors = statusFailed, d.locate(d.findings(err))
		return o
	}
	for _, w := range warnings {
		o.Warnings = append(o.Warnings, finding{Code: string(w.Code), Path: w.Path, Message: w.Message})
	}
	o.Warnings = d.locate(o.Warnings)
	return o
}

func (d document) findings(err error) []finding {
	refusal, ok := errors.AsType[*skill.Error](err)
	if !ok {
		return []finding{{Message: err.Error()}}
	}
	var found []finding
	for _, field := range refusal.Fields() {
		f := finding{Code: string(refusal.Code), Path: field.Path, Message: field.Message, Expected: field.Expected, Actual: field.Actual}
		if field.Line > 0 {
			f.place = d.start.advance(field.Line, field.Column)
		}
		found = append(found, f)
	}
	if found == nil {
		return []finding{{Code: string(refusal.Code), Reason: refusal.Reason(), Message: refusal.Message}}
	}
	return found
}

// locate gives each finding the place of its field, and puts them in the file's order.
func (d document) locate(found []finding) []finding {
	if len(found) == 0 || d.fault != nil {
		return found
	}
	pointers := make([]string, len(found))
	for i, f := range found {
		pointers[i] = f.Path
	}
	for i, offset := range jsondoc.Offsets(d.text, pointers) {
		if found[i].Line == 0 {
			found[i].place = d.start.advance(jsondoc.Position(d.text, offset))
		}
	}
	slices.SortStableFunc(found, func(x, y finding) int { return cmp.Or(x.Line-y.Line, x.Column-y.Column) })
	return found
}

func (f finding) String() string {
	text := f.Message
	if f.Path != "" {
		text = f.Path + ": " + text
	}
	if f.Code != "" && f.Code != string(skill.CodeValidation) {
		text += " (" + cmp.Or(f.Reason, f.Code) + ")"
	}
	return text
}

// A report is the outcome of a run over documents.
type report struct {
	DryRun bool `json:"dry_run,omitzero"`
	Total  int  `json:"total"` // more than the results, if the run was cut short
	Failed int  `json:"failed"`

	Results []outcome `json:"results"`
}

// record adds an outcome and, for people, prints it at once.
func (a *app) record(r *report, o outcome) {
	r.Results = append(r.Results, o)
	if o.Status == statusFailed {
		r.Failed++
	}
	if a.json {
		return
	}
	a.noteFindings(o)
	if o.Status != statusFailed && r.Total <= mostListed {
		a.say("%s %s: %s", o.ID, o.Version, r.label(o.Status))
	}
}

func (a *app) noteFindings(o outcome) {
	for _, f := range o.Errors {
		if f.Path == "" && o.ID != "" { // the whole descriptor was refused
			f.Message = o.ID + ": " + f.Message
		}
		a.note("%s: error: %s", f.in(o.File), f)
	}
	for _, f := range o.Warnings {
		a.note("%s: warning: %s", f.in(o.File), f)
	}
}

func (r *report) label(status string) string {
	if r.DryRun && status == statusPublished {
		return "would be published"
	}
	return status
}

// conclude prints the report, or its totals, and fails if any document did.
func (a *app) conclude(r *report) error {
	counts, warnings := map[string]int{}, 0
	for _, o := range r.Results {
		counts[o.Status]++
		warnings += len(o.Warnings)
	}
	var parts []string
	for _, status := range []string{statusValid, statusPublished, statusUnchanged, statusFailed} {
		if counts[status] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[status], r.label(status)))
		}
	}
	if left := r.Total - len(r.Results); left > 0 {
		parts = append(parts, fmt.Sprintf("%d not confirmed", left))
	}
	if warnings > 0 {
		parts = append(parts, count(warnings, "warning"))
	}
	if err := a.result(r, "%s", strings.Join(parts, ", ")); err != nil || r.Failed == 0 {
		return err
	}
	return errReported
}

// strictFlag is --strict: alone, every warning is an error; with a value, those it lists.
type strictFlag struct{ codes []wire.WarningCode }

func (s *strictFlag) addTo(flags *pflag.FlagSet) {
	flags.VarPF(s, "strict", "", "treat warnings as errors: all, or with --strict=CODES some of\n"+join(wire.WarningCodes(), ", ")).NoOptDefVal = "all"
}

func (s *strictFlag) Set(value string) error {
	codes, err := policy.ParseStrict([]string{value})
	if refusal, ok := errors.AsType[*skill.Error](err); ok {
		return errors.New(refusal.Fields()[0].Message)
	}
	s.codes = append(s.codes, codes...)
	return err
}

func (s *strictFlag) String() string { return join(s.codes, ",") }
func (s *strictFlag) Type() string   { return "CODES" }
