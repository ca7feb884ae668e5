package call

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/agentops/agentops/guard/document"
	"github.com/agentops/agentops/guard/policy"
	"github.com/agentops/agentops/internal/version"
)

// callTool calls one tool in a session of its own, so that no call depends on what an earlier one left behind.
func callTool(ctx context.Context, request policy.Request, getenv func(string) string, body *capped) Reply {
	// The client would otherwise call the tool again when the server asks it for more input.
	once := &mcp.ClientOptions{MultiRoundTrip: &mcp.MultiRoundTripOptions{Disabled: true}}
	client := mcp.NewClient(&mcp.Implementation{Name: "agentops-guard", Version: version.Number()}, once)
	session, err := client.Connect(ctx, mcpTransport(ctx, request, getenv), nil)
	if err != nil {
		return Reply{Status: "no MCP session: " + unanswered(ctx, err).Status, Refused: true}
	}
	defer session.Close()

	params := &mcp.CallToolParams{Name: request.Tool}
	if request.Body.Exists() {
		params.Arguments = json.RawMessage(document.Canonical(request.Body))
	}
	result, err := session.CallTool(ctx, params)
	if fault, ok := errors.AsType[*jsonrpc.Error](err); ok {
		// These codes mean that the tool was never run.
		if fault.Code == jsonrpc.CodeMethodNotFound || fault.Code == jsonrpc.CodeInvalidParams {
			return Reply{Status: "MCP error: " + fault.Message, Refused: true}
		}
	}
	if err != nil {
		return unanswered(ctx, err)
	}
	_, _ = body.Write(answerOf(result)) // it cannot fail
	switch {
	case result.NeedsInput():
		return Reply{Status: "the tool asks for input, which guard cannot give"}
	case result.IsError:
		return Reply{Status: "tool error", Unknown: true}
	}
	return Reply{Status: "tool ok", OK: true}
}

// answerOf prefers a result's text if that is JSON, since the SDK rounds large numbers in structured content.
func answerOf(result *mcp.CallToolResult) []byte {
	var parts []string
	for _, content := range result.Content {
		if part, ok := content.(*mcp.TextContent); ok {
			parts = append(parts, part.Text)
		}
	}
	answer := []byte(strings.Join(parts, "\n"))
	if result.StructuredContent == nil || json.Valid(answer) {
		return answer
	}
	return document.Canonical(result.StructuredContent)
}

func mcpTransport(ctx context.Context, request policy.Request, getenv func(string) string) mcp.Transport {
	if request.URL == "" {
		return &mcp.CommandTransport{Command: newCommand(ctx, request, getenv), TerminateDuration: time.Second}
	}
	client := &http.Client{
		Transport:     withHeaders(request.Headers),
		CheckRedirect: func(*http.Request, []*http.Request) error { return errors.New("guard follows no redirect") },
	}
	return &mcp.StreamableClientTransport{
		Endpoint: request.URL, HTTPClient: client, MaxRetries: -1, DisableStandaloneSSE: true,
	}
}

// withHeaders adds a policy's headers to each request of a session.
type withHeaders map[string]string

func (h withHeaders) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	for name, value := range h {
		request.Header.Set(name, value)
	}
	return sendOnce(request)
}
