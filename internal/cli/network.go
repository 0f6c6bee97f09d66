package cli

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/skillregistry/skill-registry/client"
	"github.com/skillregistry/skill-registry/wire"
)

func (a *app) domainCommand() *cobra.Command {
	domains := &resource[wire.Domain]{
		app: a, noun: "domain", list: (*client.Client).Domains,
		names: func(d wire.Domain) (string, string) { return d.ID, d.Domain },
		view: view[wire.Domain]{
			plural:  "domains",
			columns: []string{"ID", "ACCOUNT", "DOMAIN", "STATUS", "PREFIX", "CHECKED", "ERROR"},
			row: func(d wire.Domain) []string {
				return []string{d.ID, d.Account, d.Domain, d.Status, d.Prefix, formatTime(d.CheckedAt), d.Error}
			},
		},
	}
	add := domains.itemCommand(&cobra.Command{Use: "add DOMAIN", Short: "Claim a domain, and show how to prove it", Args: arguments(1, 1)},
		func(ctx context.Context, c *client.Client, args []string) (*wire.Domain, error) {
			return c.CreateDomain(ctx, wire.NewDomain{Account: domains.account, Domain: args[0]})
		}, a.describeDomain, nil)
	verify := domains.itemCommand(&cobra.Command{Use: "verify ID|DOMAIN", Short: "Check a domain's proof now, and fail if it isn't there", Args: arguments(1, 1)},
		domains.named((*client.Client).VerifyDomain), a.describeDomain, proved)
	return domains.family(&cobra.Command{
		Use:   "domain",
		Short: "Prove that an account holds a domain",
		Long:  "Proving acme.com reserves the prefix com.acme. and marks the skills whose endpoints lie within it.",
		Example: `  registry domain add acme.com
  registry domain verify acme.com`,
	}, add, verify, domains.listCommand(),
		domains.removeCommand(&cobra.Command{Use: "remove ID|DOMAIN", Short: "Give up a domain"}, (*client.Client).DeleteDomain))
}

// proved is false too for a domain that is still verified, but whose proof has just gone missing.
func proved(d *wire.Domain) bool { return d.Status == wire.DomainVerified && d.Error == "" }

func (a *app) describeDomain(d *wire.Domain) {
	a.say("%s (%s) of %s is %s", d.Domain, d.ID, d.Account, d.Status)
	if d.Prefix != "" {
		a.say("It reserves the prefix %s", d.Prefix)
	}
	if d.Error != "" {
		a.say("The check failed: %s", d.Error)
	}
	if !proved(d) {
		a.say("Publish this text:      %s", d.Token)
		a.say("as a TXT record at:     %s", d.DNSName)
		a.say("or as a line of a file: %s", d.URL)
		a.say("Then run:               registry domain verify %s", d.ID)
	}
}

func (a *app) sourceCommand() *cobra.Command {
	sources := &resource[wire.Source]{
		app: a, noun: "source", list: (*client.Client).Sources,
		names: func(s wire.Source) (string, string) { return s.ID, s.URL },
		view: view[wire.Source]{
			plural:  "sources",
			columns: []string{"ID", "ACCOUNT", "STATE", "SKILLS", "FAILED", "LAST SYNC", "URL"},
			row: func(s wire.Source) []string {
				return []string{s.ID, s.Account, s.Status.State, strconv.Itoa(s.Status.Skills), strconv.Itoa(s.Status.Failed), formatTime(s.Status.AttemptedAt), s.URL}
			},
		},
	}
	var interval int
	add := sources.itemCommand(&cobra.Command{Use: "add URL", Short: "Follow an index, or the one at an origin", Args: arguments(1, 1)},
		func(ctx context.Context, c *client.Client, args []string) (*wire.Source, error) {
			return c.CreateSource(ctx, wire.NewSource{Account: sources.account, URL: args[0], IntervalSeconds: interval})
		}, a.describeSource, nil)
	add.Flags().Var(secondsFlag{&interval}, "interval", "the time between syncs, from 1m to 7d (default 1h)")
	show := sources.itemCommand(&cobra.Command{Use: "show ID|URL", Short: "Show a source's last sync, and what failed in it", Args: arguments(1, 1)},
		sources.named((*client.Client).Source), a.describeSource, nil)
	sync := sources.itemCommand(&cobra.Command{Use: "sync ID|URL", Short: "Sync a source now, and fail if any of it does", Args: arguments(1, 1)},
		sources.named((*client.Client).SyncSource), a.describeSource, func(s *wire.Source) bool { return s.Status.State == wire.SourceOK })
	return sources.family(&cobra.Command{
		Use:   "source",
		Short: "Follow a provider's own index, or another registry's",
		Long:  "The registry fetches a source on a schedule, and publishes its skills with the account's rights.",
		Example: `  registry source add https://acme.com --interval 15m
  registry source sync https://acme.com/.well-known/skill-sharing`,
	}, add, sources.listCommand(), show, sync,
		sources.removeCommand(&cobra.Command{Use: "remove ID|URL", Short: "Stop following an index"}, (*client.Client).DeleteSource))
}

func (a *app) describeSource(s *wire.Source) {
	status := s.Status
	a.say("Source:     %s of %s", s.ID, s.Account)
	a.say("URL:        %s", s.URL)
	a.say("State:      %s", withReason(status.State, status.Error))
	a.say("Last sync:  %s", cmp.Or(formatTime(status.AttemptedAt), "never"))
	a.say("Last read:  %s", cmp.Or(formatTime(status.SucceededAt), "never"))
	a.say("Next sync:  %s, and every %s", formatTime(s.NextSyncAt), time.Duration(s.IntervalSeconds)*time.Second)
	a.say("Skills:     %d (%d published, %d yanked, %d restored, %d failed)",
		status.Skills, status.Published, status.Yanked, status.Restored, status.Failed)
	for _, failure := range status.Failures {
		a.say("Failed:     %s: %s", failure.ID, failure.Error)
	}
}
