package mcp

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/skillregistry/skill-registry/internal/bridge"
	"github.com/skillregistry/skill-registry/internal/bridge/document"
	"github.com/skillregistry/skill-registry/internal/jsondoc"
)

// Environment returns the variables that a command gets of this process's: all but the registry's
// own, which are no server's business. The values of those that seem secret are hidden from the log.
func Environment(own []string, log *bridge.Log) []string {
	env := []string{}
	for _, variable := range own {
		name, value, _ := strings.Cut(variable, "=")
		if upper := strings.ToUpper(name); !strings.HasPrefix(upper, "REGISTRY_") && !strings.HasPrefix(upper, "SKILL_") {
			env = append(env, variable)
			hideVariable(name, value, log)
		}
	}
	return env
}

var (
	secretName = regexp.MustCompile(`(?i)(key|token|secret|pass|password|credentials?|auth|[_-]pat|cookie|headers|dsn)($|[_-])`)
	// A name's last word says what its value is: AUTH_MODE is a setting, and TOKEN_PROD a token.
	settingName = regexp.MustCompile(`(?i)(^|[_-])(mode|env|environment|stage|type|kind|method|scheme|strategy|provider|backend|store|` +
		`source|format|algorithm|level|policy|name|user|username|realm|scopes?|audience|issuer|region|location|host|port|domain|` +
		`endpoint|file|path|dir|prefix|version|enabled|disabled|required|timeout|ttl|expiry|limit|length|size|bypass|compass|monkey)$`)
)

func hideVariable(name, value string, log *bridge.Log) {
	if u, err := url.Parse(value); err == nil && u.User != nil {
		password, _ := u.User.Password()
		log.Hide(password)
	}
	if secretName.MatchString(name) && !settingName.MatchString(name) &&
		!slices.Contains([]string{"true", "false", "none"}, strings.ToLower(value)) {
		log.Hide(value)
	}
}

// HideArguments hides from the log the credentials in a command line, such as --token=abc.
func HideArguments(command []string, log *bridge.Log) {
	for i, argument := range command {
		name, value, joined := strings.Cut(argument, "=")
		if !joined {
			if name, value = "", argument; i > 0 && strings.HasPrefix(command[i-1], "-") && !strings.HasPrefix(value, "-") {
				name = command[i-1]
			}
		}
		hideVariable(name, value, log)
	}
}

// ReadConfig reads the servers in the configuration file of an MCP client. Env is what [Environment] returned.
func ReadConfig(path string, env []string, log *bridge.Log) ([]Server, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	// Editors allow comments and trailing commas there. They become spaces, so places stay the same.
	text = slices.Concat(jsondoc.UTF8(text), []byte("\n"))
	if standard, err := hujson.Standardize(text); err == nil { // otherwise Decode names a cause, and quotes no secret
		text = standard
	}
	tree, problem := jsondoc.Decode(text)
	if problem != nil {
		return nil, fmt.Errorf("%s:%d:%d: %s", path, problem.Line, problem.Column, problem.Message)
	}
	root := document.Of(path, tree)
	entries := root.Get("mcpServers")
	if entries.Value == nil { // as VS Code calls it
		entries = root.Get("servers")
	}
	var servers []Server
	for _, name := range entries.Keys() {
		if entry := entries.Get(name); !entry.Is("disabled") {
			r := entryReader{entry: entry, env: env, log: log}
			servers = append(servers, r.server(name))
		}
	}
	if servers == nil {
		return nil, root.Errorf(`there is no server under "mcpServers"`)
	}
	return servers, nil
}

// An entryReader reads one server's entry, and keeps its first fault.
type entryReader struct {
	entry document.Node
	env   []string
	log   *bridge.Log
	err   error
}

func (r *entryReader) server(name string) Server {
	s := Server{Name: name}
	for key, kind := range map[string]string{"args": "array", "env": "object", "headers": "object"} {
		if n := r.entry.Get(key); n.Value != nil && jsondoc.TypeOf(n.Value) != kind {
			r.err = n.Errorf("must be an %s", kind)
		}
	}
	address := r.expand(cmp.Or(r.entry.Text("url"), r.entry.Text("serverUrl"), r.entry.Text("httpUrl")))
	switch {
	case name == "":
		r.err = r.entry.Errorf("a server needs a name")
	case r.entry.Text("command") != "":
		for _, argument := range append([]string{r.entry.Text("command")}, r.entry.Texts("args")...) {
			s.Command = append(s.Command, r.expand(argument))
		}
		HideArguments(s.Command, r.log)
		s.Dir, s.Env = r.expand(r.entry.Text("cwd")), slices.Clone(r.env)
		for _, variable := range r.entry.Get("env").Keys() {
			value := r.expand(r.entry.Get("env").Text(variable))
			hideVariable(variable, value, r.log)
			s.Env = append(s.Env, variable+"="+value)
		}
	case address != "":
		header := http.Header{}
		for _, key := range r.entry.Get("headers").Keys() {
			header.Add(key, r.expand(r.entry.Get("headers").Text(key)))
		}
		var err error
		s.Upstream, err = bridge.NewUpstream(address, header, r.log)
		s.SSE, r.err = r.entry.Text("type") == "sse", cmp.Or(r.err, err)
	default:
		r.err = cmp.Or(r.err, r.entry.Errorf(`needs a "command" or a "url"`))
	}
	if s.Err = r.err; s.Err != nil {
		return Server{Name: cmp.Or(name, "-"), Err: s.Err}
	}
	return s
}

var reference = regexp.MustCompile(`\$\{(?:env:)?([^{}]*?)(:-[^{}]*)?\}`)

// expand fills in ${NAME}, ${env:NAME} and ${NAME:-default}.
func (r *entryReader) expand(text string) string {
	return reference.ReplaceAllStringFunc(text, func(match string) string {
		parts := reference.FindStringSubmatch(match)
		for _, variable := range r.env {
			if value, ok := strings.CutPrefix(variable, parts[1]+"="); ok && value != "" {
				return value
			}
		}
		fallback, given := strings.CutPrefix(parts[2], ":-")
		if !given {
			r.err = cmp.Or(r.err, r.entry.Errorf("%w: %s", errUnset, match))
		}
		return fallback
	})
}

var errUnset = errors.New("it uses a variable that is not set")
