package localpg

import (
	"bytes"
	"log/slog"
	"strings"
	"sync"
)

const tailLines = 10

// output passes what PostgreSQL prints to the log, and keeps the last lines to explain an exit.
type output struct {
	log *slog.Logger

	mu      sync.Mutex
	partial []byte
	last    []string
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.partial = append(o.partial, p...)
	for {
		line, rest, ok := bytes.Cut(o.partial, []byte("\n"))
		if !ok {
			return len(p), nil
		}
		o.record(strings.TrimSpace(string(line)))
		o.partial = rest
	}
}

func (o *output) record(line string) {
	// Errors are routine here: each goes to the client that caused it.
	if strings.HasPrefix(line, "WARNING:") || strings.HasPrefix(line, "PANIC:") {
		o.log.Warn("postgres", "line", line)
	} else {
		o.log.Debug("postgres", "line", line)
	}
	o.last = append(o.last[max(0, len(o.last)+1-tailLines):], line)
}

func (o *output) tail() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return strings.Join(o.last, "\n")
}
