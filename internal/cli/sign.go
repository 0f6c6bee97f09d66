package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/skillregistry/skill-registry/internal/jsondoc"
	"github.com/skillregistry/skill-registry/proof"
	"github.com/skillregistry/skill-registry/skill"
)

const (
	defaultProofLife = 24 * time.Hour
	// proofHeadStart keeps a new proof valid for a verifier whose clock is a little behind.
	proofHeadStart = time.Minute
)

type signFlags struct {
	keyFile string
	expires time.Time
	write   bool
}

func (a *app) signCommand() *cobra.Command {
	var f signFlags
	cmd := &cobra.Command{
		Use:   "sign FILE...",
		Short: "Add a proof to descriptors or an index (signed edition)",
		Long: `Print each descriptor or index with a new proof, in place of any that it had.
A file holds one document, and "-" is standard input. Sign again before the proof expires:
a new proof needs no new version.`,
		Example: `  registry sign skill.json | registry publish
  registry sign --write --expires 7d skills/*.json`,
		Args: arguments(1, unlimited),
		RunE: func(cmd *cobra.Command, paths []string) error { return a.sign(cmd.Context(), paths, f) },
	}
	cmd.Flags().StringVar(&f.keyFile, "key", defaultKeyFile, "the `FILE` of the private key (\"-\" is standard input)")
	cmd.Flags().Var(timeFlag{&f.expires, ahead}, "expires", "when the proof expires: a duration, a date or a time (default: 24h)")
	cmd.Flags().BoolVarP(&f.write, "write", "w", false, "replace each file, instead of printing it")
	return cmd
}

func (a *app) sign(ctx context.Context, paths []string, f signFlags) error {
	now := time.Now()
	if f.expires.IsZero() {
		f.expires = now.Add(defaultProofLife)
	}
	switch {
	case !f.expires.After(now):
		return usagef("--expires must be in the future")
	case slices.Contains(paths, stdinArgument) && (f.write || f.keyFile == stdinArgument):
		return usagef(`a document from standard input goes with neither --write nor "--key -"`)
	}
	file, err := a.readWhole(ctx, f.keyFile)
	if err != nil {
		return fmt.Errorf("%w\nName the key with --key, or make one with \"registry keygen\"", err)
	}
	key, err := proof.ParsePrivateKey(file.text)
	if err != nil {
		return fmt.Errorf("%s: %w", file.file, err)
	}
	var failed error
	for _, pattern := range paths {
		for _, path := range expand(pattern) {
			switch err := a.signFile(ctx, path, key, now.Add(-proofHeadStart), f); {
			case errors.Is(err, errReported):
				failed = err // one bad document doesn't keep the others' proofs from being renewed
			case err != nil:
				return err
			}
		}
	}
	return failed
}

func (a *app) signFile(ctx context.Context, path string, key *proof.PrivateKey, issued time.Time, f signFlags) error {
	d, err := a.readWhole(ctx, path)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		d = unreadable(d.file, err)
		return a.rejectDocument(d, d.fault)
	}
	signed, err := proof.Sign(d.text, key, issued, f.expires)
	if err != nil {
		return a.rejectDocument(d, err)
	}
	tree, _ := jsondoc.Decode(d.text)
	for _, field := range roundedNumbers(tree, "") {
		a.note("%s: warning: %s", d.file, field)
	}
	if !f.write {
		return a.writeJSON(signed)
	}
	if err := replaceFile(path, signed); err != nil {
		return err
	}
	a.say("%s: signed until %s", path, formatTime(f.expires))
	return nil
}

// roundedNumbers finds the numbers that a signature covers only as the nearest double.
func roundedNumbers(value any, path string) []skill.FieldError {
	var found []skill.FieldError
	switch v := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			found = append(found, roundedNumbers(v[key], jsondoc.Child(path, key))...)
		}
	case []any:
		for i, item := range v {
			found = append(found, roundedNumbers(item, jsondoc.Item(path, i))...)
		}
	case json.Number:
		double, _ := v.Float64()
		if signed := json.Number(strconv.FormatFloat(double, 'g', -1, 64)); jsondoc.Compare(v, signed) != 0 {
			found = append(found, skill.FieldError{Path: path, Message: fmt.Sprintf("%s is signed as %s, so its last digits are not protected", v, signed)})
		}
	}
	return found
}
