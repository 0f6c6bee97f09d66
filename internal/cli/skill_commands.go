package cli

import (
	"context"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/skillregistry/skill-registry/client"
	"github.com/skillregistry/skill-registry/internal/jsondoc"
)

// skillCommands are the commands that write, sign and call skills.
func skillCommands(a *app) []*cobra.Command {
	return []*cobra.Command{a.invokeCommand(), a.verifyCommand(), a.initCommand(), a.keygenCommand(), a.signCommand()}
}

// readWhole returns a file, or standard input for "-", as one document.
func (a *app) readWhole(ctx context.Context, path string) (document, error) {
	read := func() ([]byte, error) { return os.ReadFile(path) }
	if path == stdinArgument {
		path, read = stdinName, func() ([]byte, error) { return io.ReadAll(a.stdin) }
	}
	text, err := interruptible(ctx, read)
	return document{file: path, start: place{1, 1}, text: jsondoc.UTF8(text)}, err
}

// findDocument resolves the arguments {ID [VERSION] | FILE}. The release is nil for a file.
func (a *app) findDocument(ctx context.Context, args []string) (document, *client.Release, error) {
	if info, err := os.Stat(args[0]); len(args) == 1 && (args[0] == stdinArgument || err == nil && !info.IsDir()) {
		d, err := a.readWhole(ctx, args[0])
		return d, nil, err
	}
	c, err := a.connect()
	if err != nil {
		return document{}, nil, err
	}
	release, err := c.Get(ctx, args[0], client.GetOptions{Version: optional(args, 1)})
	if err != nil {
		return document{}, nil, err
	}
	return document{file: args[0], start: place{1, 1}, text: release.Descriptor}, release, nil
}

// rejectDocument prints an error at the places of its fields.
func (a *app) rejectDocument(d document, err error) error {
	a.noteFindings(d.judge("", "", statusFailed, nil, err))
	return errReported
}

// invoker returns a client.Invoker that warns on standard error.
func (a *app) invoker(allowHTTP bool) *client.Invoker {
	return &client.Invoker{AllowHTTP: allowHTTP, Warn: func(message string) { a.note("warning: %s", message) }}
}
