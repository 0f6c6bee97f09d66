package admin

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/skillregistry/skill-registry/client"
)

func (a *app) transferCommand() *cobra.Command {
	return a.Remote(&cobra.Command{
		Use:     "transfer ID ACCOUNT",
		Short:   "Give a skill to another account (admins)",
		Long:    "Give a skill to another account. Its grants are dropped. This needs the scope admin.",
		Example: "  registry transfer acme/weather globex",
	}, func(ctx context.Context, c *client.Client, args []string) error {
		owner, err := c.Transfer(ctx, args[0], args[1])
		if err != nil {
			return err
		}
		return a.Result(owner, "%s now belongs to %s", args[0], owner.Account)
	})
}
