package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillregistry/skill-registry/client"
	"github.com/skillregistry/skill-registry/wire"
)

func (a *app) getCommand() *cobra.Command {
	var options client.GetOptions
	var raw bool
	cmd := &cobra.Command{
		Use:   "get ID [VERSION]",
		Short: "Print a skill's descriptor",
		Long: `Print a skill's descriptor, and warn if it is deprecated, yanked or unverified.
VERSION is exact, or a range by npm's rules. The default is the latest.
--json puts the descriptor in an object, beside its status, digest and trust.`,
		Example: `  registry get demo/weather-forecast
  registry get demo/weather-forecast '^1.0' > skill.json`,
		Args:       arguments(1, 2),
		SuggestFor: []string{"show", "info", "view"},
	}
	cmd.Flags().StringVar(&options.Protocol, "protocol", "", "fail unless a consumer of this protocol `VERSION` can use it")
	cmd.Flags().BoolVar(&raw, "raw", false, "print the stored bytes, which the digest is the hash of")
	a.remote(cmd, func(ctx context.Context, c *client.Client, args []string) error {
		options.Version = optional(args, 1)
		release, err := c.Get(ctx, args[0], options)
		if err != nil {
			return err
		}
		if a.json {
			return a.printJSON(release)
		}
		a.noteStanding(release)
		if raw {
			return a.writeJSON(release.Descriptor)
		}
		var indented bytes.Buffer
		if err := json.Indent(&indented, bytes.TrimSpace(release.Descriptor), "", "  "); err != nil {
			return fmt.Errorf("the descriptor is not JSON: %w", err)
		}
		return a.writeJSON(append(indented.Bytes(), '\n'))
	})
	cmd.MarkFlagsMutuallyExclusive("raw", "json")
	return cmd
}

// noteStanding warns of what a consumer should know before relying on a version.
func (a *app) noteStanding(release *client.Release) {
	if release.Status != wire.Active {
		a.note("warning: this version is %s", withReason(string(release.Status), release.Reason))
	}
	if trust := release.Trust; trust != nil && trust.Status != wire.Verified {
		a.note("warning: this version is %s", withReason(trust.Status, trust.Reason))
	}
}

func withReason(status, reason string) string {
	if reason == "" {
		return status
	}
	return status + ": " + reason
}

func (a *app) versionsCommand() *cobra.Command {
	return a.remote(&cobra.Command{
		Use:     "versions ID",
		Short:   "List a skill's versions, highest first",
		Example: "  registry versions demo/weather-forecast",
		Args:    arguments(1, 1),
	}, func(ctx context.Context, c *client.Client, args []string) error {
		return printAll(a, c.Versions(ctx, args[0]), view[wire.Version]{
			plural:  "versions",
			columns: []string{"VERSION", "STATUS", "ACCESS", "PUBLISHED", "REASON"},
			row: func(v wire.Version) []string {
				status := []string{string(v.Status)}
				if v.Latest {
					status = append(status, "latest")
				}
				if v.Trust != nil {
					status = append(status, v.Trust.Status)
				}
				return []string{v.Version, strings.Join(status, ","), string(v.Access), formatTime(v.PublishedAt), v.Reason}
			},
		})
	})
}
