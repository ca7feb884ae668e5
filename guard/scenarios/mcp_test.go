package scenarios

import (
	"bufio"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type client struct {
	*world
	*mcp.ClientSession
}

func (w *world) connect(transport mcp.Transport) client {
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(w.Context(), transport, nil)
	w.must(err)
	w.Cleanup(func() { session.Close() })
	return client{w, session}
}

// overStdio starts a server. Closing its input is how a client goes away; wait then gives the server's answer.
func (w *world) overStdio() (c client, hangUp func(), wait func() answer) {
	command := w.command(released, "guard", "mcp", "--agent", "ops")
	command.Stdout = nil
	in, err := command.StdinPipe()
	w.must(err)
	out, err := command.StdoutPipe()
	w.must(err)
	_, wait = w.launch(command)
	return w.connect(&mcp.IOTransport{Reader: out, Writer: in}), func() { in.Close(); out.Close() }, wait
}

func (c client) call(tool string, arguments object) answer {
	c.Helper()
	result, err := c.CallTool(c.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	c.must(err)
	a := answer{w: c.world, stdout: result.Content[0].(*mcp.TextContent).Text}
	c.must(json.Unmarshal(encode(result.StructuredContent), &a))
	a.exit, a.output = a.ExitCode, a.stdout
	return a
}

type bearer string

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(r)
}

func TestMCP(t *testing.T) {
	t.Parallel()
	scenarios(t, waf, map[string]func(*world){
		"lists, shows, proposes and applies": func(w *world) {
			c, _, _ := w.overStdio()
			var tools []string
			for tool, err := range c.Tools(w.Context(), nil) {
				w.must(err)
				tools = append(tools, tool.Name)
			}
			slices.Sort(tools)
			if !slices.Equal(tools, []string{"guard_apply", "guard_propose", "guard_show"}) {
				w.Errorf("the tools are %v", tools)
			}
			// What guard_show fills in is all that an agent cannot know by itself.
			var shown struct {
				Candidate object `json:"candidate"`
			}
			w.must(
				json.Unmarshal(
					[]byte(
						c.call("guard_show", object{"target": "wafpol-app-prod", "ticket": "CHG-1"}).exits(0).stdout,
					),
					&shown,
				),
			)
			candidate := maps.Clone(shown.Candidate)
			for field := range strings.FieldsSeq("id conversation_id proposed_write idempotency_key " +
				"proposed_diff rollback_patch approved_sources evidence") {
				candidate[field] = w.template[field]
			}
			proposed := c.call("guard_propose", object{"candidate": candidate}).exits(3)
			// The reply has only the check that failed, which is the command's last.
			if cli := w.guard("apply", "c1").exits(3); !slices.Equal(proposed.Checks, cli.Checks[len(cli.Checks)-1:]) {
				w.Errorf("MCP gave %s and the command %s", proposed.output, cli.output)
			}
			w.guard("approve", "c1", "--key", w.lead).exits(0)
			c.call("guard_apply", object{"id": "c1", "plan": true}).exits(0).is("planned")
			c.call("guard_apply", object{"candidate": string(encode(candidate))}).exits(0).is("verified")
			w.ends(w.snapshot(), 1)
		},
	})
	scenarios(t, pool, map[string]func(*world){
		"takes no path and speaks for one agent": func(w *world) {
			c, _, _ := w.overStdio()
			theirs := object{"agent": "other"}
			w.approved(theirs)
			c.call("guard_apply", object{"id": w.candidate(theirs)}).exits(1)
			c.call("guard_apply", object{"candidate": w.candidate(theirs)}).exits(2)
			c.call("guard_apply", object{"id": "c1", "force": true}).exits(1)
			c.call("guard_apply", object{"id": "c1"}).exits(2, "output_schema_valid")
			c.call("guard_apply", object{"candidate": w.content(theirs)}).exits(2, "output_schema_valid")
			c.call("guard_show", nil).exits(0).says(`"state":"publish"`)
			w.ends(sized(32), 0)
		},
		"a short proposal, and replies that lead with the result": func(w *world) {
			c, _, _ := w.overStdio()
			short := object{
				"target": "db-pool-prod", "hash": hash([]byte(w.snapshot())), "reason": "Requests wait",
				"change": []object{{"path": "/pool_max", "value": 48}}, "evidence": w.template["evidence"],
			}
			proposed := c.call("guard_propose", short).exits(3)
			if !strings.HasPrefix(proposed.stdout, `{"result":"draft","exit_code":3,"next":"`) ||
				strings.Contains(proposed.stdout, `"ok":true`) {
				w.Errorf("the reply is %s", proposed.stdout)
			}
			w.guard("approve", proposed.CandidateID, "--key", w.lead).exits(0)
			c.call("guard_apply", short).exits(0).is("verified")
			c.call("guard_propose", object{"target": "db-pool-prod"}).exits(1).says("needs target, hash")
			short["id"] = proposed.CandidateID
			c.call("guard_apply", short).exits(1)
			w.ends(sized(48), 1)
		},
		"a disconnect in the middle of a write": func(w *world) {
			w.approved(w.size(60))
			c, hangUp, wait := w.overStdio()
			w.writesWith(firstWrite(func(land func()) int { land(); hangUp(); return http.StatusOK }))
			params := &mcp.CallToolParams{Name: "guard_apply", Arguments: object{"id": "c1"}}
			if _, err := c.CallTool(w.Context(), params); err == nil {
				w.Error("the call outlived its connection")
			}
			wait()
			if !strings.HasSuffix(w.events(), "compensation_started closed") {
				w.Errorf("the events are %s", w.events())
			}
			w.ends(sized(32), 2)
		},
		"over HTTP, with a bearer token": func(w *world) {
			const token = "0123456789abcdef"
			args := []string{"guard", "mcp", "--agent", "ops", "--listen", "127.0.0.1:0"}
			w.plain(args...).exits(1).says("AGENTOPS_GUARD_TOKEN")
			w.env = append(w.env, "AGENTOPS_GUARD_TOKEN="+token)
			command := w.command(released, args...)
			command.Stderr = nil
			stderr, err := command.StderrPipe()
			w.must(err)
			process, wait := w.launch(command)
			defer wait()
			defer process.Kill() //nolint:errcheck // the test is over
			line, err := bufio.NewReader(stderr).ReadString('\n')
			w.must(err)
			endpoint := strings.Fields(line)[2]

			for _, wrong := range []bearer{"", token + "0"} {
				response, err := (&http.Client{Transport: wrong}).Post(endpoint, "application/json", nil)
				w.must(err)
				response.Body.Close()
				if response.StatusCode != http.StatusUnauthorized {
					w.Errorf("the token %q gets %s", wrong, response.Status)
				}
			}
			w.standing()
			c := w.connect(
				&mcp.StreamableClientTransport{Endpoint: endpoint, HTTPClient: &http.Client{Transport: bearer(token)}},
			)
			c.call("guard_apply", object{"candidate": w.content()}).exits(0).is("verified")
			w.ends(sized(48), 1)
		},
	})
}
