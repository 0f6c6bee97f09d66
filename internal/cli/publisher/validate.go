package publisher

import (
	"github.com/spf13/cobra"

	"github.com/skillregistry/skill-registry/internal/cli/command"
	"github.com/skillregistry/skill-registry/internal/cli/document"
	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/skill"
)

// progressStep is how many documents are checked between two showings of progress.
const progressStep = 500

func (a *app) validateCommand() *cobra.Command {
	var editionName string
	var strict strictFlag
	cmd := &cobra.Command{
		Use:   "validate [PATH...]",
		Short: "Check descriptors, without a registry",
		Long: `Check descriptors against the protocol's schema and the registry's rules, offline.
"publish --dry-run" also checks them against what a registry holds.

` + document.Help,
		Example: `  registry validate skill.json
  registry validate --strict skills/
  generate-skills | registry validate --json`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			edition, err := skill.ParseEdition(editionName)
			if err != nil && editionName != "" {
				return command.Usagef("--edition: %w", err)
			}
			documents, err := document.Read(cmd.Context(), a.App, paths)
			if err != nil {
				return err
			}
			r := &report{}
			err = a.work(r, "Checking", documents, func(left []document.Document) ([]document.Outcome, error) {
				if err := cmd.Context().Err(); err != nil {
					return nil, err
				}
				return validateAll(left[:min(progressStep, len(left))], edition, strict), nil
			})
			if err != nil {
				return err
			}
			return a.conclude(r)
		},
	}
	cmd.Flags().StringVar(&editionName, "edition", "", "check against this `EDITION`, standard or signed (default: each document's own)")
	strict.addTo(cmd.Flags())
	a.JSONFlag(cmd.Flags())
	return cmd
}

func validateAll(documents []document.Document, edition skill.Edition, strict strictFlag) []document.Outcome {
	outcomes := make([]document.Outcome, len(documents))
	for i, d := range documents {
		c, err := d.Admit(edition)
		if err == nil {
			err = policy.CheckStrict(c.Warnings, strict.codes)
		}
		outcomes[i] = d.Judge(c.ID, c.Version, document.StatusValid, c.Warnings, err)
	}
	return outcomes
}
