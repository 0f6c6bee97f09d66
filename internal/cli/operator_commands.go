package cli

import "github.com/spf13/cobra"

// operatorCommands are the commands that run and look after a registry.
func operatorCommands(_ *app) []*cobra.Command { return nil }
