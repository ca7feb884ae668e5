package azure

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"
)

const (
	// firstRetry is half of the SDK's, so that a dead service costs a check 5 seconds and not 10. Retry-After beats it.
	firstRetry = 400 * time.Millisecond
	maxReply   = 64 << 20
)

// ClientOptions makes an SDK client use the session's connections and the service's limits.
func (s *Session) ClientOptions(service Service) azcore.ClientOptions {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.limits[service.Name] == nil {
		s.limits[service.Name] = newLimit(service)
	}
	retry := policy.RetryOptions{RetryDelay: cmp.Or(service.FirstRetry, firstRetry)}
	if service.Throttles != 0 {
		retry.StatusCodes = []int{service.Throttles, 408, 429, 500, 502, 503, 504} // the rest are the SDK's own
	}
	return azcore.ClientOptions{
		Transport:        boundedReplies{s.http},
		Retry:            retry,
		PerRetryPolicies: []policy.Policy{s.limits[service.Name]},
	}
}

func newHTTPClient(transport http.RoundTripper) *http.Client {
	if transport == nil {
		network := http.DefaultTransport.(*http.Transport).Clone() // it honours HTTPS_PROXY and NO_PROXY
		network.MaxIdleConnsPerHost = 64
		transport = network
	}
	// Go would carry the token along a redirect, even to plain HTTP.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &http.Client{Transport: transport, CheckRedirect: stay}
}

type boundedReplies struct{ client func() *http.Client }

func (b boundedReplies) Do(request *http.Request) (*http.Response, error) {
	response, err := b.client().Do(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxReply)
	}
	return response, err
}

// limit is a pipeline policy that holds each try back until the service has room for it.
type limit struct {
	atOnce *semaphore.Weighted
	pace   *rate.Limiter
}

func newLimit(service Service) *limit {
	pace := rate.Inf
	if service.Burst > 0 {
		pace = rate.Limit(service.PerSecond)
	}
	return &limit{semaphore.NewWeighted(int64(service.AtOnce)), rate.NewLimiter(pace, service.Burst)}
}

// laterPage marks a request that waited for the page before it. Pacing those too would only make an endless listing
// take half a minute to refuse.
type laterPage struct{}

func (l *limit) Do(request *policy.Request) (*http.Response, error) {
	ctx := request.Raw().Context()
	if err := l.atOnce.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer l.atOnce.Release(1)
	if later, _ := ctx.Value(laterPage{}).(bool); !later && l.pace.Wait(ctx) != nil {
		return nil, final{errTimeout}
	}
	response, err := request.Next()
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, final{fmt.Errorf("the reply is larger than the limit of %d MiB", maxReply>>20)}
	}
	return response, err
}

// final is an error that the SDK does not retry.
type final struct{ error }

func (final) NonRetriable() {}
