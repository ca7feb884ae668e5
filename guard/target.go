package guard

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/agentops/agentops/guard/call"
	"github.com/agentops/agentops/guard/candidate"
	"github.com/agentops/agentops/guard/check"
	"github.com/agentops/agentops/guard/document"
	"github.com/agentops/agentops/guard/policy"
	"github.com/agentops/agentops/guard/receipt"
	"github.com/agentops/agentops/internal/files"
)

// fetch makes a call that returns JSON. The reply comes back too, unless the call could not be made.
func (s *session) fetch(
	ctx context.Context, p *policy.Policy, c *policy.Call, ticket string,
) (document.Value, call.Reply, error) {
	request, err := c.Render(policy.Values{Ticket: ticket, Getenv: s.Getenv})
	if err != nil {
		return document.Value{}, call.Reply{}, err
	}
	reply := call.Fetch(ctx, request, s.Getenv)
	if !reply.OK {
		return document.Value{}, reply, errors.New(s.describe(p, reply))
	}
	// PowerShell starts its output with a byte order mark.
	body, err := io.ReadAll(files.Text(bytes.NewReader(reply.Body)))
	if err != nil {
		return document.Value{}, reply, err
	}
	doc, err := document.Parse(body)
	if err != nil {
		return doc, reply, fmt.Errorf("the reply is not usable JSON: %s", s.secrets.Excerpt(err.Error(), excerptLength))
	}
	return doc, reply, nil
}

const excerptLength = 300

// summarize keeps of a reply what a receipt may hold. The policy is nil unless the reply comes from its target, which
// may echo the fields that the policy hides.
func (s *session) summarize(p *policy.Policy, reply call.Reply) receipt.Reply {
	body, secrets := string(reply.Body), s.secrets
	if p != nil && p.HidesPartOf("") {
		echo, err := document.Parse(reply.Body)
		isState := len(p.Only) == 0 || slices.ContainsFunc(p.Only, func(path document.Pointer) bool {
			return echo.At(path).Exists()
		})
		if err == nil && isState {
			body = p.Stable(echo).String()
		}
		var hidden []document.Value
		for _, field := range p.HiddenFields(s.lastRead) {
			hidden = append(hidden, field.After)
		}
		secrets = secrets.Knowing(hidden...)
	}
	return receipt.Reply{
		Status:  secrets.Excerpt(reply.Status, excerptLength),
		Excerpt: secrets.Excerpt(body+" "+string(reply.Stderr), excerptLength),
		Unclear: reply.Unclear, Refused: reply.Refused, Lost: reply.Lost,
	}
}

func (s *session) describe(p *policy.Policy, reply call.Reply) string {
	return s.summarize(p, reply).String()
}

var errSecretInState = errors.New("holds what looks like a secret")

// readTarget is the only source of what guard believes about a target.
func (s *session) readTarget(ctx context.Context, p *policy.Policy) (check.State, error) {
	whole, reply, err := s.fetch(ctx, p, p.Read, "")
	if err != nil {
		return check.State{}, fmt.Errorf("cannot read %s: %w", p.Target.Resource, err)
	}
	state := check.State{Whole: whole, Stable: p.Stable(whole), ETag: reply.ETag}
	s.lastRead = whole
	// Searching is slow, and from one read to the next little changes.
	for _, change := range document.Diff(s.searched, state.Stable) {
		if place := s.secrets.Find(change.Path, change.After); place != "" {
			return check.State{}, fmt.Errorf("cannot use the state of %s: %s %w; "+
				"list it under ignore, or keep just the paths that matter with only",
				p.Target.Resource, place, errSecretInState)
		}
	}
	s.searched = state.Stable
	return state, nil
}

// intent returns what people say that a change is for. If the ticket is absent or unknown, missing says so.
func (s *session) intent(
	ctx context.Context, p *policy.Policy, ticket string,
) (intent policy.Intent, missing string, err error) {
	switch {
	case p.Intent.Ticket == nil:
		return policy.Intent{Text: p.Intent.Text}, "", nil
	case !candidate.IsTicket(ticket):
		return intent, "the policy takes its intent from a ticket, and none is named", nil
	}
	doc, reply, err := s.fetch(ctx, nil, p.Intent.Ticket, ticket)
	if reply.Unknown || errors.Is(err, policy.ErrUnsafeValue) {
		return intent, fmt.Sprintf("the ticket %s is unknown (%v)", ticket, err), nil
	} else if err != nil {
		return intent, "", fmt.Errorf("cannot fetch the ticket %s: %w", ticket, err)
	}
	intent.Text, _ = doc.At("/text").AsText()
	intent.Target, _ = doc.At("/target").AsText()
	intent.Scope = doc.At("/scope")
	if intent.Text == "" {
		return policy.Intent{}, "the answer for the ticket " + ticket + " is not {text, target, scope}", nil
	}
	if s.secrets.Find("", document.Of(intent)) != "" {
		return policy.Intent{}, "", fmt.Errorf("the ticket %s holds what looks like a secret; take it out", ticket)
	}
	return intent, "", nil
}
