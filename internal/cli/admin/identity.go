package admin

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillregistry/skill-registry/client"
	"github.com/skillregistry/skill-registry/internal/cli/command"
	"github.com/skillregistry/skill-registry/wire"
)

func (a *app) identityCommand() *cobra.Command {
	identities := &command.Resource[wire.Identity]{
		App: a.App, Noun: "identity", Plural: "identities", List: (*client.Client).Identities,
		Names:   func(i wire.Identity) (string, string) { return i.ID, i.Name },
		Columns: []string{"ID", "ACCOUNT", "NAME", "SCOPES", "EXPIRES", "ISSUER", "CLAIMS"},
		Row: func(i wire.Identity) []string {
			return []string{i.ID, i.Account, i.Name, formatScopes(i.Scopes), timeOrNever(i.ExpiresAt), i.Issuer, formatClaims(i.Claims)}
		},
	}
	var flags credentialFlags
	var name string
	var pairs []string
	add := identities.ItemCommand(&cobra.Command{
		Use:   "add ISSUER --claim KEY=VALUE --scope SCOPES",
		Short: "Let an issuer's JWTs that carry certain claims act for an account",
		Long:  "Let JWTs from ISSUER, which the registry must trust, act for an account if they carry every --claim.\n\n" + scopesHelp,
	}, func(ctx context.Context, c *client.Client, args []string) (*wire.Identity, error) {
		claims, err := command.ParsePairs(pairs,
			"--claim %q: want KEY=VALUE", "--claim %q is given twice: add an identity for each value")
		if err != nil {
			return nil, err
		}
		return c.CreateIdentity(ctx, wire.NewIdentity{
			Account: identities.Account, Name: name, Issuer: args[0], Claims: claims,
			Scopes: command.Convert[wire.Scope](flags.scopes), ExpiresAt: flags.expiresAt,
		})
	}, func(i *wire.Identity) { a.Say("Added the identity %s for %s", i.ID, i.Account) })
	flags.addTo(add)
	add.Flags().StringVar(&name, "name", "", "a `NAME` to know it by")
	add.Flags().StringArrayVar(&pairs, "claim", nil, "a claim that a JWT must carry, as `KEY=VALUE`; repeat it for more")

	var options client.RevokeOptions
	remove := identities.RemoveCommand(&cobra.Command{Use: "remove ID|NAME", Short: "Stop an identity's JWTs from working"},
		func(c *client.Client, ctx context.Context, id string) error {
			return c.DeleteIdentity(ctx, id, options)
		})
	cascadeFlag(remove, &options)

	return identities.Family(&cobra.Command{
		Use:   "identity",
		Short: "Sign in, or publish from CI, with OpenID Connect",
		Long:  "An identity lets a JWT from a trusted issuer stand in for a token, so that no secret is stored.",
		Example: `  registry identity add https://token.actions.githubusercontent.com --name release \
    --claim repository_id=123456 --claim ref=refs/heads/main --scope publish`,
	}, add, identities.ListCommand(), remove)
}

func formatClaims(claims map[string]string) string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(claims)) {
		pairs = append(pairs, key+"="+claims[key])
	}
	return strings.Join(pairs, " ")
}
