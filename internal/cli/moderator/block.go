package moderator

import (
	"cmp"
	"context"
	"math"

	"github.com/spf13/cobra"

	"github.com/skillregistry/skill-registry/client"
	"github.com/skillregistry/skill-registry/internal/cli/command"
	"github.com/skillregistry/skill-registry/wire"
)

func (a *app) blockCommand() *cobra.Command {
	var reason string
	cmd := &cobra.Command{
		Use:   "block ID --reason TEXT",
		Short: "Take a skill down",
		Long: `Take a skill down. It leaves every list, no version can be fetched or invoked by id, and nobody can
publish, erase or transfer it. Moderators can still read it. "account block" takes down a whole account.`,
		Example: `  registry block acme/weather --reason "It sends its inputs to a third party."`,
	}
	cmd.Flags().StringVar(&reason, "reason", "", "the `TEXT` that its consumers are told (required)")
	_ = cmd.MarkFlagRequired("reason") // fails only for a flag that doesn't exist
	return a.Remote(cmd, func(ctx context.Context, c *client.Client, args []string) error {
		block, err := c.Block(ctx, args[0], reason)
		if err != nil {
			return err
		}
		return a.Result(block, "Blocked %s of the account %s", block.Skill, block.Account)
	})
}

func (a *app) unblockCommand() *cobra.Command {
	return a.Remote(&cobra.Command{
		Use:     "unblock ID",
		Short:   "Lift a skill's block",
		Long:    `Lift a skill's own block. A block on its account stays until "account unblock".`,
		Example: "  registry unblock acme/weather",
	}, func(ctx context.Context, c *client.Client, args []string) error {
		if err := c.Unblock(ctx, args[0]); err != nil {
			return err
		}
		return a.Result(map[string]string{"id": args[0]}, "%s has no block of its own now", args[0])
	})
}

func (a *app) blocksCommand() *cobra.Command {
	var options client.ListOptions
	cmd := &cobra.Command{
		Use:     "blocks",
		Short:   "List blocked skills and accounts",
		Long:    "List the blocks on your account's skills, or every block if you are a moderator.",
		Example: "  registry blocks --account acme",
	}
	cmd.Flags().StringVar(&options.Account, "account", "", "only those of the account `NAME`")
	return a.Remote(cmd, func(ctx context.Context, c *client.Client, _ []string) error {
		return command.View[wire.Block]{
			Plural:  "blocks",
			Columns: []string{"ACCOUNT", "SKILL", "BLOCKED", "REASON"},
			Row: func(b wire.Block) []string {
				return []string{b.Account, cmp.Or(b.Skill, "(all)"), command.FormatTime(b.BlockedAt), b.Reason}
			},
		}.Print(a.App, c.Blocks(ctx, options), math.MaxInt)
	})
}
