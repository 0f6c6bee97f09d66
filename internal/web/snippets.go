package web

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/skillregistry/skill-registry/skill"
)

// A snippet is code to copy.
type snippet struct{ Label, Code string }

// A usage writes the snippets for one version. People run what they copy, so the only publisher's
// text in them is the id and the version, whose grammars are safe, and input names that are plain words.
type usage struct {
	*skill.Descriptor
	edition    skill.Edition
	baseURL    string
	needsToken bool
}

func (u usage) snippets() []snippet {
	return []snippet{{"CLI", u.cli()}, {"curl", u.curl()}, {"Go", u.golang()}, {"TypeScript", u.typescript()}}
}

// path is that of the descriptor in the API.
func (u usage) path() string { return "/skills/" + u.ID + "?version=" + url.QueryEscape(u.Version) }

// examples returns a stand-in JSON value for each input that a call must have, unless a name isn't plain.
func (u usage) examples() (inputs [][2]string, plain bool) {
	standIns := map[string]string{"string": `"..."`, "number": "1", "integer": "1", "boolean": "true", "array": "[]", "object": "{}"}
	for _, input := range u.Inputs {
		if !input.Required || input.Default != nil {
			continue
		}
		if !consistsOf(input.Name, "_-.") {
			return nil, false
		}
		value, known := standIns[input.Type]
		if !known {
			value = "null"
		}
		inputs = append(inputs, [2]string{input.Name, value})
	}
	return inputs, true
}

// exampleObject returns the examples as JSON.
func (u usage) exampleObject() string {
	inputs, _ := u.examples()
	members := make([]string, len(inputs))
	for i, input := range inputs {
		members[i] = strconv.Quote(input[0]) + ": " + input[1]
	}
	return "{" + strings.Join(members, ", ") + "}"
}

// auth returns how the CLI and the Go and TypeScript clients take the provider's credentials, if it asks for any.
func (u usage) auth() (flag, field, property string) {
	switch u.Auth.Type {
	case skill.AuthAPIKey:
		return `--api-key "$API_KEY"`, `APIKey: os.Getenv("API_KEY")`, "apiKey: process.env.API_KEY"
	case skill.AuthOAuth2:
		return `--access-token "$ACCESS_TOKEN"`, `Token: os.Getenv("ACCESS_TOKEN")`, "token: process.env.ACCESS_TOKEN"
	case skill.AuthCustom:
		return "--header 'NAME: VALUE'", `Headers: map[string]string{"NAME": "VALUE"}`, `headers: { NAME: "VALUE" }`
	default:
		return "", "", ""
	}
}

func (u usage) cli() string {
	words := []string{"registry invoke " + u.ID + " " + u.Version}
	inputs, plain := u.examples()
	if !plain {
		words = append(words, "--inputs inputs.json")
	}
	for _, input := range inputs {
		words = append(words, "--input "+shellWord(input[0]+"="+strings.Trim(input[1], `"`)))
	}
	if flag, _, _ := u.auth(); flag != "" {
		words = append(words, flag)
	}
	login := ""
	if u.needsToken {
		login = "registry login\n"
	}
	return fmt.Sprintf("export REGISTRY_URL=%s\n%s%s", shellWord(u.baseURL), login, strings.Join(words, " \\\n  "))
}

func (u usage) curl() string {
	header := ""
	if u.needsToken {
		header = `-H "Authorization: Bearer $REGISTRY_TOKEN" \` + "\n  "
	}
	return "curl " + header + shellWord(u.baseURL+u.path())
}

func (u usage) golang() string {
	options, credentials := "", ""
	if u.needsToken {
		options = `, client.WithToken(os.Getenv("REGISTRY_TOKEN"))`
	}
	if _, field, _ := u.auth(); field != "" {
		credentials = "\tCredentials: client.Credentials{" + field + "},\n"
	}
	return fmt.Sprintf(`registry, err := client.New(%q%s)
if err != nil {
	return err
}
release, err := registry.Get(ctx, %q, client.GetOptions{Version: %q})
if err != nil {
	return err
}
var invoker client.Invoker
response, err := invoker.Invoke(ctx, release.Descriptor, client.Call{
	Inputs: []byte(%#q),
%s})`, u.baseURL, options, u.ID, u.Version, u.exampleObject(), credentials)
}

func (u usage) typescript() string {
	options, edition, credentials := "", "", ""
	if u.needsToken {
		options = ", { token: process.env.REGISTRY_TOKEN }"
	}
	if u.edition != skill.Standard {
		edition = fmt.Sprintf(", { edition: %q }", u.edition)
	}
	if _, _, property := u.auth(); property != "" {
		credentials = "  credentials: { " + property + " },\n"
	}
	baseURL, _ := json.Marshal(u.baseURL) // a string always encodes
	return fmt.Sprintf(`import { createClient, invoke, parse } from "skill-registry";

const registry = createClient(%s%s);
const { data, error } = await registry.GET("/skills/{id}", {
  params: { path: { id: %q }, query: { version: %q } },
});
if (error) throw new Error(error.error.message);
const skill = parse(data%s);
const { output } = await invoke(skill, {
  inputs: %s,
%s});`, baseURL, options, u.ID, u.Version, edition, u.exampleObject(), credentials)
}

// shellWord quotes text for a POSIX shell, if it needs that.
func shellWord(text string) string {
	if consistsOf(text, "_-.:/=@") {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// consistsOf reports whether text is one or more ASCII letters, digits and the given marks.
func consistsOf(text, marks string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune(marks, r)
	})
}
