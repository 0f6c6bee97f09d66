package consumer

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/skillregistry/skill-registry/client"
	"github.com/skillregistry/skill-registry/internal/cli/command"
)

func (a *app) watchCommand() *cobra.Command {
	var cursor string
	var once bool
	cmd := &cobra.Command{
		Use:   "watch",
		Short: "Follow changes to the public index",
		Long: `Print the skills that anyone can see, and then each change to them, until interrupted.
It waits out a registry's outage. "reset" means that what came before no longer holds,
as after a restore, and that the whole index follows again.

--json prints a line for each page of changes, with the cursor that resumes after it.`,
		Example: `  registry watch
  registry watch --once --json --cursor "$CURSOR"`,
	}
	cmd.Flags().StringVar(&cursor, "cursor", "", "resume from the `CURSOR` of an earlier run")
	cmd.Flags().BoolVar(&once, "once", false, "stop when up to date")
	return a.Remote(cmd, func(ctx context.Context, c *client.Client, _ []string) error {
		last, err := a.watch(ctx, c, cursor, once)
		if last != "" && !a.JSON {
			a.Note("To resume, add --cursor %s", last)
		}
		return err
	})
}

// watch returns the last cursor that it reached.
func (a *app) watch(ctx context.Context, c *client.Client, cursor string, once bool) (last string, _ error) {
	for update, err := range c.Follow(ctx, cursor) {
		if ctx.Err() != nil && !once {
			break // the usual way to stop
		}
		if err != nil {
			// A registry that never answered is more likely a wrong URL than an outage.
			if failure, ok := errors.AsType[*client.Error](err); !ok || !failure.Retryable || last == "" || once {
				return last, err
			}
			a.Note("warning: %s; trying again", a.Explain(err)[0])
			continue
		}
		if len(update.Changes) > 0 || update.Reset || last == "" || once {
			if err := a.printUpdate(update); err != nil {
				return last, err
			}
		}
		if last = update.Cursor; once && len(update.Changes) == 0 {
			break
		}
	}
	return last, nil
}

func (a *app) printUpdate(update client.Update) error {
	if a.JSON {
		return a.PrintJSONLine(update)
	}
	if update.Reset {
		a.Say("reset")
	}
	for _, change := range update.Changes {
		if change.Entry == nil {
			a.Say("%s %s", change.Op, change.ID)
		} else {
			a.Say("%s %s %s %s", change.Op, change.ID, change.Entry.Version, command.WithReason(string(change.Status), change.Reason))
		}
	}
	return nil
}
