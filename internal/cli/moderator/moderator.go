// Package moderator has the commands that review new versions and block skills.
package moderator

import (
	"github.com/spf13/cobra"

	"github.com/skillregistry/skill-registry/internal/cli/command"
)

type app struct{ *command.App }

// Commands returns the commands of this package.
func Commands(shared *command.App) []*cobra.Command {
	a := &app{shared}
	return []*cobra.Command{a.reviewCommand(), a.blockCommand(), a.unblockCommand(), a.blocksCommand()}
}
