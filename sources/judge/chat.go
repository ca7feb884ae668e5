package judge

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"

	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/sources/azure"
)

// atOnce covers twenty prompts in one round trip. A deployment with less quota slows the calls down with Retry-After.
const atOnce = 64

// chat calls one deployment, and learns on the way what that deployment cannot do.
type chat struct {
	deployment       string
	project, account *azure.Client

	viaAccount, noSchema atomic.Bool
}

func newChat(session *azure.Session, endpoint azure.Endpoint, deployment string) *chat {
	service := session.Cloud.Foundry
	service.Name, service.AtOnce = "the judge model", atOnce
	return &chat{
		deployment: deployment,
		project:    session.Client(service.At(endpoint.String())),
		account:    session.Client(service.At("https://" + endpoint.Host)),
	}
}

// completionRequest has no temperature and no max_tokens, which reasoning models refuse.
type completionRequest struct {
	Model     string    `json:"model"`
	Messages  []message `json:"messages"`
	MaxTokens int       `json:"max_completion_tokens"`
	Format    format    `json:"response_format"`
}

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
	Refusal string `json:"refusal,omitempty"`
}

type format struct {
	Type   string       `json:"type"`
	Schema *namedSchema `json:"json_schema,omitempty"`
}

type namedSchema struct {
	Name   string `json:"name"`
	Strict bool   `json:"strict"`
	Schema schema `json:"schema"`
}

type completion struct {
	Choices []struct {
		Finish  string  `json:"finish_reason"`
		Message message `json:"message"`
	} `json:"choices"`
	Usage struct {
		Input  int `json:"prompt_tokens"`
		Output int `json:"completion_tokens"`
	} `json:"usage"`
}

func (c *chat) ask(ctx context.Context, q question, material string) (answer, error) {
	reply, err := c.complete(ctx, q, material)
	if err != nil {
		return answer{}, err
	}
	if len(reply.Choices) == 0 {
		return answer{}, errors.New("the judge's reply is empty")
	}
	switch choice := reply.Choices[0]; {
	case choice.Message.Refusal != "":
		return answer{}, fmt.Errorf("the judge refused: %s", text.Excerpt(choice.Message.Refusal, 200))
	case choice.Finish == "length", choice.Finish == "content_filter":
		return answer{}, fmt.Errorf("the judge's reply was cut off (%s)", choice.Finish)
	}
	v, err := parseVerdict(reply.Choices[0].Message.Content, q.list)
	return answer{
		Verdict: v, Deployment: c.deployment, InputTokens: reply.Usage.Input, OutputTokens: reply.Usage.Output,
	}, err
}

func (c *chat) complete(ctx context.Context, q question, material string) (reply completion, err error) {
	viaAccount, noSchema := c.viaAccount.Load(), c.noSchema.Load()
	for {
		request := completionRequest{
			Model:     c.deployment,
			Messages:  []message{{Role: "system", Content: q.prompt()}, {Role: "user", Content: material}},
			MaxTokens: 4096, // room for hidden reasoning, and the most that older models take
			Format: format{
				Type: "json_schema", Schema: &namedSchema{Name: "verdict", Strict: true, Schema: q.schema()},
			},
		}
		if noSchema {
			request.Format = format{Type: "json_object"}
		}
		client := c.project
		if viaAccount {
			client = c.account
		}
		err = client.Post(ctx, "/openai/v1/chat/completions", request, &reply)
		switch status := azure.As(err).Status; {
		case status == http.StatusNotFound && !viaAccount:
			viaAccount = true
		case status == http.StatusBadRequest && !noSchema &&
			text.ContainsAny(err.Error(), "response_format", "json_schema"):
			noSchema = true
		case err != nil:
			return reply, err
		default:
			c.viaAccount.Store(viaAccount)
			c.noSchema.Store(noSchema)
			return reply, nil
		}
	}
}
