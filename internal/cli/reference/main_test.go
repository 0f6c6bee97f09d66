package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/skillregistry/skill-registry/internal/cli"
	"github.com/skillregistry/skill-registry/internal/cli/command"
)

func TestTheReferenceHasEveryCommandAndFlag(t *testing.T) {
	root := cli.Root(&command.App{})
	text := render(root)
	var visit func(parent *cobra.Command)
	visit = func(parent *cobra.Command) {
		for _, cmd := range parent.Commands() {
			visit(cmd)
			_, section, found := strings.Cut(text, "# "+cmd.CommandPath()+"\n")
			if !found {
				t.Errorf("%s is missing", cmd.CommandPath())
			}
			if cmd.HasSubCommands() {
				continue
			}
			section, _, _ = strings.Cut(section, "\n##")
			cmd.Flags().VisitAll(func(flag *pflag.Flag) {
				named := regexp.MustCompile("[` ]--" + flag.Name + "[` []").MatchString(section)
				shared := root.Flags().Lookup(flag.Name) != nil && strings.Contains(section, "all of the [shared flags]")
				if !named && !shared && !flag.Hidden {
					t.Errorf("%s lacks --%s", cmd.CommandPath(), flag.Name)
				}
			})
		}
	}
	visit(root)
}
