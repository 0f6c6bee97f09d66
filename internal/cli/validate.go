package cli

import (
	"github.com/spf13/cobra"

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

` + inputsHelp,
		Example: `  registry validate skill.json
  registry validate --strict skills/
  generate-skills | registry validate --json`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			edition, err := skill.ParseEdition(editionName)
			if err != nil && editionName != "" {
				return usagef("--edition: %w", err)
			}
			documents, err := a.readDocuments(cmd.Context(), paths)
			if err != nil {
				return err
			}
			r := &report{Total: len(documents)}
			for start := 0; start < len(documents); start += progressStep {
				if err := cmd.Context().Err(); err != nil {
					return err
				}
				done := a.progress("Checking: %d of %d", start, len(documents))
				outcomes := validateAll(documents[start:min(start+progressStep, len(documents))], edition, strict)
				done()
				for _, o := range outcomes {
					a.record(r, o)
				}
			}
			return a.conclude(r)
		},
	}
	cmd.Flags().StringVar(&editionName, "edition", "", "check against this `EDITION`, standard or signed (default: each document's own)")
	strict.addTo(cmd.Flags())
	a.jsonFlag(cmd.Flags())
	return cmd
}

func validateAll(documents []document, edition skill.Edition, strict strictFlag) []outcome {
	outcomes := make([]outcome, len(documents))
	for i, d := range documents {
		c, err := d.admit(edition)
		if err == nil {
			err = policy.CheckStrict(c.Warnings, strict.codes)
		}
		outcomes[i] = d.judge(c.ID, c.Version, statusValid, c.Warnings, err)
	}
	return outcomes
}
