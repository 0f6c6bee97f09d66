package admin

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/skillregistry/skill-registry/client"
	"github.com/skillregistry/skill-registry/internal/cli/command"
	"github.com/skillregistry/skill-registry/wire"
)

func (a *app) accountCommand() *cobra.Command {
	accounts := &command.Resource[wire.Account]{
		App: a.App, Noun: "account", Plural: "accounts", List: (*client.Client).Accounts,
		Columns: []string{"NAME", "STATUS", "STORED BYTES", "CREATED"},
		Row: func(acc wire.Account) []string {
			return []string{acc.Name, accountStatus(&acc), strconv.FormatInt(acc.StoredBytes, 10), command.FormatTime(acc.CreatedAt)}
		},
	}
	create := accounts.ItemCommand(&cobra.Command{
		Use:   "create NAME",
		Short: "Create an account, which holds the prefixes NAME/ and @NAME/",
	}, func(ctx context.Context, c *client.Client, args []string) (*wire.Account, error) {
		return c.CreateAccount(ctx, wire.NewAccount{Name: args[0]})
	}, func(account *wire.Account) {
		a.Say("Created the account %s", account.Name)
		a.noteForeign(account.ForeignIDs)
		a.Note("Give it a token: registry token create NAME --account %s --scope read,publish,manage", account.Name)
	})
	setDisabled := func(disabled bool, cmd *cobra.Command) *cobra.Command {
		return accounts.ItemCommand(cmd, func(ctx context.Context, c *client.Client, args []string) (*wire.Account, error) {
			return c.UpdateAccount(ctx, args[0], wire.AccountChange{Disabled: &disabled})
		}, func(account *wire.Account) { a.Say("The account %s is now %s", account.Name, accountStatus(account)) })
	}
	return a.Parent(&cobra.Command{
		Use:   "account",
		Short: "Create, list and disable accounts (admins)",
		Long:  "An account owns skills and credentials. Accounts are never deleted.",
		Example: `  registry account create acme
  registry account disable acme`,
	}, create, accounts.ListCommand(),
		setDisabled(true, &cobra.Command{Use: "disable NAME", Short: "Stop an account's credentials and sources, and leave its skills"}),
		setDisabled(false, &cobra.Command{Use: "enable NAME", Short: "Let a disabled account act again"}))
}

func accountStatus(account *wire.Account) string {
	if account.Disabled {
		return "disabled"
	}
	return "enabled"
}
