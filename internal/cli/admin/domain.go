package admin

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/skillregistry/skill-registry/client"
	"github.com/skillregistry/skill-registry/internal/cli/command"
	"github.com/skillregistry/skill-registry/wire"
)

func (a *app) domainCommand() *cobra.Command {
	domains := &command.Resource[wire.Domain]{
		App: a.App, Noun: "domain", Plural: "domains", List: (*client.Client).Domains,
		Names:   func(d wire.Domain) (string, string) { return d.ID, d.Domain },
		Columns: []string{"ID", "ACCOUNT", "DOMAIN", "STATUS", "PREFIX", "CHECKED", "ERROR"},
		Row: func(d wire.Domain) []string {
			return []string{d.ID, d.Account, d.Domain, d.Status, d.Prefix, command.FormatTime(d.CheckedAt), d.Error}
		},
	}
	add := domains.ItemCommand(&cobra.Command{Use: "add DOMAIN", Short: "Claim a domain, and show how to prove it"},
		func(ctx context.Context, c *client.Client, args []string) (*wire.Domain, error) {
			return c.CreateDomain(ctx, wire.NewDomain{Account: domains.Account, Domain: args[0]})
		}, a.describeDomain)
	verify := domains.ItemCommand(&cobra.Command{Use: "verify ID|DOMAIN", Short: "Check a domain's proof now, and fail if it isn't there"},
		domains.Named((*client.Client).VerifyDomain, proved), a.describeDomain)
	return domains.Family(&cobra.Command{
		Use:   "domain",
		Short: "Prove that an account holds a domain",
		Long:  "Proving acme.com reserves the prefix com.acme. and marks the skills whose endpoints lie within it.",
		Example: `  registry domain add acme.com
  registry domain verify acme.com`,
	}, add, verify, domains.ListCommand(),
		domains.RemoveCommand(&cobra.Command{Use: "remove ID|DOMAIN", Short: "Give up a domain"}, (*client.Client).DeleteDomain))
}

// proved is false too for a domain that is still verified, but whose proof has just gone missing.
func proved(d *wire.Domain) bool { return d.Status == wire.DomainVerified && d.Error == "" }

func (a *app) describeDomain(d *wire.Domain) {
	a.Say("%s (%s) of %s is %s", d.Domain, d.ID, d.Account, d.Status)
	if d.Prefix != "" {
		a.Say("It reserves the prefix %s", d.Prefix)
	}
	if d.Error != "" {
		a.Say("The check failed: %s", d.Error)
	}
	if !proved(d) {
		a.Say("Publish this text:      %s", d.Token)
		a.Say("as a TXT record at:     %s", d.DNSName)
		a.Say("or as a line of a file: %s", d.URL)
		a.Say("Then run:               registry domain verify %s", d.ID)
	}
}
