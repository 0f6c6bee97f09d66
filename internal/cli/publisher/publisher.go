// Package publisher has the commands that write, sign, publish and retire skills.
package publisher

import (
	"github.com/spf13/cobra"

	"github.com/skillregistry/skill-registry/internal/cli/command"
)

type app struct{ *command.App }

// Commands returns the commands of this package.
func Commands(shared *command.App) []*cobra.Command {
	a := &app{shared}
	return []*cobra.Command{
		a.initCommand(), a.validateCommand(), a.publishCommand(),
		a.deprecateCommand(), a.yankCommand(), a.reinstateCommand(), a.deleteCommand(),
		a.keygenCommand(), a.signCommand(),
		a.sourceCommand(), a.checkCommand(),
	}
}
