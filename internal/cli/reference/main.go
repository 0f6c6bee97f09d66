// Command reference writes docs/reference/cli.md from the commands. Only "go generate" runs it, in
// internal/cli, so it is no part of the registry's binary.
package main

import (
	"fmt"
	"log"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/skillregistry/skill-registry/internal/cli"
	"github.com/skillregistry/skill-registry/internal/cli/command"
)

func main() {
	text := render(cli.Root(&command.App{}))
	if err := os.WriteFile("../../docs/reference/cli.md", []byte(text), command.PublicFileMode); err != nil {
		log.Fatal(err)
	}
}

type page struct {
	strings.Builder
	shared *pflag.FlagSet
}

func render(root *cobra.Command) string {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	p := &page{shared: root.Flags()}
	p.block(`<!-- Code generated from the commands in internal/cli by "go generate". DO NOT EDIT. -->`)
	p.block("# Command reference")
	p.description(root.Long)
	p.block("Every command takes `--help` (or `-h`), and `registry --version` (or `-v`) prints the version.")
	groups := append(slices.Clone(root.Groups()), &cobra.Group{Title: "Other commands"})
	for _, group := range groups {
		rows := []string{"| " + title(group) + " | |", "|---|---|"}
		for _, cmd := range members(root, group) {
			rows = append(rows, fmt.Sprintf("| %s | %s |", link(cmd), cell(cmd.Short)))
		}
		p.block(rows...)
	}
	p.block("## Shared flags")
	p.block("Each command below says which of these it takes.")
	p.flagTable(flagsOf(p.shared))
	for _, group := range groups {
		p.block("## " + title(group))
		for _, cmd := range members(root, group) {
			p.command(cmd, "###")
		}
	}
	return strings.TrimSuffix(p.String(), "\n")
}

func title(group *cobra.Group) string { return strings.TrimSuffix(group.Title, ":") }

func members(root *cobra.Command, group *cobra.Group) []*cobra.Command {
	return slices.DeleteFunc(slices.Clone(root.Commands()), func(cmd *cobra.Command) bool { return cmd.GroupID != group.ID || cmd.Hidden })
}

func link(cmd *cobra.Command) string {
	return fmt.Sprintf("[`%s`](#%s)", cmd.Name(), strings.ReplaceAll(cmd.CommandPath(), " ", "-"))
}

func (p *page) block(lines ...string) { p.WriteString(strings.Join(lines, "\n") + "\n\n") }

func (p *page) command(cmd *cobra.Command, heading string) {
	p.block(heading + " " + cmd.CommandPath())
	usage := cmd.Parent().CommandPath() + " " + cmd.Use
	if cmd.HasSubCommands() {
		var names []string
		for _, child := range cmd.Commands() {
			names = append(names, child.Name())
		}
		usage += " {" + strings.Join(names, " | ") + "}"
	}
	p.block("```text", usage, "```")
	// The text of help and completion is cobra's own, which --help shows.
	byCobra := cmd.Name() == "help" || cmd.Name() == "completion" || cmd.Parent().Name() == "completion"
	if cmd.Long == "" || byCobra {
		p.description(cmd.Short + ".")
	} else {
		p.description(cmd.Long)
	}
	if cmd.Example != "" {
		p.block("```sh", outdent(cmd.Example), "```")
	}
	if !cmd.HasSubCommands() { // a parent's flags only stand for its children's
		p.flags(cmd)
	}
	for _, child := range cmd.Commands() {
		p.command(child, heading+"#")
	}
}

// description writes a help text, in which indented lines keep their layout.
func (p *page) description(text string) {
	for paragraph := range strings.SplitSeq(text, "\n\n") {
		prose, laidOut, found := strings.Cut(paragraph, "\n  ")
		p.block(escape(prose))
		if found {
			p.block("```text", outdent(laidOut), "```")
		}
	}
}

func (p *page) flags(cmd *cobra.Command) {
	var own []*pflag.Flag
	var shared []string
	for _, flag := range flagsOf(cmd.Flags()) {
		// By the usage too, as the --data-dir of serve is another flag.
		if other := p.shared.Lookup(flag.Name); other != nil && other.Usage == flag.Usage {
			shared = append(shared, "`--"+flag.Name+"`")
		} else {
			own = append(own, flag)
		}
	}
	if own != nil {
		p.flagTable(own)
	}
	switch len(shared) {
	case 0:
	case len(flagsOf(p.shared)):
		p.block("It takes all of the [shared flags](#shared-flags).")
	default:
		p.block("Of the [shared flags](#shared-flags), it takes " + strings.Join(shared, ", ") + ".")
	}
}

func flagsOf(set *pflag.FlagSet) (flags []*pflag.Flag) {
	set.VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden {
			flags = append(flags, flag)
		}
	})
	return flags
}

func (p *page) flagTable(flags []*pflag.Flag) {
	rows := []string{"| Flag | Meaning |", "|---|---|"}
	for _, flag := range flags {
		value, usage := pflag.UnquoteUsage(flag)
		form, meaning := "--"+flag.Name, cell(usage)
		if flag.Shorthand != "" {
			form = "-" + flag.Shorthand + ", " + form
		}
		if value != "" && flag.NoOptDefVal != "" {
			form += "[=" + value + "]"
		} else if value != "" {
			form += " " + value
		}
		if !slices.Contains([]string{"", "false", "0", "0s", "[]"}, flag.DefValue) {
			meaning += " (default: `" + flag.DefValue + "`)"
		}
		rows = append(rows, fmt.Sprintf("| `%s` | %s |", form, meaning))
	}
	p.block(rows...)
}

func outdent(text string) string {
	return strings.ReplaceAll(strings.TrimPrefix(text, "  "), "\n  ", "\n")
}

func escape(text string) string {
	return strings.NewReplacer(`\`, `\\`, "<", `\<`, "*", `\*`).Replace(text)
}

func cell(text string) string { return strings.NewReplacer("\n", " ", "|", `\|`).Replace(escape(text)) }
