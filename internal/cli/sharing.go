package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/skillregistry/skill-registry/client"
	"github.com/skillregistry/skill-registry/wire"
)

func (a *app) grantCommand() *cobra.Command {
	grants := &resource[wire.Grant]{
		app: a, noun: "grant", list: (*client.Client).Grants,
		names: func(g wire.Grant) (string, string) { return g.ID, g.Grantee },
		view: view[wire.Grant]{
			plural:  "grants",
			columns: []string{"ID", "ACCOUNT", "GRANTEE", "SKILL", "CREATED"},
			row: func(g wire.Grant) []string {
				return []string{g.ID, g.Account, g.Grantee, cmp.Or(g.Skill, "(all)"), formatTime(g.CreatedAt)}
			},
		},
	}
	add := grants.itemCommand(&cobra.Command{
		Use:   "add GRANTEE [SKILL]",
		Short: "Let an account, or '*' for every account, see a private skill or all of yours",
		Args:  arguments(1, 2),
	}, func(ctx context.Context, c *client.Client, args []string) (*wire.Grant, error) {
		if len(args) == 2 && args[1] == "" { // a script's unset variable must not share everything
			return nil, usagef("SKILL is empty: to share every skill, leave it out")
		}
		return c.CreateGrant(ctx, wire.NewGrant{Account: grants.account, Grantee: args[0], Skill: optional(args, 1)})
	}, func(g *wire.Grant) {
		who := g.Grantee
		if who == wire.Everyone {
			who = "every account"
		}
		a.say("Added the grant %s: %s may see %s", g.ID, who, cmp.Or(g.Skill, "every skill of "+g.Account))
	}, nil)
	return grants.family(&cobra.Command{
		Use:   "grant",
		Short: "Share private skills",
		Long:  "A grant lets another account see one private skill, or all of an account's, present and future.",
		Example: `  registry grant add globex acme/payroll
  registry grant add '*'
  registry grant remove globex`,
	}, add, grants.listCommand(),
		grants.removeCommand(&cobra.Command{Use: "remove ID|GRANTEE", Short: "Withdraw a grant"}, (*client.Client).DeleteGrant))
}

func (a *app) prefixCommand() *cobra.Command {
	prefixes := &resource[wire.Prefix]{
		app: a, noun: "prefix", list: (*client.Client).Prefixes,
		names: func(p wire.Prefix) (string, string) { return p.ID, p.Prefix },
		view: view[wire.Prefix]{
			plural:  "prefixes",
			columns: []string{"ID", "ACCOUNT", "PREFIX", "KIND", "CREATED"},
			row: func(p wire.Prefix) []string {
				return []string{p.ID, p.Account, p.Prefix, p.Kind, formatTime(p.CreatedAt)}
			},
		},
	}
	add := prefixes.itemCommand(&cobra.Command{
		Use:   "add PREFIX",
		Short: "Reserve a prefix for an account (admins)",
		Args:  arguments(1, 1),
	}, func(ctx context.Context, c *client.Client, args []string) (*wire.Prefix, error) {
		return c.CreatePrefix(ctx, wire.NewPrefix{Account: prefixes.account, Prefix: args[0]})
	}, func(p *wire.Prefix) {
		a.say("Reserved %s for %s, as %s", p.Prefix, p.Account, p.ID)
		a.noteForeign(p.ForeignIDs)
	}, nil)
	return prefixes.family(&cobra.Command{
		Use:     "prefix",
		Short:   "Reserve ids for an account",
		Long:    "Only the account that holds a prefix publishes new ids that start with it. The longest prefix wins.",
		Example: "  registry prefix add com.acme. --account acme",
	}, add, prefixes.listCommand(),
		prefixes.removeCommand(&cobra.Command{Use: "remove ID|PREFIX", Short: "Release a prefix (admins)"}, (*client.Client).DeletePrefix))
}
