package cli

import "github.com/spf13/cobra"

// operatorCommands are the commands that run and look after a registry.
func operatorCommands(a *app) []*cobra.Command {
	return []*cobra.Command{a.serveCommand(), a.backupCommand(), a.restoreCommand(), a.adminTokenCommand(), a.checkCommand()}
}
