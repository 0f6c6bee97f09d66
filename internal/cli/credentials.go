package cli

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/skillregistry/skill-registry/client"
	"github.com/skillregistry/skill-registry/wire"
)

const scopesHelp = `The scopes:
  read     see own and granted private skills
  publish  publish, deprecate and yank, and see own skills
  manage   the account's credentials, grants, domains, sources, deletions and audit
  admin    all of these, for every account

A credential can't confer more scope, or a longer life, than it has itself.`

// credentialFlags are what the making of a token and of an identity share.
type credentialFlags struct {
	scopes    []string
	expiresAt time.Time
}

func (f *credentialFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&f.scopes, "scope", nil, "what it may do (required): `SCOPES` from "+join(wire.Scopes(), ", "))
	cmd.Flags().Var(timeFlag{&f.expiresAt, ahead}, "expires", "when it ends: 90d, 12h, a date in UTC or an RFC 3339 time (default: when yours does)")
	_ = cmd.MarkFlagRequired("scope") // fails only for a flag that doesn't exist
}

func cascadeFlag(cmd *cobra.Command, options *client.RevokeOptions) {
	cmd.Flags().BoolVar(&options.Cascade, "cascade", false, "also remove the credentials, grants, prefixes, domains and sources that it made")
}

func formatExpiry(t time.Time) string { return cmp.Or(formatTime(t), "never") }

func (a *app) tokenCommand() *cobra.Command {
	tokens := &resource[wire.Token]{
		app: a, noun: "token",
		list: func(c *client.Client, ctx context.Context, options client.ListOptions) iter.Seq2[wire.Token, error] {
			account, err := accountOrOwn(ctx, c, options.Account)
			if err != nil {
				return func(yield func(wire.Token, error) bool) { yield(wire.Token{}, err) }
			}
			return c.Tokens(ctx, account)
		},
		names: func(t wire.Token) (string, string) { return t.ID, t.Name },
		view: view[wire.Token]{
			plural:  "tokens",
			columns: []string{"ID", "ACCOUNT", "SCOPES", "CREATED", "EXPIRES", "NAME"},
			row: func(t wire.Token) []string {
				return []string{t.ID, t.Account, join(t.Scopes, ","), formatTime(t.CreatedAt), formatExpiry(t.ExpiresAt), t.Name}
			},
		},
	}
	var flags credentialFlags
	create := tokens.itemCommand(&cobra.Command{
		Use:   "create NAME --scope SCOPES",
		Short: "Create a token, and print its secret once",
		Long:  "Create a token. Its secret, and nothing else, goes to standard output.\n\n" + scopesHelp,
		Args:  arguments(1, 1),
	}, func(ctx context.Context, c *client.Client, args []string) (*wire.Token, error) {
		account, err := accountOrOwn(ctx, c, tokens.account)
		if err != nil {
			return nil, err
		}
		return c.CreateToken(ctx, account, wire.NewToken{Name: args[0], Scopes: convert[wire.Scope](flags.scopes), ExpiresAt: flags.expiresAt})
	}, func(t *wire.Token) {
		a.note("Created the token %s for %s (expires: %s). Its secret is not shown again.", t.ID, t.Account, formatExpiry(t.ExpiresAt))
		a.say("%s", t.Token)
	}, nil)
	flags.addTo(create)

	var options client.RevokeOptions
	revoke := tokens.removeCommand(&cobra.Command{Use: "revoke ID|NAME", Short: "End a token at once"},
		func(c *client.Client, ctx context.Context, id string) error {
			account, err := accountOrOwn(ctx, c, tokens.account)
			if err != nil {
				return err
			}
			return c.RevokeToken(ctx, account, id, options)
		})
	cascadeFlag(revoke, &options)

	return tokens.family(&cobra.Command{
		Use:   "token",
		Short: "Create, list and revoke tokens",
		Long:  "A token is a secret that acts for an account.\n\n" + scopesHelp,
		Example: `  registry token create ci --scope publish --expires 90d
  registry token list --account acme
  registry token revoke ci --cascade`,
	}, create, tokens.listCommand(), revoke)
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

func (a *app) identityCommand() *cobra.Command {
	identities := &resource[wire.Identity]{
		app: a, noun: "identity", list: (*client.Client).Identities,
		names: func(i wire.Identity) (string, string) { return i.ID, i.Name },
		view: view[wire.Identity]{
			plural:  "identities",
			columns: []string{"ID", "ACCOUNT", "NAME", "SCOPES", "EXPIRES", "ISSUER", "CLAIMS"},
			row: func(i wire.Identity) []string {
				return []string{i.ID, i.Account, i.Name, join(i.Scopes, ","), formatExpiry(i.ExpiresAt), i.Issuer, formatClaims(i.Claims)}
			},
		},
	}
	var flags credentialFlags
	var name string
	var pairs []string
	add := identities.itemCommand(&cobra.Command{
		Use:   "add ISSUER --claim KEY=VALUE --scope SCOPES",
		Short: "Let an issuer's JWTs that carry certain claims act for an account",
		Long:  "Let JWTs from ISSUER, which the registry must trust, act for an account if they carry every --claim.\n\n" + scopesHelp,
		Args:  arguments(1, 1),
	}, func(ctx context.Context, c *client.Client, args []string) (*wire.Identity, error) {
		claims, err := parseClaims(pairs)
		if err != nil {
			return nil, err
		}
		return c.CreateIdentity(ctx, wire.NewIdentity{
			Account: identities.account, Name: name, Issuer: args[0], Claims: claims,
			Scopes: convert[wire.Scope](flags.scopes), ExpiresAt: flags.expiresAt,
		})
	}, func(i *wire.Identity) { a.say("Added the identity %s for %s", i.ID, i.Account) }, nil)
	flags.addTo(add)
	add.Flags().StringVar(&name, "name", "", "a `NAME` to know it by")
	add.Flags().StringArrayVar(&pairs, "claim", nil, "a claim that a JWT must carry, as `KEY=VALUE`; repeat it for more")

	var options client.RevokeOptions
	remove := identities.removeCommand(&cobra.Command{Use: "remove ID|NAME", Short: "Stop an identity's JWTs from working"},
		func(c *client.Client, ctx context.Context, id string) error {
			return c.DeleteIdentity(ctx, id, options)
		})
	cascadeFlag(remove, &options)

	return identities.family(&cobra.Command{
		Use:   "identity",
		Short: "Sign in, or publish from CI, with OpenID Connect",
		Long:  "An identity lets a JWT from a trusted issuer stand in for a token, so that no secret is stored.",
		Example: `  registry identity add https://token.actions.githubusercontent.com --name release \
    --claim repository_id=123456 --claim ref=refs/heads/main --scope publish`,
	}, add, identities.listCommand(), remove)
}

// parseClaims takes each value whole, as one may hold commas and further equals signs.
func parseClaims(pairs []string) (map[string]string, error) {
	claims := map[string]string{}
	for _, pair := range pairs {
		key, value, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, usagef("--claim %q: want KEY=VALUE", pair)
		}
		if _, repeated := claims[key]; repeated {
			return nil, usagef("--claim %q is given twice: add an identity for each value", key)
		}
		claims[key] = value
	}
	return claims, nil
}

func formatClaims(claims map[string]string) string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(claims)) {
		pairs = append(pairs, key+"="+claims[key])
	}
	return strings.Join(pairs, " ")
}
