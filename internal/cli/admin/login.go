package admin

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/skillregistry/skill-registry/client"
	"github.com/skillregistry/skill-registry/internal/cli/command"
	"github.com/skillregistry/skill-registry/wire"
)

func (a *app) loginCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "login",
		Short: "Save a token for a registry",
		Long: `Ask for a token, or read it from standard input, check it, and save it for that registry's URL
in a file that only you can read. REGISTRY_CONFIG_DIR moves the folder that holds it.`,
		Example: `  registry login --url https://skills.example
  registry login < token.txt`,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.login(cmd.Context()) },
	}
	a.RegistryFlags(cmd.Flags())
	return cmd
}

func (a *app) login(ctx context.Context) error {
	d, err := a.FindRegistry()
	if err != nil {
		return err
	}
	path, err := a.LoginFile(d.URL)
	if err != nil {
		return err
	}
	if d.Token, err = a.ReadSecret(ctx, "Token for "+d.URL+": "); err != nil {
		return fmt.Errorf("read the token: %w", err)
	}
	if d.Token == "" {
		return errors.New(`no token was given: an admin makes one with "registry token create"`)
	}
	d.TokenFrom = "standard input"
	c, err := a.Open(d)
	if err != nil {
		return err
	}
	me, err := c.Me(ctx)
	if err != nil {
		return err
	}
	if err := command.SaveSecret(path, d.Token); err != nil {
		return fmt.Errorf("save the token: %w", err)
	}
	if a.Getenv("REGISTRY_TOKEN") != "" {
		a.Note("warning: REGISTRY_TOKEN is set, and is used instead of the saved token")
	}
	if d.URLFrom == "--url" {
		a.Note("To leave out --url, set REGISTRY_URL=%s", d.URL)
	}
	return a.printIdentity(me, d.URL, path)
}

func (a *app) logoutCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "logout",
		Short: "Forget the token that login saved",
		Long:  `Forget the token that login saved for a registry. It stays valid until "registry token revoke".`,
		RunE: func(*cobra.Command, []string) error {
			d, err := a.FindRegistry()
			if err != nil {
				return err
			}
			path, err := a.LoginFile(d.URL)
			if err != nil {
				return err
			}
			switch err := os.Remove(path); {
			case errors.Is(err, fs.ErrNotExist):
				return a.Result(map[string]any{"url": d.URL, "removed": false}, "No token was saved for %s", d.URL)
			case err != nil:
				return err
			}
			return a.Result(map[string]any{"url": d.URL, "removed": true}, "Forgot the token for %s", d.URL)
		},
	}
	a.RegistryFlags(cmd.Flags())
	return cmd
}

func (a *app) whoamiCommand() *cobra.Command {
	return a.Remote(&cobra.Command{
		Use:   "whoami",
		Short: "Show which registry and account commands use",
	}, func(ctx context.Context, c *client.Client, _ []string) error {
		me, err := c.Me(ctx)
		if err != nil {
			return err
		}
		return a.printIdentity(me, c.URL(), a.Connected.TokenFrom)
	})
}

func (a *app) printIdentity(me *wire.Me, url, tokenFrom string) error {
	if a.JSON {
		return a.PrintJSON(struct {
			URL string `json:"url"`
			*wire.Me
		}{url, me})
	}
	return a.Table([][]string{
		{"Registry:", url},
		{"Account:", me.Account},
		{"Scopes:", formatScopes(me.Scopes)},
		{"Credential:", me.Credential + ", from " + tokenFrom},
		{"Expires:", timeOrNever(me.ExpiresAt)},
	}, false)
}
