package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillregistry/skill-registry/internal/bridge"
	"github.com/skillregistry/skill-registry/internal/bridge/document"
	"github.com/skillregistry/skill-registry/internal/bridge/schema"
	"github.com/skillregistry/skill-registry/internal/jsondoc"
	"github.com/skillregistry/skill-registry/provider"
)

// toolStatus is the status of a failure that MCP reports, as it has none of its own.
const toolStatus = http.StatusInternalServerError

// operation makes a skill of a tool. A $ref that leads nowhere is only a doubt, as whoever runs a
// server can seldom correct it, and the server checks its own inputs.
func (l *link) operation(tool *sdk.Tool, server *sdk.Implementation) bridge.Operation {
	hints, server := cmp.Or(tool.Annotations, &sdk.ToolAnnotations{}), cmp.Or(server, &sdk.Implementation{})
	op := bridge.Operation{
		Group: l.Name, Name: tool.Name, Key: "tool " + tool.Name,
		ReadOnly: hints.ReadOnlyHint, Destructive: hints.DestructiveHint != nil && *hints.DestructiveHint,
	}
	if fault, ok := tool.Meta[faultKey].(string); ok {
		op.Err = errors.New("its definition is not valid MCP: " + fault)
		return op
	}
	d := &op.Skill.Descriptor
	d.Name, d.Description = cmp.Or(tool.Title, hints.Title), tool.Description
	d.Provider.Name = cmp.Or(server.Title, server.Name, l.Name)

	converter, outputs := schema.ForInputs(false), schema.ForOutputs(false)
	for _, c := range []*schema.Converter{converter, outputs} {
		c.HasSecret = l.log.HasSecret
		c.Warn = func(doubt error) { l.log.Once("warning: the tool %s of %s: %v", tool.Name, l.label(), doubt) }
	}
	root := documentOf(tool, inputSchemaKey, tool.InputSchema)
	object := converter.Object(root)
	inputs := object.Inputs()
	whole := object.Irregular || object.Open && len(object.Fields) == 0 || len(inputs) > schema.MaxInputs
	if whole {
		inputs = []schema.Input{{
			Name: schema.Body, Description: "The tool's arguments.", Schemas: []document.Node{root},
			Required: object.Irregular || len(object.Required) > 0,
		}}
	}
	d.Inputs, op.Doubt = converter.Parameters(inputs)
	if tool.OutputSchema != nil {
		var doubt error
		d.Output.Schema, doubt = outputs.Output(documentOf(tool, outputSchemaKey, tool.OutputSchema))
		op.Doubt = cmp.Or(op.Doubt, doubt)
	}
	op.Skill.Run = func(ctx context.Context, call *provider.Call) (any, error) {
		if whole {
			return l.call(ctx, tool.Name, call.Inputs[schema.Body])
		}
		return l.call(ctx, tool.Name, call.Inputs)
	}
	return op
}

// documentOf reads a schema as the server wrote it, or else as the SDK has decoded it.
func documentOf(tool *sdk.Tool, key string, decoded any) document.Node {
	written, _ := tool.Meta[key].(string)
	tree, problem := jsondoc.Decode([]byte(written))
	if problem != nil {
		tree, _ = jsondoc.Decode(encode(decoded))
	}
	return document.Of(key, tree)
}

// call tries again, in a new session, only if the first try can't have run: the command had ended
// before it, or the server said that it didn't know the session.
func (l *link) call(ctx context.Context, name string, arguments any) (any, error) {
	output, unsent, err := l.try(ctx, name, arguments)
	if unsent {
		output, _, err = l.try(ctx, name, arguments)
	}
	return output, err
}

func (l *link) try(ctx context.Context, name string, arguments any) (_ any, unsent bool, _ error) {
	session, err := l.current(ctx)
	if err != nil {
		return nil, false, bridge.Unreachable(l.label(), err)
	}
	ctx, answer := watchAnswer(ctx)
	result, err := session.CallTool(ctx, &sdk.CallToolParams{Name: name, Arguments: arguments})
	switch {
	case err == nil && result.IsError:
		return nil, false, &bridge.RefusalError{Message: "the tool failed", Status: toolStatus, Body: outputOf(result)}
	case err == nil:
		return outputOf(result), false, nil
	}
	if l.Command == nil && ctx.Err() == nil {
		signal(l.stale) // which finds out whether the session still works
	}
	seen := answer.Load()
	refusal, refused := errors.AsType[*jsonrpc.Error](err)
	switch {
	case seen != nil && seen.err != nil:
		return nil, false, bridge.Unreachable(l.label(), seen.err)
	case seen != nil:
		if unsent = seen.status == http.StatusNotFound && session.ID() != ""; unsent {
			l.forget(session)
		}
		message := "the server answered " + bridge.Status(seen.status)
		return nil, unsent, &bridge.RefusalError{Message: message, Status: seen.status, Body: seen.body}
	case errors.Is(err, errEnded):
		l.forget(session)
		return nil, errors.Is(err, bridge.ErrNotSent), bridge.Unreachable(l.label(), err)
	case refused && !errors.Is(err, sdk.ErrConnectionClosed):
		return nil, false, &bridge.RefusalError{Message: "the server refused the call", Status: toolStatus, Body: refusal}
	default:
		return nil, false, bridge.Unreachable(l.label(), err)
	}
}

func outputOf(result *sdk.CallToolResult) any {
	if structured, _ := json.Marshal(result.StructuredContent); string(structured) != "null" {
		return bridge.Output("application/json", structured)
	}
	if len(result.Content) == 1 {
		if text, ok := result.Content[0].(*sdk.TextContent); ok {
			return text.Text
		}
	}
	return append([]sdk.Content{}, result.Content...)
}
