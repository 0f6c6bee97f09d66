package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/skillregistry/skill-registry/client"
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
		Args: arguments(0, 0),
	}
	cmd.Flags().StringVar(&cursor, "cursor", "", "resume from the `CURSOR` of an earlier run")
	cmd.Flags().BoolVar(&once, "once", false, "stop when up to date")
	return a.remote(cmd, func(ctx context.Context, c *client.Client, _ []string) error {
		last, err := a.watch(ctx, c, cursor, once)
		if last != "" && !a.json {
			a.note("To resume, add --cursor %s", last)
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
			a.note("warning: %s; trying again", a.explain(err)[0])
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
	if a.json {
		return a.printJSONLine(update)
	}
	if update.Reset {
		a.say("reset")
	}
	for _, change := range update.Changes {
		if change.Entry == nil {
			a.say("%s %s", change.Op, change.ID)
		} else {
			a.say("%s %s %s %s", change.Op, change.ID, change.Entry.Version, withReason(string(change.Status), change.Reason))
		}
	}
	return nil
}
