package bridge

import (
	"encoding/json"
	"mime"
	"net/http"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/skillregistry/skill-registry/internal/jsondoc"
)

// MaxBodyBytes is the most that is read of an upstream's answer. A consumer reads no more of a bridge's.
const MaxBodyBytes = 8 << 20

// BinarySchema describes the output for a body that is neither JSON nor text.
const BinarySchema = `{"type":"object","required":["content_type","base64"],` +
	`"properties":{"content_type":{"type":"string"},"base64":{"type":"string","contentEncoding":"base64"}}}`

// MediaType returns a content type without its parameters.
func MediaType(contentType string) string {
	media, _, _ := strings.Cut(contentType, ";")
	return strings.ToLower(strings.TrimSpace(media))
}

// IsJSON reports whether a content type is JSON's.
func IsJSON(contentType string) bool {
	media := MediaType(contentType)
	return strings.HasSuffix(media, "/json") || strings.HasSuffix(media, "+json")
}

// IsText reports whether a content type is one of text, JSON included.
func IsText(contentType string) bool {
	media := MediaType(contentType)
	for _, end := range []string{
		"json", "jsonl", "/xml", "+xml", "yaml", "/javascript", "/x-www-form-urlencoded", "/graphql", "/sql", "/toml",
	} {
		if strings.HasSuffix(media, end) {
			return true
		}
	}
	return strings.HasPrefix(media, "text/")
}

// Output returns a body as a skill's output: JSON as it is, text as a string, nothing as null, and
// anything else in base64. JSON that a consumer would refuse, as for a repeated key, is text.
func Output(contentType string, body []byte) any {
	if len(body) == 0 {
		return nil
	}
	if contentType == "" {
		if contentType = http.DetectContentType(body); json.Valid(body) {
			contentType = "application/json"
		}
	}
	if IsText(contentType) {
		text := decodeText(contentType, body)
		if IsJSON(contentType) {
			if checked, ok := jsondoc.Check(text, envelopeDepth); ok {
				return checked
			}
		}
		if utf8.Valid(text) {
			return string(text)
		}
	}
	return map[string]any{"content_type": contentType, "base64": body}
}

// envelopeDepth is how deep in an InvocationResponse a body may lie: at /error/details/body.
const envelopeDepth = 3

func decodeText(contentType string, body []byte) []byte {
	if strings.Contains(contentType, ";") && !strings.HasSuffix(strings.ToLower(contentType), "charset=utf-8") {
		_, parameters, _ := mime.ParseMediaType(contentType)
		if charset, err := htmlindex.Get(parameters["charset"]); err == nil {
			if text, err := charset.NewDecoder().Bytes(body); err == nil {
				body = text
			}
		}
	}
	return jsondoc.UTF8(body)
}
