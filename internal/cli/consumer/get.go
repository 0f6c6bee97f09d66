package consumer

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/skillregistry/skill-registry/client"
	"github.com/skillregistry/skill-registry/internal/cli/command"
	"github.com/skillregistry/skill-registry/internal/cli/document"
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
		SuggestFor: []string{"show", "info", "view"},
	}
	cmd.Flags().StringVar(&options.Protocol, "protocol", "", "fail unless a consumer of this protocol `VERSION` can use it")
	cmd.Flags().BoolVar(&raw, "raw", false, "print the stored bytes, which the digest is the hash of")
	a.Remote(cmd, func(ctx context.Context, c *client.Client, args []string) error {
		options.Version = command.Optional(args, 1)
		release, err := c.Get(ctx, args[0], options)
		if err != nil {
			return err
		}
		if a.JSON {
			return a.PrintJSON(release)
		}
		a.noteStanding(release)
		if raw {
			return a.WriteJSON(release.Descriptor)
		}
		var indented bytes.Buffer
		if err := json.Indent(&indented, bytes.TrimSpace(release.Descriptor), "", "  "); err != nil {
			return fmt.Errorf("the descriptor is not JSON: %w", err)
		}
		return a.WriteJSON(append(indented.Bytes(), '\n'))
	})
	cmd.MarkFlagsMutuallyExclusive("raw", "json")
	return cmd
}

// noteStanding warns of what a consumer should know before relying on a version.
func (a *app) noteStanding(release *client.Release) {
	if release.Status != wire.Active {
		a.Note("warning: this version is %s", command.WithReason(string(release.Status), release.Reason))
	}
	if trust := release.Trust; trust != nil && trust.Status != wire.Verified {
		a.Note("warning: this version is %s", command.WithReason(trust.Status, trust.Reason))
	}
}

// findDocument resolves the arguments {ID [VERSION] | FILE}. The release is nil for a file.
func (a *app) findDocument(ctx context.Context, args []string) (document.Document, *client.Release, error) {
	if len(args) == 1 && document.IsFile(args[0]) {
		d, err := document.ReadWhole(ctx, a.App, args[0])
		return d, nil, err
	}
	c, err := a.Connect()
	if err != nil {
		return document.Document{}, nil, err
	}
	release, err := c.Get(ctx, args[0], client.GetOptions{Version: command.Optional(args, 1)})
	if err != nil {
		return document.Document{}, nil, err
	}
	return document.Whole(args[0], release.Descriptor), release, nil
}
