package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillregistry/skill-registry/client"
	"github.com/skillregistry/skill-registry/skill"
	"github.com/skillregistry/skill-registry/wire"
)

// The exit codes besides 0.
const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// errReported fails a command that has already said why.
var errReported = errors.New("failed")

// A usageError is a command line that makes no sense.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// unlimited is the most of a command that takes any number of arguments.
const unlimited = -1

// arguments accepts from least to most arguments, and otherwise shows the command's form.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return fmt.Errorf("too few arguments\nUsage: %s", cmd.UseLine())
		case most != unlimited && len(args) > most:
			return fmt.Errorf("unexpected argument %q\nUsage: %s", args[most], cmd.UseLine())
		}
		return nil
	}
}

// finish reports how a command ended, and returns the exit code.
func (a *app) finish(ctx context.Context, cmd *cobra.Command, err error) int {
	_, misused := errors.AsType[usageError](err)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errReported):
		return exitFailure
	case ctx.Err() != nil && (errors.Is(err, ctx.Err()) || errors.Is(err, context.Cause(ctx))):
		a.note("interrupted")
		return exitInterrupted
	}
	lines := a.explain(err)
	a.note("error: %s", lines[0])
	for _, line := range lines[1:] {
		a.note("%s", line)
	}
	if misused {
		a.note("Run %q for help.", cmd.CommandPath()+" --help")
		return exitUsage
	}
	return exitFailure
}

// explain returns the lines that say what went wrong, and what to do about it.
func (a *app) explain(err error) []string {
	failure, called := errors.AsType[*client.Error](err)
	refusal, refused := errors.AsType[*skill.Error](err)
	if !refused && !called {
		return strings.Split(strings.TrimRight(err.Error(), "\n"), "\n")
	}
	if !called || a.connected == nil {
		return []string{err.Error()}
	}
	if refused {
		return append([]string{fmt.Sprintf("%s (%s)", refusal.Message, refusal.Code)}, a.advise(refusal)...)
	}
	if dial, ok := errors.AsType[*net.OpError](err); ok && dial.Op == "dial" {
		return []string{fmt.Sprintf("no registry answers at %s: %v", a.connected.url, dial.Err), a.connected.urlAdvice()}
	}
	if failure.Retryable {
		return []string{err.Error()}
	}
	return []string{err.Error(), a.connected.urlAdvice()}
}

var versionSuffix = regexp.MustCompile(`^(.+)[@:]([~^v]?\d.*)$`)

func (a *app) advise(refusal *skill.Error) []string {
	var details struct {
		SkillID   string `json:"skill_id"`
		RequestID string `json:"request_id"`
	}
	_ = json.Unmarshal(refusal.Details, &details) // other forms of details have no advice
	pinned, anonymous := versionSuffix.FindStringSubmatch(details.SkillID), a.connected.token == ""
	switch {
	case refusal.Code == skill.CodeAuthRequired && anonymous:
		return []string{fmt.Sprintf(`No token was sent to %s. Run "registry login", or set REGISTRY_TOKEN.`, a.connected.url)}
	case strings.Contains(refusal.Message, wire.HeaderAccount):
		return []string{"Set REGISTRY_ACCOUNT to send that header."}
	case refusal.Code == skill.CodeAuthRequired, refusal.Reason() == "missing_scope":
		return []string{fmt.Sprintf("The token came from %s.", a.connected.tokenFrom)}
	case refusal.Reason() == "would_widen":
		return []string{"Add --widen to allow that."}
	case refusal.Code == skill.CodeSkillNotFound && pinned != nil:
		return []string{fmt.Sprintf("A version is an argument of its own: %s %s", pinned[1], pinned[2])}
	case refusal.Code == skill.CodeSkillNotFound && anonymous:
		return []string{"No token was sent, so private skills are hidden."}
	case details.RequestID != "":
		return []string{fmt.Sprintf("The registry's log has the cause, under the request id %s.", details.RequestID)}
	}
	return nil
}
