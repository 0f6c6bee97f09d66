// Package operator has the commands that run and look after a registry.
package operator

import (
	"github.com/spf13/cobra"

	"github.com/skillregistry/skill-registry/internal/cli/command"
)

type app struct{ *command.App }

// Commands returns the commands of this package.
func Commands(shared *command.App) []*cobra.Command {
	a := &app{shared}
	return []*cobra.Command{
		a.serveCommand(), a.healthCommand(),
		a.backupCommand(), a.restoreCommand(), a.adminTokenCommand(),
	}
}
