package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/term"

	"github.com/skillregistry/skill-registry/internal/jsondoc"
)

// maxSecretLength is far above any token or JWT.
const maxSecretLength = 64 << 10

// confirm asks a question that --yes would have answered. No answer means no.
func (a *app) confirm(ctx context.Context, question string) error {
	_, _ = fmt.Fprintf(a.stderr, "%s [y/N] ", printable(question))
	answer, err := interruptible(ctx, func() (string, error) { return bufio.NewReader(a.stdin).ReadString('\n') })
	if _, echoed := terminal(a.stdin); !echoed || err != nil {
		a.note("")
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if answer = strings.ToLower(strings.TrimSpace(answer)); answer != "y" && answer != "yes" {
		return errors.New("not confirmed, so nothing was done: answer y, or pass --yes")
	}
	return nil
}

// readSecret asks for a secret without showing it, or takes what is piped in.
func (a *app) readSecret(ctx context.Context, prompt string) (string, error) {
	read := func() ([]byte, error) { return io.ReadAll(io.LimitReader(a.stdin, maxSecretLength)) }
	if fd, ok := terminal(a.stdin); ok {
		state, err := term.GetState(fd)
		if err != nil {
			return "", err
		}
		defer func() {
			_ = term.Restore(fd, state) // an interrupted read would leave the echo off
			a.note("")
		}()
		_, _ = fmt.Fprint(a.stderr, printable(prompt))
		read = func() ([]byte, error) { return term.ReadPassword(fd) }
	}
	secret, err := interruptible(ctx, read)
	return strings.TrimSpace(string(jsondoc.UTF8(secret))), err
}
