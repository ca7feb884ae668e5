package guard

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/google/uuid"

	"github.com/agentops/agentops/guard/call"
	"github.com/agentops/agentops/guard/document"
	"github.com/agentops/agentops/guard/policy"
	"github.com/agentops/agentops/guard/receipt"
	"github.com/agentops/agentops/internal/redact"
)

// request is a call that writes, ready to be sent.
type request struct {
	policy.Request
	account string // the call as people may see it
}

// request renders a call for the state that it is to bring about. Hidden fields go out as they were last read.
func (c *change) request(template *policy.Call, purpose string, desired document.Value) (request, error) {
	values := c.values(purpose, desired, c.last.Whole)
	values.Getenv = c.Getenv
	rendered, err := template.Render(values)
	if err != nil {
		return request{}, fmt.Errorf("cannot make the %s: %w", strings.ReplaceAll(purpose, "_", " "), err)
	}
	shown, err := c.shown(template, purpose, desired)
	if err != nil {
		return request{}, err
	}
	// The account has what the call carries: the arguments that placeholders filled, and the body.
	var carried []string
	for i, argument := range shown.Argv {
		if argument != template.Argv()[i] {
			carried = append(carried, argument)
		}
	}
	if shown.Body.Exists() {
		carried = append(carried, shown.Body.String())
	}
	account := strings.TrimSpace(c.subject.Tool + " " + c.secrets.Excerpt(strings.Join(carried, " "), 80))
	return request{rendered, account}, nil
}

// shown renders a call with its hidden fields masked, and its variables left as placeholders.
func (c *change) shown(template *policy.Call, purpose string, desired document.Value) (policy.Request, error) {
	whole := c.last.Whole
	if whole.Exists() {
		whole = whole.Masked(document.Paths(c.Policy.HiddenFields(whole)), document.Of(redact.Mask))
	}
	rendered, err := template.Render(c.values(purpose, desired, whole))
	if err != nil {
		return rendered, fmt.Errorf("cannot make the %s: %w", purpose, err)
	}
	return rendered, nil
}

func (c *change) values(purpose string, desired, whole document.Value) policy.Values {
	if whole.Exists() {
		desired = c.Policy.Complete(desired, whole)
	}
	return policy.Values{
		Desired: desired, ETag: c.last.ETag, Ticket: c.ticket,
		RequestID: requestID(c.subject.CandidateHash, c.requestName(purpose)),
	}
}

// requestName tells each undo from the one before, whose answer a service would only repeat.
func (c *change) requestName(purpose string) string {
	if purpose != "undo" {
		return purpose
	}
	if earlier := c.Candidate(c.subject.CandidateID).Undos; earlier > 0 {
		return fmt.Sprint("undo ", earlier+1)
	}
	return purpose
}

// requestID is the same whenever a candidate makes the same call. It is a UUID, which many services demand.
func requestID(candidateHash, purpose string) string {
	return uuid.NewHash(sha256.New(), uuid.Nil, []byte(candidateHash+" "+purpose), 8).String()
}

// reply is the answer to a request.
type reply struct {
	receipt.Reply
	accepted bool
	etag     string
}

// brief has what the target said only if that was a complaint.
func (r reply) brief() string {
	if r.accepted {
		return r.Status
	}
	return r.String()
}

func (c *change) send(ctx context.Context, request request) reply {
	answer := call.Send(ctx, request.Request, c.Getenv)
	return reply{c.summarize(c.Policy, answer), answer.OK, answer.ETag}
}

// masked hides a secret that was typed into the policy itself.
func (s *session) masked(request policy.Request) policy.Request {
	mask := func(name, value string) string {
		if s.secrets.In(value) || s.secrets.In(name+"="+value) {
			return redact.Mask
		}
		return value
	}
	request.URL = mask("", request.URL)
	for name, value := range request.Headers {
		request.Headers[name] = mask(name, value)
	}
	for i := len(request.Argv) - 1; i > 0; i-- {
		request.Argv[i] = mask(request.Argv[i-1], request.Argv[i])
	}
	if s.secrets.Find("", request.Body) != "" {
		request.Body = document.Of(redact.Mask)
	}
	return request
}
