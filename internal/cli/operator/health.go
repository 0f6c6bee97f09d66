package operator

import (
	"context"
	"time"

	"github.com/spf13/cobra"
)

func (a *app) healthCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "health",
		Short: "Succeed if a registry is ready",
		Long:  "Succeed if a registry is ready: its database answers and its catalog is current. No token is sent.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			d, err := a.FindRegistry()
			if err != nil {
				return err
			}
			c, err := a.Open(d)
			if err != nil {
				return err
			}
			ctx, cancel := context.WithTimeout(cmd.Context(), 10*time.Second)
			defer cancel()
			health, err := c.Ready(ctx)
			if err != nil {
				return err
			}
			return a.Result(health, "%s is ready", c.URL())
		},
	}
	a.RegistryFlags(cmd.Flags())
	return cmd
}
