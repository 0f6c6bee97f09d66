package mcp

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"strconv"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillregistry/skill-registry/internal/bridge"
)

// The keys of a mended tool's _meta. Its schemas are there as text, as the SDK rounds their numbers.
const (
	inputSchemaKey  = "inputSchema"
	outputSchemaKey = "outputSchema"
	faultKey        = "skill-registry/fault"
)

type object = map[string]json.RawMessage

// mend prepares a list of tools for the SDK, which would refuse all of it for one field of the
// wrong type. Any other message stays as it is.
func mend(message []byte) []byte {
	var envelope, result object
	var tools []json.RawMessage
	if !bytes.Contains(message, []byte(`"tools"`)) || json.Unmarshal(message, &envelope) != nil ||
		json.Unmarshal(envelope["result"], &result) != nil || json.Unmarshal(result["tools"], &tools) != nil {
		return message
	}
	for i, tool := range tools {
		tools[i] = mendTool(tool)
	}
	result["tools"] = encode(tools)
	envelope["result"] = encode(result)
	return encode(envelope)
}

func mendTool(text json.RawMessage) json.RawMessage {
	tool := object{}
	if json.Unmarshal(text, &tool) != nil || tool == nil {
		tool = object{}
	}
	var hints object
	_ = json.Unmarshal(tool["annotations"], &hints) // what is no object has no hints
	for name, value := range hints {
		if strings.HasSuffix(name, "Hint") {
			is, _ := strconv.ParseBool(strings.Trim(string(value), `"`))
			hints[name] = encode(is)
		}
	}
	tool["annotations"] = encode(hints)
	tool["_meta"] = encode(map[string]string{inputSchemaKey: string(tool[inputSchemaKey]), outputSchemaKey: string(tool[outputSchemaKey])})
	text = encode(tool)
	var decoded sdk.Tool
	if err := json.Unmarshal(text, &decoded); err != nil {
		_ = json.Unmarshal(tool["name"], &decoded.Name) // it may be the fault
		return encode(sdk.Tool{Name: decoded.Name, InputSchema: object{}, Meta: sdk.Meta{faultKey: err.Error()}})
	}
	return text
}

func encode(value any) json.RawMessage {
	text, _ := json.Marshal(value) // a decoded value always encodes
	return text
}

// A mender is the body of an HTTP answer, with its messages mended.
type mender struct {
	io.Closer
	pieces  *bufio.Scanner
	events  bool
	pending []byte
}

// mending reads a stream of events a line at a time, and JSON whole.
func mending(contentType string, body io.ReadCloser) io.ReadCloser {
	m := &mender{Closer: body, pieces: bufio.NewScanner(body), events: bridge.MediaType(contentType) == "text/event-stream"}
	m.pieces.Buffer(nil, sdk.DefaultMaxLineLength)
	m.pieces.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if end := bytes.IndexByte(data, '\n') + 1; m.events && end > 0 {
			return end, data[:end], nil
		}
		if atEOF && len(data) > 0 {
			return len(data), data, nil
		}
		return 0, nil, nil
	})
	return m
}

func (m *mender) Read(p []byte) (int, error) {
	if len(m.pending) == 0 {
		if !m.pieces.Scan() {
			return 0, cmp.Or(m.pieces.Err(), io.EOF)
		}
		piece := m.pieces.Bytes()
		message := bytes.TrimSpace(piece)
		if m.events {
			message = bytes.TrimPrefix(message, []byte("data:"))
		}
		m.pending = bytes.Replace(piece, message, mend(message), 1)
	}
	n := copy(p, m.pending)
	m.pending = m.pending[n:]
	return n, nil
}
