package api_test

import (
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

// pageSamples are the no-trace test's values for the fields that only pages have.
var pageSamples = map[string][]string{"next": {"/ui/skills/owner/secret"}, "token": {"x"}}

// form fills in every field that any page has, so that a new one needs a sample.
func form(t *testing.T) func(sample func(name string) string) string {
	var fields []string
	templates, _ := filepath.Glob("../internal/web/templates/pages/*.html")
	for _, name := range templates {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, posted := range regexp.MustCompile(`(?s)<form[^>]*method="post".*?</form>`).FindAllString(string(text), -1) {
			for _, match := range regexp.MustCompile(` name="(\w+)"`).FindAllStringSubmatch(posted, -1) {
				fields = append(fields, match[1])
			}
		}
	}
	if len(fields) == 0 {
		t.Fatal("no form was found in the pages' templates")
	}
	return func(sample func(string) string) string {
		values := url.Values{}
		for _, name := range fields {
			values.Set(name, sample(name))
		}
		return values.Encode()
	}
}

// consoleSamples are the scope test's values for the console's paths and fields, which aim at an account.
func consoleSamples(account, descriptor string) map[string]string { return nil }
