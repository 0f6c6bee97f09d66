package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/skillregistry/skill-registry/client"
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
		Args: arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return a.login(cmd.Context()) },
	}
	a.registryFlags(cmd.Flags())
	return cmd
}

func (a *app) login(ctx context.Context) error {
	d, err := a.findRegistry()
	if err != nil {
		return err
	}
	path, err := a.loginFile(d.url)
	if err != nil {
		return err
	}
	if d.token, err = a.readSecret(ctx, "Token for "+d.url+": "); err != nil {
		return fmt.Errorf("read the token: %w", err)
	}
	if d.token == "" {
		return errors.New(`no token was given: an admin makes one with "registry token create"`)
	}
	d.tokenFrom = "standard input"
	c, err := a.open(d)
	if err != nil {
		return err
	}
	me, err := c.Me(ctx)
	if err != nil {
		return err
	}
	if err := saveSecret(path, d.token); err != nil {
		return fmt.Errorf("save the token: %w", err)
	}
	if a.getenv("REGISTRY_TOKEN") != "" {
		a.note("warning: REGISTRY_TOKEN is set, and is used instead of the saved token")
	}
	if d.urlFrom == "--url" {
		a.note("To leave out --url, set REGISTRY_URL=%s", d.url)
	}
	return a.printIdentity(me, d.url, path)
}

// saveSecret replaces a file whole, with one that only its owner can read.
func saveSecret(path, secret string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".new-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }() // left over only on failure
	_, err = file.WriteString(secret + "\n")
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

func (a *app) logoutCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "logout",
		Short: "Forget the token that login saved",
		Long:  `Forget the token that login saved for a registry. It stays valid until "registry token revoke".`,
		Args:  arguments(0, 0),
		RunE: func(*cobra.Command, []string) error {
			d, err := a.findRegistry()
			if err != nil {
				return err
			}
			path, err := a.loginFile(d.url)
			if err != nil {
				return err
			}
			switch err := os.Remove(path); {
			case errors.Is(err, fs.ErrNotExist):
				return a.result(map[string]any{"url": d.url, "removed": false}, "No token was saved for %s", d.url)
			case err != nil:
				return err
			}
			return a.result(map[string]any{"url": d.url, "removed": true}, "Forgot the token for %s", d.url)
		},
	}
	a.registryFlags(cmd.Flags())
	return cmd
}

func (a *app) whoamiCommand() *cobra.Command {
	return a.remote(&cobra.Command{
		Use:   "whoami",
		Short: "Show which registry and account commands use",
		Args:  arguments(0, 0),
	}, func(ctx context.Context, c *client.Client, _ []string) error {
		me, err := c.Me(ctx)
		if err != nil {
			return err
		}
		return a.printIdentity(me, c.URL(), a.connected.tokenFrom)
	})
}

func (a *app) printIdentity(me *wire.Me, url, tokenFrom string) error {
	if a.json {
		return a.printJSON(struct {
			URL string `json:"url"`
			*wire.Me
		}{url, me})
	}
	return a.table([][]string{
		{"Registry:", url},
		{"Account:", me.Account},
		{"Scopes:", join(me.Scopes, ",")},
		{"Credential:", me.Credential + ", from " + tokenFrom},
		{"Expires:", formatExpiry(me.ExpiresAt)},
	}, false)
}
