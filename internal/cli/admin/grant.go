package admin

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/skillregistry/skill-registry/client"
	"github.com/skillregistry/skill-registry/internal/cli/command"
	"github.com/skillregistry/skill-registry/wire"
)

func (a *app) grantCommand() *cobra.Command {
	grants := &command.Resource[wire.Grant]{
		App: a.App, Noun: "grant", Plural: "grants", List: (*client.Client).Grants,
		Names:   func(g wire.Grant) (string, string) { return g.ID, g.Grantee },
		Columns: []string{"ID", "ACCOUNT", "GRANTEE", "SKILL", "CREATED"},
		Row: func(g wire.Grant) []string {
			return []string{g.ID, g.Account, g.Grantee, cmp.Or(g.Skill, "(all)"), command.FormatTime(g.CreatedAt)}
		},
	}
	add := grants.ItemCommand(&cobra.Command{
		Use:   "add GRANTEE [SKILL]",
		Short: "Let an account, or '*' for every account, see a private skill or all of yours",
	}, func(ctx context.Context, c *client.Client, args []string) (*wire.Grant, error) {
		if len(args) == 2 && args[1] == "" { // a script's unset variable must not share everything
			return nil, command.Usagef("SKILL is empty: to share every skill, leave it out")
		}
		return c.CreateGrant(ctx, wire.NewGrant{Account: grants.Account, Grantee: args[0], Skill: command.Optional(args, 1)})
	}, func(g *wire.Grant) {
		who := g.Grantee
		if who == wire.Everyone {
			who = "every account"
		}
		a.Say("Added the grant %s: %s may see %s", g.ID, who, cmp.Or(g.Skill, "every skill of "+g.Account))
	})
	return grants.Family(&cobra.Command{
		Use:   "grant",
		Short: "Share private skills",
		Long:  "A grant lets another account see one private skill, or all of an account's, present and future.",
		Example: `  registry grant add globex acme/payroll
  registry grant add '*'
  registry grant remove globex`,
	}, add, grants.ListCommand(),
		grants.RemoveCommand(&cobra.Command{Use: "remove ID|GRANTEE", Short: "Withdraw a grant"}, (*client.Client).DeleteGrant))
}
