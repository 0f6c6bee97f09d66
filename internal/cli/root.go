// Package cli is the registry's command line. This file holds the root command and what every
// command shares; connect.go finds a registry and a token, output.go prints, and each other file
// is one command or one family of them.
package cli

import (
	"context"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
)

// An app is one run of the command line: its surroundings and its shared flags.
type app struct {
	stdin io.Reader
	// Text from publishers goes through say, note, table or printJSON, and never straight to these.
	stdout, stderr io.Writer
	getenv         func(string) string

	json   bool // set by jsonFlag
	target targetFlags
	// connected is where the last connect led, for explaining errors.
	connected *destination
}

// The groups of commands in the help. A command without a GroupID gets that of the list it is in.
const (
	groupFind    = "find"
	groupPublish = "publish"
	groupAccess  = "access"
	groupOperate = "operate"
)

// Main runs the process's command line, and returns its exit code.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	a := &app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, getenv: os.Getenv}
	return a.run(ctx, os.Args[1:])
}

func (a *app) run(ctx context.Context, args []string) int {
	root := a.rootCommand()
	root.SetArgs(append([]string{}, args...)) // cobra takes nil to mean os.Args
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	started := false
	noteStart(root, &started)
	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && !started {
		err = usageError{err}
	}
	return a.finish(ctx, cmd, err)
}

// noteStart tells cobra's refusals of a command line, which have no type, from a command's errors.
func noteStart(cmd *cobra.Command, started *bool) {
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			*started = true
			return run(cmd, args)
		}
	}
	for _, child := range cmd.Commands() {
		noteStart(child, started)
	}
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "registry",
		Short: "Run a skill registry, publish to it and search it",
		Long: `Run a skill registry, publish to it and search it.

Commands find a registry that runs on this machine, and its token, by themselves.
For another, set REGISTRY_URL, and either set REGISTRY_TOKEN or run "registry login".`,
		Example: `  registry serve --demo
  registry search weather forecast
  registry validate skill.json
  registry publish skill.json`,
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("registry {{.Version}}\n")
	// Not persistent, so that commands such as serve can have a --data-dir of their own.
	a.remoteFlags(root.Flags())
	for _, group := range []struct {
		id, title string
		commands  []*cobra.Command
	}{
		{groupFind, "Find and use skills:", []*cobra.Command{
			a.searchCommand(), a.getCommand(), a.versionsCommand(), a.diffCommand(), a.watchCommand(),
		}},
		{groupPublish, "Publish and maintain skills:", append(skillCommands(a),
			a.validateCommand(), a.publishCommand(), a.deprecateCommand(), a.yankCommand(), a.reinstateCommand(),
			a.deleteCommand(), a.sourceCommand(),
		)},
		{groupAccess, "Accounts and access:", []*cobra.Command{
			a.loginCommand(), a.logoutCommand(), a.whoamiCommand(), a.accountCommand(), a.tokenCommand(), a.identityCommand(),
			a.grantCommand(), a.prefixCommand(), a.domainCommand(), a.transferCommand(), a.auditCommand(),
		}},
		{groupOperate, "Run a registry:", append(operatorCommands(a), a.healthCommand())},
	} {
		root.AddGroup(&cobra.Group{ID: group.id, Title: group.title})
		for _, cmd := range group.commands {
			if cmd.GroupID == "" {
				cmd.GroupID = group.id
			}
			root.AddCommand(cmd)
		}
	}
	root.AddCommand(a.versionCommand())
	return root
}
