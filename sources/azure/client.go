package azure

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/streaming"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentops/agentops/internal/version"
)

// Client calls one service, and sends its token to that service's host alone. Its errors are of type *Error.
type Client struct {
	service  Service
	pipeline runtime.Pipeline
}

// Client returns a client for a service that has a URL.
func (s *Session) Client(service Service) *Client {
	options := s.ClientOptions(service)
	bearer := runtime.NewBearerTokenPolicy(s, []string{service.scope()}, nil)
	policies := runtime.PipelineOptions{PerRetry: []policy.Policy{bearer}}
	return &Client{service, runtime.NewPipeline("agentops", version.Number(), policies, &options)}
}

// WithHeader adds a header to the requests that are made with the returned context.
func WithHeader(ctx context.Context, name, value string) context.Context {
	return policy.WithHTTPHeader(ctx, http.Header{name: {value}})
}

// Get reads JSON from a path below the service's URL. The path is already escaped, and may have a query.
func (c *Client) Get(ctx context.Context, path string, reply any) error {
	return c.call(ctx, http.MethodGet, c.service.URL+path, nil, reply)
}

// Post is for the reads that services offer only as POST. The body may be nil.
func (c *Client) Post(ctx context.Context, path string, body, reply any) error {
	return c.call(ctx, http.MethodPost, c.service.URL+path, body, reply)
}

func (c *Client) call(ctx context.Context, method, address string, body, reply any) error {
	payload, err := c.send(ctx, method, address, body)
	if err != nil {
		return Explain(c.service, err)
	}
	err = json.Unmarshal(payload, reply, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		return c.Malformed(fmt.Sprintf("the value at %q has the wrong type", wrong.JSONPointer))
	} else if err != nil {
		return c.Malformed("it is not whole JSON")
	}
	return nil
}

func (c *Client) send(ctx context.Context, method, address string, body any) ([]byte, error) {
	request, err := runtime.NewRequest(ctx, method, address)
	if err != nil {
		return nil, err
	}
	if base, err := url.Parse(c.service.URL); err != nil || origin(base) != origin(request.Raw().URL) {
		return nil, fmt.Errorf("it points to %s, where Doctor sends no token", origin(request.Raw().URL))
	}
	request.Raw().Header.Set("Accept", "application/json")
	if body != nil {
		encoded, err := json.Marshal(body, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
		if err == nil {
			err = request.SetBody(streaming.NopCloser(bytes.NewReader(encoded)), "application/json")
		}
		if err != nil {
			return nil, err
		}
	}
	response, err := c.pipeline.Do(request) //nolint:bodyclose // the pipeline has read and closed it
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		return nil, runtime.NewResponseError(response)
	}
	return runtime.Payload(response)
}

// Malformed is the error for a reply that is not what the service documents.
func (c *Client) Malformed(why string) error { return Malformed(c.service, why) }

func origin(u *url.URL) string {
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), ":443")
}
