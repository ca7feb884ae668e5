// Package call makes the calls that a policy describes: a command, an HTTP request or an MCP tool, once, within limits.
package call

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/agentops/agentops/guard/policy"
)

const maxReply = 4 << 20

var errTooLarge = fmt.Errorf("the reply is larger than the limit of %d MiB", maxReply>>20)

// Reply is what came of a call.
type Reply struct {
	Status  string // such as "exit 0", "HTTP 412" or "no answer within 30s"
	OK      bool
	Unclear bool // it may yet take effect
	Refused bool // it never started, or was turned away before it could do anything
	Lost    bool // it says that it wrote nothing, since someone else came first
	Unknown bool // the other side works, and knows no such thing
	Body    []byte
	Stderr  []byte
	ETag    string
}

// Send makes a call for its effect. What it says beyond the limit is dropped, so that talk cannot cut a write short.
func Send(ctx context.Context, request policy.Request, getenv func(string) string) Reply {
	return do(ctx, request, getenv, &capped{})
}

// Fetch makes a call for its answer, and gives up once that is too large.
func Fetch(ctx context.Context, request policy.Request, getenv func(string) string) Reply {
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	reply := do(ctx, request, getenv, &capped{full: func() { giveUp(errTooLarge) }})
	if errors.Is(context.Cause(ctx), errTooLarge) {
		return Reply{Status: errTooLarge.Error()}
	}
	return reply
}

func do(ctx context.Context, request policy.Request, getenv func(string) string, body *capped) (reply Reply) {
	ctx, cancel := context.WithTimeoutCause(ctx, request.Timeout, fmt.Errorf("no answer within %s", request.Timeout))
	defer cancel()
	switch {
	case request.Tool != "":
		reply = callTool(ctx, request, getenv, body)
	case request.URL != "":
		reply = overHTTP(ctx, request, body)
	default:
		reply = runCommand(ctx, request, getenv, body)
	}
	reply.Body = body.data
	if !reply.Unclear && request.Refused.Matches(reply.Body, reply.Stderr) {
		reply.OK, reply.Lost = false, true
	}
	return reply
}

// unanswered is the reply to a call that was cut off.
func unanswered(ctx context.Context, err error) Reply {
	return Reply{Status: cmp.Or(context.Cause(ctx), err).Error(), Unclear: true}
}

// capped keeps the start of what is written to it.
type capped struct {
	data []byte
	full func()
}

func (c *capped) Write(p []byte) (int, error) {
	room := maxReply - len(c.data)
	if len(p) > room && c.full != nil {
		c.full()
	}
	c.data = append(c.data, p[:min(len(p), room)]...)
	return len(p), nil
}
