package cli

import (
	"context"
	"fmt"
	"iter"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillregistry/skill-registry/client"
)

// A resource is a kind of thing that accounts have, such as tokens or domains. It makes the
// commands of its family, which all list, create and remove in the same way.
type resource[T any] struct {
	*app
	view[T]
	noun string
	list func(*client.Client, context.Context, client.ListOptions) iter.Seq2[T, error]
	// names returns an item's id, and what else people may call it by.
	names func(T) (id, name string)

	account string // --account
}

// family makes cmd the parent of some commands, each of which takes --account.
func (r *resource[T]) family(cmd *cobra.Command, children ...*cobra.Command) *cobra.Command {
	for _, child := range children {
		child.Flags().StringVar(&r.account, "account", "", "for admins: the `NAME` of the account whose "+r.plural+" are meant")
	}
	return r.parent(cmd, children...)
}

// parent makes cmd a command that only holds others.
func (a *app) parent(cmd *cobra.Command, children ...*cobra.Command) *cobra.Command {
	cmd.AddCommand(children...)
	// Known here, so that they may come before the child's name too.
	a.remoteFlags(cmd.Flags())
	// Without a RunE, cobra would answer a misspelt child with help and success.
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return cmd.Help()
		}
		names := make([]string, len(children))
		for i, child := range children {
			names[i] = child.Name()
		}
		return usagef("unknown command %q for %q: want one of %s", args[0], cmd.CommandPath(), strings.Join(names, ", "))
	}
	return cmd
}

func (r *resource[T]) items(ctx context.Context, c *client.Client) iter.Seq2[T, error] {
	return r.list(c, ctx, client.ListOptions{Account: r.account})
}

func (r *resource[T]) listCommand() *cobra.Command {
	return r.remote(&cobra.Command{Use: "list", Short: "List " + r.plural, Args: arguments(0, 0)},
		func(ctx context.Context, c *client.Client, _ []string) error {
			return printAll(r.app, r.items(ctx, c), r.view)
		})
}

// itemCommand makes a command that yields one item, and prints it as JSON or through describe.
// If there is a verdict, it decides whether the command succeeded.
func (r *resource[T]) itemCommand(cmd *cobra.Command, act func(context.Context, *client.Client, []string) (*T, error),
	describe func(*T), verdict func(*T) bool,
) *cobra.Command {
	return r.remote(cmd, func(ctx context.Context, c *client.Client, args []string) error {
		item, err := act(ctx, c, args)
		if err != nil {
			return err
		}
		if !r.json {
			describe(item)
		} else if err := r.printJSON(item); err != nil {
			return err
		}
		if verdict != nil && !verdict(item) {
			return errReported
		}
		return nil
	})
}

// removeCommand makes a command that removes the item that its argument names.
func (r *resource[T]) removeCommand(cmd *cobra.Command, remove func(*client.Client, context.Context, string) error) *cobra.Command {
	cmd.Args = arguments(1, 1)
	return r.remote(cmd, func(ctx context.Context, c *client.Client, args []string) error {
		id, err := r.find(ctx, c, args[0])
		if err != nil {
			return err
		}
		if err := remove(c, ctx, id); err != nil {
			return err
		}
		return r.result(map[string]string{"id": id}, "Removed the %s %s", r.noun, id)
	})
}

// named adapts a call on an id to a command whose argument is an id or a name.
func (r *resource[T]) named(call func(*client.Client, context.Context, string) (*T, error)) func(context.Context, *client.Client, []string) (*T, error) {
	return func(ctx context.Context, c *client.Client, args []string) (*T, error) {
		id, err := r.find(ctx, c, args[0])
		if err != nil {
			return nil, err
		}
		defer r.progress("Waiting for the %s", r.noun)()
		return call(c, ctx, id)
	}
}

// find returns the id of the one item that has text as its id or its name.
func (r *resource[T]) find(ctx context.Context, c *client.Client, text string) (string, error) {
	var ids []string
	for item, err := range r.items(ctx, c) {
		if err != nil {
			return "", err
		}
		switch id, name := r.names(item); {
		case id == text:
			return id, nil
		case name != "" && strings.EqualFold(name, text):
			ids = append(ids, id)
		}
	}
	switch len(ids) {
	case 0:
		// The text is not repeated, in case someone gave a token's secret for its id.
		return "", fmt.Errorf("no %s has that id or name: see \"registry %[1]s list\", with --account for another account's", r.noun)
	case 1:
		return ids[0], nil
	}
	return "", fmt.Errorf("%d %s are called %q: give one of the ids %s", len(ids), r.plural, text, strings.Join(ids, ", "))
}

// noteForeign tells an admin of the skills that a new reservation doesn't take over.
func (a *app) noteForeign(ids []string) {
	if len(ids) == 0 {
		return
	}
	a.note(`warning: these skills lie under the new prefix, and keep their owners until "registry transfer":`)
	for _, id := range ids {
		a.note("  %s", id)
	}
}
