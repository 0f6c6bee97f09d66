package bridge

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A Log takes a bridge's messages, and keeps the credentials that the bridge holds out of them.
// Tell it of those before anything else uses it. From then on it is safe for concurrent use.
type Log struct {
	secrets secrets
	said    sync.Map
	mu      sync.Mutex
	print   func(line string)
}

// NewLog returns a log that gives each line to print, one at a time.
func NewLog(printLine func(line string)) *Log { return &Log{print: printLine} }

// Printf logs one line.
func (l *Log) Printf(format string, args ...any) {
	line := l.Redact(fmt.Sprintf(format, args...))
	l.mu.Lock()
	defer l.mu.Unlock()
	l.print(line)
}

// Once logs a line unless it has before, as a source may be read many times.
func (l *Log) Once(format string, args ...any) {
	line := fmt.Sprintf(format, args...)
	if _, said := l.said.LoadOrStore(line, true); !said {
		l.Printf("%s", line)
	}
}

// Redact returns text without the credentials.
func (l *Log) Redact(text string) string { return l.secrets.redact(text) }

// Hide adds a credential, in the spellings in which a message may have it.
func (l *Log) Hide(secret string) {
	quoted, _ := json.Marshal(secret) // a string always encodes
	l.secrets = append(l.secrets, secret, url.QueryEscape(secret), string(quoted[1:len(quoted)-1]))
	if strings.Contains(secret, "\n") { // a log has a line at a time
		l.secrets = append(l.secrets, strings.Split(secret, "\n")...)
	}
	slices.SortFunc(l.secrets, func(a, b string) int { return len(b) - len(a) })
}

// The names of headers and query parameters whose values are settings. Any other may be a credential.
var settingName = regexp.MustCompile(`(?i)^(accept|content-|user-agent$|format$)|version`)

// HideHeader adds the value of a header or a query parameter, and the credentials within it.
func (l *Log) HideHeader(name, value string) {
	if settingName.MatchString(name) {
		return
	}
	l.Hide(value)
	if scheme, token, ok := strings.Cut(value, " "); ok {
		l.Hide(token)
		if pair, err := base64.StdEncoding.DecodeString(token); err == nil && strings.EqualFold(scheme, "Basic") {
			user, password, _ := strings.Cut(string(pair), ":")
			if password == "" { // then the user is a key
				password = user
			}
			l.Hide(password)
		}
	}
	if strings.EqualFold(name, "Cookie") {
		for cookie := range strings.SplitSeq(value, ";") {
			_, secret, _ := strings.Cut(cookie, "=")
			l.Hide(secret)
		}
	}
}

// Writer returns a writer whose lines are logged, each after a prefix.
func (l *Log) Writer(prefix string) io.Writer { return &lineWriter{log: l, prefix: prefix} }

type lineWriter struct {
	log     *Log
	prefix  string
	pending []byte
}

// Write waits for the end of a line, as a credential may come in two pieces.
func (w *lineWriter) Write(p []byte) (int, error) {
	const longest = 64 << 10
	for piece := range bytes.Lines(p) {
		w.pending = append(w.pending, piece[:min(len(piece), longest-len(w.pending))]...)
		if piece[len(piece)-1] == '\n' {
			w.log.Printf("%s%s", w.prefix, bytes.TrimRight(w.pending, "\r\n"))
			w.pending = w.pending[:0]
		}
	}
	return len(p), nil
}
