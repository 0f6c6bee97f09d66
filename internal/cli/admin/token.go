package admin

import (
	"cmp"
	"context"
	"iter"
	"time"

	"github.com/spf13/cobra"

	"github.com/skillregistry/skill-registry/client"
	"github.com/skillregistry/skill-registry/internal/cli/command"
	"github.com/skillregistry/skill-registry/wire"
)

const scopesHelp = `The scopes:
  read      see own and granted private skills
  publish   publish, deprecate and yank, and see own skills
  manage    the account's credentials, grants, domains, sources, webhooks, deletions and audit
  moderate  see, review and block every account's skills
  admin     all of these, for every account

A credential can't confer more scope, or a longer life, than it has itself.`

// credentialFlags are what the making of a token and of an identity share.
type credentialFlags struct {
	scopes    []string
	expiresAt time.Time
}

func (f *credentialFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&f.scopes, "scope", nil, "what it may do (required): `SCOPES` from "+command.Join(wire.Scopes(), ", "))
	cmd.Flags().Var(command.FutureTime(&f.expiresAt), "expires",
		"when it ends: 90d, 12h, a date in UTC or an RFC 3339 time (default: when yours does)")
	_ = cmd.MarkFlagRequired("scope") // fails only for a flag that doesn't exist
}

func cascadeFlag(cmd *cobra.Command, options *client.RevokeOptions) {
	cmd.Flags().BoolVar(&options.Cascade, "cascade", false,
		"also remove the credentials, grants, prefixes, domains, sources and webhooks that it made")
}

func formatScopes(scopes []wire.Scope) string { return command.Join(scopes, ",") }
func timeOrNever(t time.Time) string          { return cmp.Or(command.FormatTime(t), "never") }

func (a *app) tokenCommand() *cobra.Command {
	tokens := &command.Resource[wire.Token]{
		App: a.App, Noun: "token", Plural: "tokens",
		List: func(c *client.Client, ctx context.Context, options client.ListOptions) iter.Seq2[wire.Token, error] {
			account, err := accountOrOwn(ctx, c, options.Account)
			if err != nil {
				return func(yield func(wire.Token, error) bool) { yield(wire.Token{}, err) }
			}
			return c.Tokens(ctx, account)
		},
		Names:   func(t wire.Token) (string, string) { return t.ID, t.Name },
		Columns: []string{"ID", "ACCOUNT", "SCOPES", "CREATED", "LAST USED", "EXPIRES", "NAME"},
		Row: func(t wire.Token) []string {
			created, used := command.FormatTime(t.CreatedAt), timeOrNever(t.LastUsedAt)
			return []string{t.ID, t.Account, formatScopes(t.Scopes), created, used, timeOrNever(t.ExpiresAt), t.Name}
		},
	}
	var flags credentialFlags
	create := tokens.ItemCommand(&cobra.Command{
		Use:   "create NAME --scope SCOPES",
		Short: "Create a token, and print its secret once",
		Long:  "Create a token. Its secret, and nothing else, goes to standard output.\n\n" + scopesHelp,
	}, func(ctx context.Context, c *client.Client, args []string) (*wire.Token, error) {
		account, err := accountOrOwn(ctx, c, tokens.Account)
		if err != nil {
			return nil, err
		}
		scopes := command.Convert[wire.Scope](flags.scopes)
		return c.CreateToken(ctx, account, wire.NewToken{Name: args[0], Scopes: scopes, ExpiresAt: flags.expiresAt})
	}, func(t *wire.Token) {
		a.Note("Created the token %s for %s (expires: %s). Its secret is not shown again.", t.ID, t.Account, timeOrNever(t.ExpiresAt))
		a.Say("%s", t.Token)
	})
	flags.addTo(create)

	var options client.RevokeOptions
	revoke := tokens.RemoveCommand(&cobra.Command{Use: "revoke ID|NAME", Short: "End a token at once"},
		func(c *client.Client, ctx context.Context, id string) error {
			account, err := accountOrOwn(ctx, c, tokens.Account)
			if err != nil {
				return err
			}
			return c.RevokeToken(ctx, account, id, options)
		})
	cascadeFlag(revoke, &options)

	return tokens.Family(&cobra.Command{
		Use:   "token",
		Short: "Create, list and revoke tokens",
		Long:  "A token is a secret that acts for an account.\n\n" + scopesHelp,
		Example: `  registry token create ci --scope publish --expires 90d
  registry token list --account acme
  registry token revoke ci --cascade`,
	}, create, tokens.ListCommand(), revoke)
}

func accountOrOwn(ctx context.Context, c *client.Client, account string) (string, error) {
	if account != "" {
		return account, nil
	}
	me, err := c.Me(ctx)
	if err != nil {
		return "", err
	}
	return me.Account, nil
}
