package consumer

import (
	"context"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillregistry/skill-registry/client"
	"github.com/skillregistry/skill-registry/internal/cli/command"
	"github.com/skillregistry/skill-registry/wire"
)

func (a *app) versionsCommand() *cobra.Command {
	return a.Remote(&cobra.Command{
		Use:     "versions ID",
		Short:   "List a skill's versions, highest first",
		Example: "  registry versions demo/weather-forecast",
	}, func(ctx context.Context, c *client.Client, args []string) error {
		return command.View[wire.Version]{
			Plural:  "versions",
			Columns: []string{"VERSION", "STATUS", "ACCESS", "PUBLISHED", "REASON"},
			Row: func(v wire.Version) []string {
				status := []string{string(v.Status)}
				if v.Latest {
					status = append(status, "latest")
				}
				if v.Trust != nil {
					status = append(status, v.Trust.Status)
				}
				return []string{v.Version, strings.Join(status, ","), string(v.Access), command.FormatTime(v.PublishedAt), v.Reason}
			},
		}.Print(a.App, c.Versions(ctx, args[0]), math.MaxInt)
	})
}
