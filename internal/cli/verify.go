package cli

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/skillregistry/skill-registry/internal/jsondoc"
	"github.com/skillregistry/skill-registry/proof"
	"github.com/skillregistry/skill-registry/skill"
	"github.com/skillregistry/skill-registry/wire"
)

type verifyFlags struct {
	keysFile  string
	allowHTTP bool
}

func (a *app) verifyCommand() *cobra.Command {
	var f verifyFlags
	cmd := &cobra.Command{
		Use:     "verify {ID [VERSION] | FILE}",
		GroupID: groupFind,
		Short:   "Check a proof against its provider's keys (signed edition)",
		Long: `Check the proof of a published skill, or of the descriptor or index in a file, against the key
document at the provider's own domain. It exits with 1 unless the document is verified.`,
		Example: `  registry verify acme/weather
  registry verify skill.json --keys fayid`,
		Args: arguments(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error { return a.verify(cmd.Context(), args, f) },
	}
	cmd.Flags().StringVar(&f.keysFile, "keys", "", "use the key document in this `FILE`, instead of fetching it")
	cmd.Flags().BoolVar(&f.allowHTTP, "allow-http", false, "fetch keys by plain http from another machine")
	a.remoteFlags(cmd.Flags())
	return cmd
}

func (a *app) verify(ctx context.Context, args []string, f verifyFlags) error {
	d, _, err := a.findDocument(ctx, args)
	if err != nil {
		return err
	}
	tree, _ := jsondoc.Decode(d.text)
	edition, kind := skill.EditionOf(d.text), skill.KindDescriptor
	if jsondoc.At(tree, "/skills") != nil {
		kind = skill.KindIndex
	}
	if fields := edition.Validate(kind, d.text); fields != nil {
		return a.rejectDocument(d, skill.Invalid(fields...))
	}
	if !edition.Traits().Proofs {
		return fmt.Errorf("%s is valid, and of the %s edition, which has no proofs to verify", d.file, edition)
	}
	result, err := a.checkProof(ctx, d.text, f)
	if err != nil {
		return err
	}
	signer, _ := jsondoc.At(tree, "/proof/kid").(string)
	keysFrom, _ := proof.KeyDocumentURL(d.text)
	verdict := struct {
		wire.Trust
		Masked proof.Reason `json:"masked,omitzero"`
		Fatal  bool         `json:"fatal"`
		KID    string       `json:"kid,omitzero"`
		Until  string       `json:"until,omitzero"`
	}{wire.Trust{Status: wire.Verified}, result.Masked, result.Reason.Fatal() || result.Masked.Fatal(), signer, formatTime(result.Until)}
	if result.Reason == "" {
		return a.result(verdict, "%s: verified until %s, by the key %s in %s", d.file, verdict.Until, signer, cmp.Or(f.keysFile, keysFrom))
	}
	verdict.Trust = wire.Trust{Status: wire.Unverified, Reason: string(result.Reason)}
	if err := a.result(verdict, "%s: unverified: %s (%s)", d.file, result.Reason.Explain(), result.Reason); err != nil {
		return err
	}
	if result.Masked != "" {
		a.note("Besides, %s (%s).", result.Masked.Explain(), result.Masked)
	}
	if verdict.Fatal {
		a.note("That is a sign of forgery: nothing in this document may be invoked.")
	}
	return errReported
}

func (a *app) checkProof(ctx context.Context, text []byte, f verifyFlags) (proof.Result, error) {
	if f.keysFile == "" {
		return a.invoker(f.allowHTTP).Verify(ctx, text)
	}
	file, err := a.readWhole(ctx, f.keysFile)
	if err != nil {
		return proof.Result{}, err
	}
	keys, err := proof.ParseKeyDocument(file.text)
	if err != nil {
		return proof.Result{}, fmt.Errorf("%s: %w", file.file, err)
	}
	return proof.Verify(text, keys, time.Now()), nil
}
