package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"
)

const healthPatience = 10 * time.Second

func (a *app) healthCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "health",
		Short: "Succeed if a registry is ready",
		Long:  "Succeed if a registry is ready: its database answers and its catalog is current. No token is sent.",
		Args:  arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			d, err := a.findRegistry()
			if err != nil {
				return err
			}
			c, err := a.open(d)
			if err != nil {
				return err
			}
			ctx, cancel := context.WithTimeout(cmd.Context(), healthPatience)
			defer cancel()
			health, err := c.Ready(ctx)
			if err != nil {
				return err
			}
			return a.result(health, "%s is ready", c.URL())
		},
	}
	a.registryFlags(cmd.Flags())
	return cmd
}
