package publisher

import (
	"cmp"
	"encoding/json"

	"github.com/spf13/cobra"

	"github.com/skillregistry/skill-registry/internal/cli/command"
	"github.com/skillregistry/skill-registry/internal/cli/document"
	"github.com/skillregistry/skill-registry/policy"
	"github.com/skillregistry/skill-registry/skill"
)

func (a *app) initCommand() *cobra.Command {
	var id, editionName string
	cmd := &cobra.Command{
		Use:   "init [FILE]",
		Short: "Write a valid descriptor to start from",
		Long:  `Write a valid descriptor to FILE, by default skill.json ("-" is standard output). No file is overwritten.`,
		Example: `  registry init --id acme/weather
  registry init signed.json --edition signed`,
		SuggestFor: []string{"new", "create"},
		RunE: func(_ *cobra.Command, args []string) error {
			edition, err := skill.ParseEdition(editionName)
			if err != nil {
				return command.Usagef("--edition: %w", err)
			}
			text, err := skill.Serialize(starterDescriptor(edition, id))
			if err != nil {
				return err
			}
			if _, err := policy.Admit(edition, text); err != nil {
				return command.Usagef("--id: %w", err)
			}
			path := cmp.Or(command.Optional(args, 0), "skill.json")
			if path == document.Stdin {
				return a.WriteJSON(text)
			}
			if err := command.CreateFile(path, text, command.PublicFileMode); err != nil {
				return err
			}
			return a.Result(map[string]string{"file": path, "id": id},
				`Wrote %s. Edit it, then run "registry validate" and "registry publish" on it.`, path)
		},
	}
	cmd.Flags().StringVar(&id, "id", "my-skill", "the skill's `ID`, such as acme/weather")
	cmd.Flags().StringVar(&editionName, "edition", string(skill.Standard), "the protocol's `EDITION`, standard or signed")
	a.JSONFlag(cmd.Flags())
	return cmd
}

func starterDescriptor(edition skill.Edition, id string) skill.Descriptor {
	const origin = "https://acme.example"
	d := skill.Descriptor{
		Protocol: skill.Protocol{Version: edition.Traits().ProtocolVersion},
		ID:       id, Name: "My Skill", Version: "0.1.0", CapabilityType: skill.API,
		Description: "Say what the skill does, in the words that someone looking for it would use.",
		Provider:    skill.Provider{Name: "Acme", URL: new(origin)},
		Endpoint: skill.Endpoint{
			URL: origin + "/invoke", Method: "POST", TimeoutMS: "30000", Retry: &skill.Retry{MaxAttempts: "3", BackoffMS: "200"},
		},
		Inputs: []skill.Parameter{{Name: "text", Type: "string", Description: "Say what this input is for.", Required: true}},
		Output: skill.Output{ContentType: "application/json", Schema: json.RawMessage(`{"type": "object"}`)},
		Auth:   skill.Auth{Type: skill.AuthNone},
		Access: skill.Public,
		Tags:   []string{},
	}
	if edition.Traits().Proofs {
		d.Provider.FayID = "org_acme"
	}
	return d
}
