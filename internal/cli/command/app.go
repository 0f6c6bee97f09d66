// Package command is what every command builds on: the surroundings of a run, the way to a
// registry, flags, output and errors.
package command

import (
	"context"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/spf13/cobra"
)

// An App is one run of the command line: its surroundings and its shared flags.
type App struct {
	Stdin io.Reader
	// Text from publishers goes through Say, Note, Table or PrintJSON, and never straight to these.
	Stdout, Stderr io.Writer
	Getenv         func(string) string
	Version        string // the program's

	JSON   bool // set by JSONFlag
	target targetFlags
	// Connected is where the last Connect led, for explaining errors.
	Connected *Destination
}

// Run carries out a command line with the commands under root, and returns its exit code.
func (a *App) Run(ctx context.Context, root *cobra.Command, args []string) int {
	root.SetArgs(append([]string{}, args...)) // cobra takes nil to mean os.Args
	root.SetIn(a.Stdin)
	root.SetOut(a.Stdout)
	root.SetErr(a.Stderr)
	started := false
	prepare(root, &started)
	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && !started {
		err = usageError{err}
	}
	return a.finish(ctx, cmd, err)
}

// prepare has each command check its arguments and note its start, which tells its errors from
// cobra's refusals of a command line, as those have no type.
func prepare(cmd *cobra.Command, started *bool) {
	if cmd.Args == nil && !cmd.HasSubCommands() {
		cmd.Args = checkArguments
	}
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			*started = true
			return run(cmd, args)
		}
	}
	for _, child := range cmd.Commands() {
		prepare(child, started)
	}
}

// checkArguments accepts as many arguments as the command's Use shows before any flag. It knows
// [OPTIONAL], REPEATED... and {ONE FORM | ANOTHER}.
func checkArguments(cmd *cobra.Command, args []string) error {
	forms, _, _ := strings.Cut(strings.TrimPrefix(cmd.Use, cmd.Name()), " --")
	least, most := math.MaxInt, 0
	for form := range strings.SplitSeq(forms, " | ") {
		words := len(strings.Fields(form))
		least, most = min(least, words-strings.Count(form, "[")), max(most, words)
	}
	switch {
	case len(args) < least:
		return fmt.Errorf("too few arguments\nUsage: %s", cmd.UseLine())
	case len(args) > most && !strings.Contains(forms, "..."):
		return fmt.Errorf("unexpected argument %q\nUsage: %s", args[most], cmd.UseLine())
	}
	return nil
}
