package cli

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/skillregistry/skill-registry/client"
	"github.com/skillregistry/skill-registry/wire"
)

func (a *app) accountCommand() *cobra.Command {
	accounts := &resource[wire.Account]{app: a, noun: "account", list: (*client.Client).Accounts, view: view[wire.Account]{
		plural:  "accounts",
		columns: []string{"NAME", "STATUS", "STORED BYTES", "CREATED"},
		row: func(account wire.Account) []string {
			return []string{account.Name, accountStatus(&account), strconv.FormatInt(account.StoredBytes, 10), formatTime(account.CreatedAt)}
		},
	}}
	create := accounts.itemCommand(&cobra.Command{
		Use:   "create NAME",
		Short: "Create an account, which holds the prefixes NAME/ and @NAME/",
		Args:  arguments(1, 1),
	}, func(ctx context.Context, c *client.Client, args []string) (*wire.Account, error) {
		return c.CreateAccount(ctx, wire.NewAccount{Name: args[0]})
	}, func(account *wire.Account) {
		a.say("Created the account %s", account.Name)
		a.noteForeign(account.ForeignIDs)
		a.note("Give it a token: registry token create NAME --account %s --scope read,publish,manage", account.Name)
	}, nil)
	setDisabled := func(disabled bool, cmd *cobra.Command) *cobra.Command {
		cmd.Args = arguments(1, 1)
		return accounts.itemCommand(cmd, func(ctx context.Context, c *client.Client, args []string) (*wire.Account, error) {
			return c.UpdateAccount(ctx, args[0], wire.AccountChange{Disabled: &disabled})
		}, func(account *wire.Account) { a.say("The account %s is now %s", account.Name, accountStatus(account)) }, nil)
	}
	return a.parent(&cobra.Command{
		Use:   "account",
		Short: "Create, list and disable accounts (admins)",
		Long:  "An account owns skills and credentials. Accounts are never deleted.",
		Example: `  registry account create acme
  registry account disable acme`,
	}, create, accounts.listCommand(),
		setDisabled(true, &cobra.Command{Use: "disable NAME", Short: "Stop an account's credentials and sources, and leave its skills"}),
		setDisabled(false, &cobra.Command{Use: "enable NAME", Short: "Let a disabled account act again"}))
}

func accountStatus(account *wire.Account) string {
	if account.Disabled {
		return "disabled"
	}
	return "enabled"
}
