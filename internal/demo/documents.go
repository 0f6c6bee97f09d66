package demo

import (
	"bytes"
	"compress/zlib"
	"context"
	"encoding/base64"
	"io"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/text/encoding/charmap"
)

func auditPage(_ context.Context, in struct{ HTML string }) (object, error) {
	problems := []object{}
	report := func(criterion, element, fix string) {
		problems = append(problems, object{"criterion": criterion, "element": element, "fix": fix})
	}
	var hasLanguage, hasTitle bool
	for page := html.NewTokenizer(strings.NewReader(in.HTML)); page.Next() != html.ErrorToken; {
		tag := page.Token()
		attributes := map[string]string{}
		for _, attribute := range tag.Attr {
			attributes[attribute.Key] = attribute.Val
		}
		switch _, hasAlt := attributes["alt"]; {
		case tag.Type != html.StartTagToken && tag.Type != html.SelfClosingTagToken:
		case tag.Data == "html" && attributes["lang"] != "":
			hasLanguage = true
		case tag.Data == "title" && page.Next() == html.TextToken && len(bytes.TrimSpace(page.Text())) > 0:
			hasTitle = true
		case tag.Data == "img" && !hasAlt && attributes["aria-label"]+attributes["aria-labelledby"] == "":
			report("1.1.1", tag.String(), "Add an alt attribute, which is empty if the image only decorates.")
		}
	}
	if !hasTitle {
		report("2.4.2", "<title>", "Give the page a title.")
	}
	if !hasLanguage {
		report("3.1.1", "<html>", "Add a lang attribute.")
	}
	return object{"problems": problems}, nil
}

var (
	cue    = regexp.MustCompile(`-->.*\n((?:.+\n?)+)`)
	voice  = regexp.MustCompile(`<v[^\s>]*\s+([^>]+)>`)
	markup = regexp.MustCompile(`<[^>]*>`)
)

func transcribe(_ context.Context, in struct{ Captions string }) (object, error) {
	captions := strings.NewReplacer("\uFEFF", "", "\r\n", "\n").Replace(in.Captions)
	if !strings.HasPrefix(captions, "WEBVTT") {
		return nil, invalid("captions", "a WebVTT file, which starts with WEBVTT")
	}
	transcript, counts := []object{}, map[string]int{}
	for _, match := range cue.FindAllStringSubmatch(captions, -1) {
		speaker := "unknown"
		if named := voice.FindStringSubmatch(match[1]); named != nil {
			speaker = html.UnescapeString(named[1])
		}
		words := strings.Fields(html.UnescapeString(markup.ReplaceAllString(match[1], "")))
		counts[speaker] += len(words)
		transcript = append(transcript, object{"speaker": speaker, "text": strings.Join(words, " ")})
	}
	return object{"transcript": transcript, "words": counts}, nil
}

const pdfLiteral = `\((?:\\.|[^\\()])*\)`

var (
	pdfStream = regexp.MustCompile(`(?s)stream\r?\n(.*?)endstream`)
	// Tj shows a string, and TJ a list of strings and of the gaps between them.
	pdfShow   = regexp.MustCompile(`(?s)` + pdfLiteral + `\s*Tj|\[(?:` + pdfLiteral + `|[-\d.\s])*\]\s*TJ`)
	pdfPiece  = regexp.MustCompile(`(?s)` + pdfLiteral + `|-[1-9]\d\d+`)
	pdfEscape = regexp.MustCompile(`(?s)\\([0-7]{1,3}|.)`)
)

func extractPDF(_ context.Context, in struct{ PDF string }) (object, error) {
	file, err := base64.StdEncoding.DecodeString(in.PDF)
	if err != nil || !bytes.HasPrefix(file, []byte("%PDF-")) {
		return nil, invalid("pdf", "a PDF file in base64")
	}
	var lines []string
	left := int64(4 << 20) // of all streams together, once they are inflated
	for _, match := range pdfStream.FindAllSubmatch(file, -1) {
		content := match[1]
		if inflated, err := zlib.NewReader(bytes.NewReader(content)); err == nil {
			content, _ = io.ReadAll(io.LimitReader(inflated, left)) // what a damaged stream does give is still read
			if left -= int64(len(content)); left == 0 {
				return nil, invalid("pdf", "a file whose streams hold less than 4 MiB")
			}
		}
		for _, shown := range pdfShow.FindAll(content, -1) {
			lines = append(lines, shownText(shown))
		}
	}
	if lines == nil {
		return nil, invalid("pdf", "a PDF with text in a standard Latin font")
	}
	return object{"text": strings.Join(lines, "\n")}, nil
}

func shownText(operation []byte) string {
	var text []byte
	for _, piece := range pdfPiece.FindAll(operation, -1) {
		if piece[0] != '(' { // a gap of a tenth of an em or more parts two words
			text = append(text, ' ')
			continue
		}
		text = append(text, pdfEscape.ReplaceAllFunc(piece[1:len(piece)-1], func(escape []byte) []byte {
			if code, err := strconv.ParseUint(string(escape[1:]), 8, 8); err == nil {
				return []byte{byte(code)}
			}
			if bytes.ContainsAny(escape[1:], "nrt") {
				return []byte{' '}
			}
			return escape[1:]
		})...)
	}
	text, _ = charmap.Windows1252.NewDecoder().Bytes(text) // every byte has a meaning in it
	return string(text)
}
