package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillregistry/skill-registry/client"
	"github.com/skillregistry/skill-registry/proof"
	"github.com/skillregistry/skill-registry/skill"
)

type invokeFlags struct {
	inputs         []string
	inputsFile     string
	provider       providerFlags
	call           client.Call
	yes, allowHTTP bool
}

func (a *app) invokeCommand() *cobra.Command {
	var f invokeFlags
	cmd := &cobra.Command{
		Use:     "invoke {ID [VERSION] | FILE}",
		GroupID: groupFind,
		Short:   "Call a skill at its provider, and print the output",
		Long: `Call a published skill, or the one in a descriptor file, and wait for its output.
--json prints the provider's whole response, or the error.

The value of an --input is taken as it is if the input is a string, and is JSON otherwise.

` + providerFlagsHelp,
		Example: `  registry invoke example/word-count --input text="to be or not to be" --input top=1
  registry invoke example/prime-count '^1' --input below=1000 --api-key example-key
  registry invoke skill.json --inputs inputs.json`,
		Args:       arguments(1, 2),
		SuggestFor: []string{"call", "run", "exec"},
		RunE:       func(cmd *cobra.Command, args []string) error { return a.invoke(cmd.Context(), args, f) },
	}
	flags := cmd.Flags()
	flags.StringArrayVarP(&f.inputs, "input", "i", nil, "an input, as `NAME=VALUE`; repeat it for more")
	flags.StringVar(&f.inputsFile, "inputs", "", "a `FILE` with the inputs as a JSON object (\"-\" is standard input)")
	flags.DurationVar(&f.call.Timeout, "timeout", 0, "how long to wait for the result (default: what the descriptor says, or 5m)")
	flags.StringVar(&f.call.Caller.ID, "caller", "", "the `ID` to call as, a fay id in the signed edition (SKILL_CALLER; default: anonymous)")
	flags.StringVar(&f.call.MandateRef, "mandate", "", "the `REFERENCE` of the mandate for the call, in the signed edition")
	flags.BoolVarP(&f.yes, "yes", "y", false, "confirm a call to an unverified skill now, instead of being asked")
	flags.BoolVar(&f.allowHTTP, "allow-http", false, "send credentials and fetch keys by plain http to other machines")
	f.provider.addTo(flags)
	a.remoteFlags(flags)
	cmd.MarkFlagsMutuallyExclusive("input", "inputs")
	return cmd
}

func (a *app) invoke(ctx context.Context, args []string, f invokeFlags) error {
	assigned, err := parseAssignments(f.inputs)
	switch {
	case err != nil:
		return err
	case f.call.Timeout < 0:
		return usagef("--timeout must not be negative")
	case args[0] == stdinArgument && f.inputsFile == stdinArgument:
		return usagef("standard input can hold the descriptor or the inputs, not both")
	}
	d, release, err := a.findDocument(ctx, args)
	if err != nil {
		return err
	}
	if release != nil {
		release.Trust = nil // the proof is verified here, whatever the registry made of it
		a.noteStanding(release)
	}
	call := f.call
	call.Caller.ID = cmp.Or(call.Caller.ID, a.getenv("SKILL_CALLER"))
	var advice string
	if call.Credentials, advice, err = a.providerCredentials(f.provider, d.text); err != nil {
		return err
	}
	if call.Inputs, err = a.readCallInputs(ctx, d.text, f.inputsFile, assigned); err != nil {
		return a.failCall(ctx, nil, err, "")
	}
	invoker := a.invoker(f.allowHTTP)
	invoker.Confirm = func(ctx context.Context, d *skill.Descriptor, reason proof.Reason) bool {
		a.note("warning: this skill is not verified: %s (%s)", reason.Explain(), reason)
		return f.yes || a.confirm(ctx, fmt.Sprintf("Call %.200s anyway?", d.Endpoint.URL)) == nil
	}
	response, err := invoker.Invoke(ctx, d.text, call)
	switch {
	case err != nil:
		return a.failCall(ctx, response, err, advice)
	case a.json:
		return a.printJSON(response)
	case response.Output == nil:
		a.note("completed, with no output")
		return nil
	}
	return a.printJSON(response.Output)
}

func parseAssignments(pairs []string) (map[string]string, error) {
	assigned := map[string]string{}
	for _, pair := range pairs {
		name, value, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, usagef("--input %q: want NAME=VALUE", pair)
		}
		if _, twice := assigned[name]; twice {
			return nil, usagef(`--input %s is given twice: write a list as JSON, such as %[1]s='["a","b"]'`, name)
		}
		assigned[name] = value
	}
	return assigned, nil
}

func (a *app) readCallInputs(ctx context.Context, descriptor []byte, file string, assigned map[string]string) (json.RawMessage, error) {
	if file == "" {
		return client.ParseInputs(descriptor, assigned)
	}
	d, err := a.readWhole(ctx, file)
	return d.text, err
}

// failCall reports a call that gave no output. The advice is for one that lacked credentials.
func (a *app) failCall(ctx context.Context, response *skill.InvocationResponse, err error, advice string) error {
	if response != nil {
		defer a.note("The execution %q was last seen as %s.", response.ExecutionID, response.Status)
	}
	failure, ok := errors.AsType[*skill.Error](err)
	if !ok || ctx.Err() != nil {
		return err
	}
	// A provider's details may be a list of something else.
	fields := slices.DeleteFunc(failure.Fields(), func(f skill.FieldError) bool { return f.Message == "" })
	if len(fields) == 0 {
		a.note("error: %s (%s)", failure.Message, failure.Code)
	}
	for _, field := range fields {
		a.note("error: %s (%s)", field, failure.Code)
	}
	switch {
	case failure.Code == skill.CodeAuthRequired && advice != "":
		a.note("%s", advice)
	case failure.Reason() == "plain_http":
		a.note("Add --allow-http if you trust the network between here and there.")
	}
	if a.json {
		return cmp.Or(a.printJSON(map[string]any{"error": failure}), errReported)
	}
	return errReported
}
