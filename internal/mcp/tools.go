package mcp

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillregistry/skill-registry/internal/catalog"
	"github.com/skillregistry/skill-registry/internal/gate"
	"github.com/skillregistry/skill-registry/internal/service/discover"
	"github.com/skillregistry/skill-registry/internal/service/request"
	"github.com/skillregistry/skill-registry/skill"
	"github.com/skillregistry/skill-registry/wire"
)

//go:embed tools.json
var toolsJSON []byte

func addTools(server *sdk.Server) {
	var tools struct{ Search, Get *sdk.Tool }
	if err := json.Unmarshal(toolsJSON, &tools); err != nil {
		panic(err) // the file is embedded, so any test shows this
	}
	sdk.AddTool(server, tools.Search, tool(searchSkills))
	sdk.AddTool(server, tools.Get, tool(getSkill))
}

const (
	defaultLimit = 10
	// descriptionLength keeps a page of results small in an agent's context. get_skill has the rest.
	descriptionLength = 300
)

type searchInput struct {
	Query string   `json:"query"`
	Type  string   `json:"type"`
	Tags  []string `json:"tags"`
	Limit int      `json:"limit"`
}

type found struct {
	ID             string               `json:"id"`
	Name           string               `json:"name"`
	Description    string               `json:"description"`
	CapabilityType skill.CapabilityType `json:"capability_type"`
	Version        string               `json:"version"`
	Access         skill.Access         `json:"access"`
	Deprecated     bool                 `json:"deprecated,omitzero"`
	VerifiedDomain string               `json:"verified_domain,omitzero"`
	Trust          *wire.Trust          `json:"trust,omitzero"`
}

func searchSkills(_ context.Context, x *gate.Exchange, in searchInput) (any, error) {
	ask := discover.Query{Text: in.Query, Filter: catalog.Filter{Tags: in.Tags}, Page: request.Page{Limit: cmp.Or(in.Limit, defaultLimit)}}
	if in.Type != "" {
		ask.Types = []string{in.Type}
	}
	listing, err := discover.Search(x.Session, ask)
	if err != nil {
		return nil, err
	}
	skills := []found{}
	for hit := range listing.Hits {
		e, details := hit.IndexEntry(""), listing.Details(hit)
		if runes := []rune(e.Description); len(runes) > descriptionLength {
			e.Description = strings.TrimSpace(string(runes[:descriptionLength])) + "…"
		}
		skills = append(skills, found{
			e.ID, e.Name, e.Description, e.CapabilityType, e.Version, e.Access,
			hit.Status() == wire.Deprecated, details.VerifiedDomain, details.Trust,
		})
	}
	return map[string]any{"skills": skills, "total": listing.Total}, nil
}

type getInput struct {
	ID      string `json:"id"`
	Version string `json:"version"`
}

func getSkill(ctx context.Context, x *gate.Exchange, in getInput) (any, error) {
	d, err := discover.Get(ctx, x.Session, in.ID, in.Version, "")
	if err != nil {
		return nil, err
	}
	return struct {
		Descriptor json.RawMessage `json:"descriptor"`
		Status     wire.Status     `json:"status"`
		Reason     string          `json:"reason,omitzero"`
		Digest     string          `json:"digest"`
		Trust      *wire.Trust     `json:"trust,omitzero"`
	}{d.Body, d.Status, d.Reason, d.Digest, d.Trust}, nil
}
