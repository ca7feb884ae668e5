// Package mcpserver gives an agent guard's three tools. None of them approves, and none takes a path.
package mcpserver

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/agentops/agentops/guard"
	"github.com/agentops/agentops/guard/verdict"
	"github.com/agentops/agentops/internal/version"
)

// server counts the calls in progress, since a write must be closed even when its client has gone.
type server struct {
	*mcp.Server
	guard   guard.Guard
	running sync.RWMutex
}

type showArguments struct {
	Target string `json:"target"`
	ID     string `json:"id"`
	Ticket string `json:"ticket"`
}

type proposeArguments struct {
	Candidate jsontext.Value `json:"candidate"`
	guard.ShortProposal
}

type applyArguments struct {
	proposeArguments
	ID   string `json:"id"`
	Plan bool   `json:"plan"`
}

func newServer(g guard.Guard) *server {
	s := &server{guard: g}
	name := &mcp.Implementation{Name: "agentops-guard", Version: version.Number()}
	s.Server = mcp.NewServer(name, &mcp.ServerOptions{Instructions: instructions})
	s.AddTool(showTool(), handler(s, s.show))
	s.AddTool(proposeTool(), handler(s, s.propose))
	s.AddTool(applyTool(), handler(s, s.apply))
	return s
}

// handler decodes the arguments itself. The SDK's decoder would round large numbers and drop a repeated key, and
// guard has to check the candidate as it was sent.
func handler[Arguments any](s *server, tool func(context.Context, Arguments) (*guard.Outcome, error)) mcp.ToolHandler {
	return func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		s.running.RLock()
		defer s.running.RUnlock()
		var arguments Arguments
		var outcome *guard.Outcome
		var err error
		if raw := request.Params.Arguments; len(raw) > 0 {
			err = json.Unmarshal(raw, &arguments, json.RejectUnknownMembers(true), jsontext.AllowDuplicateNames(true))
		}
		if err != nil {
			err = fmt.Errorf("the arguments do not fit the tool's schema: %w", err)
		} else {
			outcome, err = tool(ctx, arguments)
		}
		if err != nil {
			outcome = guard.Failure(err)
		}
		answer, err := reply(outcome)
		if err != nil {
			return nil, err
		}
		return &mcp.CallToolResult{
			Content:           []mcp.Content{&mcp.TextContent{Text: string(answer)}},
			StructuredContent: answer,
			IsError:           outcome.Result == verdict.Error,
		}, nil
	}
}

// reply is an outcome as an agent needs it: the result and the next step first, and of the checks those that failed.
func reply(outcome *guard.Outcome) (jsontext.Value, error) {
	type receiptName struct {
		Seq           int    `json:"seq"`
		Event         string `json:"event"`
		PolicyID      string `json:"policy_id"`
		PolicyVersion int    `json:"policy_version"`
	}
	answer := struct {
		guard.Outcome
		Recovered jsontext.Value `json:"recovered,omitzero"`
		Receipt   *receiptName   `json:"receipt,omitempty"`
	}{Outcome: *outcome}
	answer.Checks = verdict.Failures(outcome.Checks)
	if row := outcome.Receipt; row != nil {
		answer.Receipt = &receiptName{row.Seq, string(row.Event), row.PolicyID, row.PolicyVersion}
	}
	if outcome.Recovered != nil {
		recovered, err := reply(outcome.Recovered)
		if err != nil {
			return nil, err
		}
		answer.Recovered = recovered
	}
	return json.Marshal(answer, jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
}

// drain returns once no call is in progress, and lets none start.
func (s *server) drain() { s.running.Lock() }

func (s *server) show(ctx context.Context, arguments showArguments) (*guard.Outcome, error) {
	if arguments.Target != "" && arguments.ID != "" {
		return nil, errors.New("give a target or an id, not both")
	}
	return s.guard.Show(ctx, cmp.Or(arguments.Target, arguments.ID), arguments.Ticket)
}

func (s *server) propose(ctx context.Context, arguments proposeArguments) (*guard.Outcome, error) {
	input := arguments.input()
	if (input.Short == nil) == (input.Data == nil) {
		return nil, errors.New("give either target, hash, change, reason and evidence, or a full candidate")
	}
	return s.guard.Propose(ctx, input)
}

func (s *server) apply(ctx context.Context, arguments applyArguments) (*guard.Outcome, error) {
	input := arguments.input()
	input.ID = arguments.ID
	isShort, isFull := input.Short != nil, input.Data != nil
	switch {
	case isShort && isFull, (input.ID != "") == (isShort || isFull):
		return nil, errors.New("give one of: an id; target, hash, change, reason and evidence; a full candidate")
	case arguments.Plan:
		return s.guard.Plan(ctx, input)
	}
	return s.guard.Apply(ctx, input)
}

func (a proposeArguments) input() guard.Input {
	input := guard.Input{Data: a.data()}
	if !reflect.ValueOf(a.ShortProposal).IsZero() {
		input.Short = &a.ShortProposal
	}
	return input
}

// data is the candidate's text, or nil if there is none.
func (a proposeArguments) data() []byte {
	switch a.Candidate.Kind() {
	case 0, 'n':
		return nil
	case '"':
		unquoted, _ := jsontext.AppendUnquote(nil, bytes.TrimSpace(a.Candidate)) // it has been decoded once already
		return unquoted
	}
	return a.Candidate
}
