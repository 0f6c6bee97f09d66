package admin

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/skillregistry/skill-registry/client"
	"github.com/skillregistry/skill-registry/internal/cli/command"
	"github.com/skillregistry/skill-registry/wire"
)

func (a *app) prefixCommand() *cobra.Command {
	prefixes := &command.Resource[wire.Prefix]{
		App: a.App, Noun: "prefix", Plural: "prefixes", List: (*client.Client).Prefixes,
		Names:   func(p wire.Prefix) (string, string) { return p.ID, p.Prefix },
		Columns: []string{"ID", "ACCOUNT", "PREFIX", "KIND", "CREATED"},
		Row: func(p wire.Prefix) []string {
			return []string{p.ID, p.Account, p.Prefix, p.Kind, command.FormatTime(p.CreatedAt)}
		},
	}
	add := prefixes.ItemCommand(&cobra.Command{Use: "add PREFIX", Short: "Reserve a prefix for an account (admins)"},
		func(ctx context.Context, c *client.Client, args []string) (*wire.Prefix, error) {
			return c.CreatePrefix(ctx, wire.NewPrefix{Account: prefixes.Account, Prefix: args[0]})
		}, func(p *wire.Prefix) {
			a.Say("Reserved %s for %s, as %s", p.Prefix, p.Account, p.ID)
			a.noteForeign(p.ForeignIDs)
		})
	return prefixes.Family(&cobra.Command{
		Use:     "prefix",
		Short:   "Reserve ids for an account",
		Long:    "Only the account that holds a prefix publishes new ids that start with it. The longest prefix wins.",
		Example: "  registry prefix add com.acme. --account acme",
	}, add, prefixes.ListCommand(),
		prefixes.RemoveCommand(&cobra.Command{Use: "remove ID|PREFIX", Short: "Release a prefix (admins)"}, (*client.Client).DeletePrefix))
}

// noteForeign tells an admin of the skills that a new reservation doesn't take over.
func (a *app) noteForeign(ids []string) {
	if len(ids) == 0 {
		return
	}
	a.Note(`warning: these skills lie under the new prefix, and keep their owners until "registry transfer":`)
	for _, id := range ids {
		a.Note("  %s", id)
	}
}
