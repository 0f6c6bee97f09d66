package cli

import "github.com/spf13/cobra"

// skillCommands are the commands that write, sign and call skills.
func skillCommands(_ *app) []*cobra.Command { return nil }
