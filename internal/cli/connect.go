package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/skillregistry/skill-registry/client"
	"github.com/skillregistry/skill-registry/internal/localpg"
)

const defaultURL = "http://127.0.0.1:8080"

// The files, of one line each, by which serve tells commands on this machine how to reach it.
const (
	localURLFile   = "url"
	localTokenFile = "admin-token"
)

const (
	dialPatience  = 15 * time.Second
	replyPatience = 2 * time.Minute // longer than any wait that the registry makes on purpose
)

// targetFlags say which registry to call, and as whom.
type targetFlags struct {
	url, token, dataDir string
	anonymous           bool
}

// registryFlags adds the flags that choose a registry, and --json.
func (a *app) registryFlags(flags *pflag.FlagSet) {
	flags.StringVar(&a.target.url, "url", "", "the registry's `URL` (REGISTRY_URL; default: the one on this machine)")
	flags.StringVar(&a.target.dataDir, "data-dir", "", "the data `FOLDER` of the registry on this machine (REGISTRY_DATA_DIR)")
	a.jsonFlag(flags)
}

// remoteFlags adds the flags that connect reads, and --json.
func (a *app) remoteFlags(flags *pflag.FlagSet) {
	a.registryFlags(flags)
	flags.StringVar(&a.target.token, "token", "", "a `TOKEN` or a JWT (REGISTRY_TOKEN, which other users can't see, is safer)")
	flags.BoolVar(&a.target.anonymous, "anonymous", false, "send no token, to see what strangers see")
}

// An action is the work of a command that calls a registry.
type action func(ctx context.Context, c *client.Client, args []string) error

// remote makes cmd a command that connects to a registry and then acts.
func (a *app) remote(cmd *cobra.Command, act action) *cobra.Command {
	a.remoteFlags(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, err := a.connect()
		if err != nil {
			return err
		}
		return act(cmd.Context(), c, args)
	}
	return cmd
}

// A destination is a registry and a token, and where each was found.
type destination struct {
	url, urlFrom     string // urlFrom is empty if no URL was given
	token, tokenFrom string
}

func (d *destination) urlAdvice() string {
	if d.urlFrom == "" {
		return `Start one with "registry serve", or name one with --url or REGISTRY_URL.`
	}
	return fmt.Sprintf("The URL came from %s.", d.urlFrom)
}

// connect returns a client of the registry that flags, variables and saved files lead to.
func (a *app) connect() (*client.Client, error) {
	d, err := a.findRegistry()
	if err != nil {
		return nil, err
	}
	if d.token, d.tokenFrom, err = a.findToken(d.url); err != nil {
		return nil, err
	}
	return a.open(d)
}

func (a *app) open(d *destination) (*client.Client, error) {
	a.connected = d
	transport := &http.Transport{
		Proxy: http.ProxyFromEnvironment, DialContext: (&net.Dialer{Timeout: dialPatience}).DialContext, ForceAttemptHTTP2: true,
		TLSHandshakeTimeout: dialPatience, ResponseHeaderTimeout: replyPatience, IdleConnTimeout: time.Minute,
	}
	c, err := client.New(d.url, client.WithToken(d.token), client.WithAccount(a.getenv("REGISTRY_ACCOUNT")),
		client.WithUserAgent("skill-registry-cli/"+strings.Trim(buildVersion(), "()")),
		client.WithHTTPClient(&http.Client{Transport: transport}))
	if err != nil {
		return nil, fmt.Errorf("%w\nThe token came from %s", err, d.tokenFrom)
	}
	return c, nil
}

// setting returns a flag's value, or else a variable's, and which of the two it was.
func (a *app) setting(value, flag, variable string) (_, from string) {
	if value = strings.TrimSpace(value); value != "" {
		return value, flag
	}
	if value = strings.TrimSpace(a.getenv(variable)); value != "" {
		return value, variable
	}
	return "", ""
}

func (a *app) findRegistry() (*destination, error) {
	address, from := a.setting(a.target.url, "--url", "REGISTRY_URL")
	if address == "" {
		local, _ := a.localFile(localURLFile)
		address = cmp.Or(local, defaultURL)
	}
	c, err := client.New(address)
	if err != nil {
		return nil, usagef("%s: %w", cmp.Or(from, "the file "+localURLFile+" in the data directory"), err)
	}
	return &destination{url: c.URL(), urlFrom: from}, nil
}

func (a *app) findToken(registry string) (token, from string, err error) {
	if a.target.anonymous {
		return "", "", nil
	}
	if token, from = a.setting(a.target.token, "--token", "REGISTRY_TOKEN"); token != "" {
		return token, from, nil
	}
	if path, err := a.loginFile(registry); err == nil { // a user with no home has no login
		saved, err := os.ReadFile(path)
		if !errors.Is(err, fs.ErrNotExist) {
			return strings.TrimSpace(string(saved)), path, err
		}
	}
	// The admin's token goes only to the registry that wrote it.
	if local, _ := a.localFile(localURLFile); local != "" && canonicalURL(local) == canonicalURL(registry) {
		token, from = a.localFile(localTokenFile)
	}
	return token, from, nil
}

// localFile returns the text and the path of a file that serve wrote. The text is empty if there
// is no such registry, or it is another user's.
func (a *app) localFile(name string) (text, path string) {
	dir, _ := a.setting(a.target.dataDir, "--data-dir", "REGISTRY_DATA_DIR")
	if dir == "" {
		var err error
		if dir, err = localpg.DefaultDir(); err != nil {
			return "", ""
		}
	}
	path = filepath.Join(dir, name)
	data, _ := os.ReadFile(path)
	return strings.TrimSpace(string(data)), path
}

// loginFile is where login keeps a registry's token. With a file each, logins can't undo each other.
func (a *app) loginFile(registry string) (string, error) {
	dir := a.getenv("REGISTRY_CONFIG_DIR")
	if dir == "" {
		base, err := os.UserConfigDir()
		if err != nil {
			return "", fmt.Errorf("find the user's configuration directory: %w: set REGISTRY_CONFIG_DIR", err)
		}
		dir = filepath.Join(base, "skill-registry")
	}
	return filepath.Join(dir, "tokens", url.QueryEscape(canonicalURL(registry))), nil
}

// canonicalURL gives the spellings of one registry's URL a single form.
func canonicalURL(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return address
	}
	host, port := strings.ToLower(u.Hostname()), "80"
	if host == "localhost" {
		host = "127.0.0.1"
	}
	if u.Scheme == "https" {
		port = "443"
	}
	return u.Scheme + "://" + net.JoinHostPort(host, cmp.Or(u.Port(), port)) + strings.TrimRight(u.EscapedPath(), "/")
}
