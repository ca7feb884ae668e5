package call

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/agentops/agentops/guard/policy"
)

// TestMain also stands in for the programs that calls start.
func TestMain(m *testing.M) {
	switch os.Args[len(os.Args)-1] {
	case "serve-mcp":
		_ = tools().Run(context.Background(), &mcp.StdioTransport{})
	case "conflict":
		fmt.Fprint(os.Stderr, "ERR version conflict")
		os.Exit(3)
	default:
		m.Run()
	}
}

func tools() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "pool"}, nil)
	add := func(name string, answer func(context.Context, string) *mcp.CallToolResult) {
		tool := &mcp.Tool{Name: name, InputSchema: map[string]string{"type": "object"}}
		server.AddTool(tool, func(ctx context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return answer(ctx, string(r.Params.Arguments)), nil
		})
	}
	says := func(s string) []mcp.Content { return []mcp.Content{&mcp.TextContent{Text: s}} }
	add("echo", func(_ context.Context, arguments string) *mcp.CallToolResult {
		return &mcp.CallToolResult{Content: says(arguments)}
	})
	add("structured", func(context.Context, string) *mcp.CallToolResult {
		return &mcp.CallToolResult{Content: says("It is 32."), StructuredContent: map[string]int{"size": 32}}
	})
	add("fails", func(context.Context, string) *mcp.CallToolResult {
		return &mcp.CallToolResult{Content: says("version conflict"), IsError: true}
	})
	add("dies", func(context.Context, string) *mcp.CallToolResult {
		os.Exit(1)
		return nil
	})
	return server
}

// requestOf renders a write as a policy spells it.
func requestOf(t *testing.T, write string) policy.Request {
	sample, err := os.ReadFile("../testdata/policy.yaml")
	if err != nil {
		t.Fatal(err)
	}
	const original = `{http: PUT DATABASE/pool, body: {max_conns: "${/pool_max}"}}`
	edits := strings.NewReplacer(original, "{"+write+"}", "DATABASE", "http://127.0.0.1:1")
	p, err := policy.Parse("p.yaml", []byte(edits.Replace(string(sample))))
	if err != nil {
		t.Fatal(err)
	}
	request, err := p.Write.Render(policy.Values{})
	if err != nil {
		t.Fatal(err)
	}
	request.Timeout = time.Minute
	return request
}

func kindOf(reply Reply) string {
	switch {
	case reply.Unclear:
		return "unclear"
	case reply.Lost:
		return "lost"
	case reply.Refused:
		return "refused"
	case reply.OK:
		return "ok " + string(reply.Body)
	}
	return "failed"
}

func TestReplies(t *testing.T) {
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return tools() }, nil)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Team") != "ops" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	defer server.Close()
	closed := httptest.NewServer(nil)
	closed.Close()
	places := strings.NewReplacer("SELF", "'"+os.Args[0]+"'", "SERVER", server.URL, "CLOSED", closed.URL)
	for write, want := range map[string]string{
		`run: [SELF, conflict]`:                                   "failed",
		`run: [SELF, conflict], refused: {exit_codes: [3]}`:       "lost",
		`run: [SELF, conflict], refused: {reply: "^ERR version"}`: "lost",
		`run: [./no-such-program]`:                                "refused",
		`http: PUT SERVER/`:                                       "refused",
		`http: PUT CLOSED/`:                                       "refused",

		`mcp: {run: [SELF, serve-mcp], tool: echo}, body: {n: 9007199254740993}`: `ok {"n":9007199254740993}`,
		`mcp: {run: [SELF, serve-mcp], tool: structured}`:                        `ok {"size":32}`,
		`mcp: {run: [SELF, serve-mcp], tool: fails}`:                             "failed",
		`mcp: {run: [SELF, serve-mcp], tool: fails}, refused: {reply: conflict}`: "lost",
		`mcp: {run: [SELF, serve-mcp], tool: absent}`:                            "refused",
		`mcp: {run: [SELF, serve-mcp], tool: dies}`:                              "unclear",
		`mcp: {run: [SELF, conflict], tool: echo}`:                               "refused",
		`mcp: {url: "SERVER", tool: echo}, headers: {Team: ops}, body: {n: 1}`:   `ok {"n":1}`,
		`mcp: {url: "SERVER", tool: echo}`:                                       "refused",
	} {
		reply := Send(t.Context(), requestOf(t, places.Replace(write)), os.Getenv)
		if got := kindOf(reply); got != want {
			t.Errorf("%s: %s (%s)", write, got, reply.Status)
		}
	}
}
