package ci

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/agentops/agentops/internal/jsonscan"
	"github.com/agentops/agentops/internal/text"
)

const (
	requestTimeout = 30 * time.Second
	largestReply   = 64 << 20
)

// api is a JSON service of the CI platform. Its address and token come from the job's environment alone.
type api struct {
	base  string
	token string
}

// call sends a body, if it is not nil, and decodes the reply into out, if that is not nil.
func (a api) call(ctx context.Context, method, path string, body, out any) error {
	ctx, stop := context.WithTimeout(ctx, requestTimeout)
	defer stop()
	var sent bytes.Buffer
	if body != nil {
		if err := json.MarshalWrite(&sent, body, jsonscan.Lenient()); err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, a.base+path, &sent)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+a.token)
	request.Header.Set("Accept", "application/json")
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	reply := io.LimitReader(response.Body, largestReply)
	// Azure DevOps answers a bad token with 203 and a sign-in page.
	if response.StatusCode >= 300 || response.StatusCode == http.StatusNonAuthoritativeInfo {
		var refusal struct {
			Message string `json:"message"`
		}
		_ = json.UnmarshalRead(reply, &refusal) // the status says enough
		return fmt.Errorf("%s %s: %s %s", method, request.URL.Path, response.Status, text.Excerpt(refusal.Message, 200))
	}
	if out == nil {
		return nil
	}
	return json.UnmarshalRead(reply, out, jsonscan.Lenient())
}
