package cli

import (
	"context"
	"fmt"
	"net/http"

	"github.com/spf13/cobra"

	"github.com/skillregistry/skill-registry/client"
	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/wire"
)

func (a *app) publishCommand() *cobra.Command {
	var options client.PublishOptions
	var strict strictFlag
	cmd := &cobra.Command{
		Use:   "publish [PATH...]",
		Short: "Publish descriptors",
		Long: `Publish descriptors. Each stands or falls alone. A version never changes, and publishing
the same one again does no harm, so a run that was cut short can be repeated.

` + inputsHelp,
		Example: `  registry publish skill.json
  registry publish --dry-run --strict skills/
  registry publish --strict=breaking_change skill.json`,
	}
	cmd.Flags().BoolVar(&options.DryRun, "dry-run", false, "report what would happen, and store nothing")
	cmd.Flags().StringVar(&options.Account, "account", "", "for admins: publish as the account `NAME`, with its rights")
	strict.addTo(cmd.Flags())
	return a.remote(cmd, func(ctx context.Context, c *client.Client, paths []string) error {
		options.Strict = strict.codes
		documents, err := a.readDocuments(ctx, paths)
		if err != nil {
			return err
		}
		r := &report{DryRun: options.DryRun, Total: len(documents)}
		for len(r.Results) < len(documents) {
			done := a.progress("Publishing: %d of %d", len(r.Results), len(documents))
			outcomes, err := publishBatch(ctx, c, documents[len(r.Results):], options)
			done()
			if err != nil {
				if len(r.Results) > 0 {
					_ = a.conclude(r) // says how far it got; err is the failure that matters
				}
				return err
			}
			for _, o := range outcomes {
				a.record(r, o)
			}
		}
		return a.conclude(r)
	})
}

// publishBatch publishes as many of the first documents as one request may carry, and returns
// their outcomes in order.
func publishBatch(ctx context.Context, c *client.Client, documents []document, options client.PublishOptions) ([]outcome, error) {
	var outcomes []outcome
	var lines []byte
	var sent []int // each line's index in documents
	for i, d := range documents {
		body, err := d.body()
		if len(sent) == policy.MaxBatchLines || len(lines)+len(body)+1 > policy.MaxBatchBytes {
			break
		}
		outcomes = append(outcomes, d.judge("", "", "", nil, err))
		if err == nil {
			lines, sent = append(append(lines, body...), '\n'), append(sent, i)
		}
	}
	if len(sent) == 0 {
		return outcomes, nil
	}
	batch, err := c.PublishBatch(ctx, lines, options)
	if err != nil {
		return nil, err
	}
	for _, result := range batch.Results {
		if result.Line >= 1 && result.Line <= len(sent) {
			i := sent[result.Line-1]
			outcomes[i] = judgeResult(documents[i], result)
		}
	}
	for _, o := range outcomes {
		if o.Status == "" {
			return nil, fmt.Errorf("the reply from %s says nothing of %s", c.URL(), o.in(o.File))
		}
	}
	return outcomes, nil
}

func judgeResult(d document, result wire.BatchResult) outcome {
	switch {
	case result.Error != nil:
		return d.judge(result.ID, result.Version, statusFailed, nil, result.Error)
	case result.Status == http.StatusCreated:
		return d.judge(result.ID, result.Version, statusPublished, result.Warnings, nil)
	default:
		return d.judge(result.ID, result.Version, statusUnchanged, result.Warnings, nil)
	}
}
