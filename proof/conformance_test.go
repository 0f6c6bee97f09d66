package proof

import (
	"encoding/json"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/skillregistry/skill-registry/skill"
)

type vectors struct {
	EvaluationTime time.Time       `json:"evaluation_time"`
	ExpectedOrigin string          `json:"expected_origin"`
	KeyDocument    json.RawMessage `json:"key_document"`
	Cases          []vector        `json:"cases"`
}

type vector struct {
	Vector          string          `json:"vector"`
	Kind            string          `json:"kind"`
	ConsumerVersion string          `json:"consumer_version"`
	Document        json.RawMessage `json:"document"`
	Expected        map[string]any  `json:"expected"`
}

// TestConformance runs the protocol's published vectors, which are not part of this project.
func TestConformance(t *testing.T) {
	path := os.Getenv("SSP_CONFORMANCE")
	if path == "" {
		t.Skip("the protocol's conformance vectors were NOT run: set SSP_CONFORMANCE to the path of signed-edition.json")
	}
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var file vectors
	if err := json.Unmarshal(text, &file); err != nil || len(file.Cases) == 0 {
		t.Fatalf("%s has no cases: %v", path, err)
	}
	keys, err := ParseKeyDocument(file.KeyDocument)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range file.Cases {
		t.Run(c.Vector, func(t *testing.T) {
			if len(c.Expected) == 0 {
				t.Fatal("the case expects nothing")
			}
			result := Verify(c.Document, keys, file.EvaluationTime)
			for field, want := range c.Expected {
				if got := c.observe(t, field, result); got != want {
					t.Errorf("%s is %v, want %v", field, got, want)
				}
			}
			url, _ := KeyDocumentURL(c.Document)
			if result.Reason == "" && url != file.ExpectedOrigin+"/.well-known/fayid" {
				t.Errorf("the keys would be fetched from %q", url)
			}
		})
	}
}

// observe returns this module's value for one field of a case's expectations.
func (c vector) observe(t *testing.T, field string, result Result) any {
	t.Helper()
	kind, ok := map[string]skill.Kind{"descriptor": skill.KindDescriptor, "index": skill.KindIndex, "request": skill.KindRequest}[c.Kind]
	if !ok {
		t.Fatalf("unknown kind %q", c.Kind)
	}
	violations := skill.Signed.Validate(kind, c.Document)
	switch field {
	case "schema_valid":
		return violations == nil
	case "violation_path":
		var paths []string
		for _, violation := range violations {
			paths = append(paths, violation.Path)
		}
		if len(slices.Compact(paths)) == 1 {
			return paths[0]
		}
		return violations
	case "compatible":
		return skill.Signed.CheckCompatible(decode(c.Document).text("/protocol/version"), c.ConsumerVersion) == nil
	case "verified":
		return result.Reason == ""
	case "failure_reason":
		return string(result.Reason)
	case "canonical_bytes":
		payload, err := decode(c.Document).payload()
		if err != nil {
			t.Fatal(err)
		}
		return float64(len(payload))
	}
	t.Fatalf("unknown expectation %q", field)
	return nil
}
