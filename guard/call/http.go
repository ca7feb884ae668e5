package call

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"

	"github.com/agentops/agentops/guard/document"
	"github.com/agentops/agentops/guard/policy"
)

func overHTTP(ctx context.Context, request policy.Request, body *capped) Reply {
	var connected atomic.Bool
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }}
	ctx = httptrace.WithClientTrace(ctx, trace)
	response, err := send(ctx, request)
	if err != nil {
		reply := unanswered(ctx, err)
		reply.Unclear = connected.Load() // with no connection, nothing was sent
		reply.Refused = !reply.Unclear
		return reply
	}
	defer response.Body.Close()
	if _, err := io.Copy(body, io.LimitReader(response.Body, maxReply+1)); err != nil {
		return unanswered(ctx, err)
	}
	code := response.StatusCode
	return Reply{
		Status:  fmt.Sprintf("HTTP %d", code),
		OK:      code/100 == 2,
		Unclear: code == http.StatusAccepted || code >= http.StatusInternalServerError,
		Refused: turnedAway(code),
		Lost:    lostRace(code),
		Unknown: code == http.StatusNotFound || code == http.StatusGone,
		ETag:    response.Header.Get("ETag"),
	}
}

func lostRace(code int) bool {
	switch code {
	case http.StatusConflict, http.StatusPreconditionFailed, http.StatusLocked, http.StatusPreconditionRequired:
		return true
	}
	return false
}

// turnedAway leaves out 400 and 422: a service may save a change, find that it does not load, and answer with those.
func turnedAway(code int) bool {
	switch code {
	case http.StatusMovedPermanently, http.StatusTemporaryRedirect, http.StatusPermanentRedirect,
		http.StatusUnauthorized, http.StatusForbidden, http.StatusProxyAuthRequired, http.StatusTooManyRequests,
		http.StatusNotFound, http.StatusGone, http.StatusMethodNotAllowed,
		http.StatusLengthRequired, http.StatusRequestEntityTooLarge, http.StatusRequestURITooLong,
		http.StatusUnsupportedMediaType:
		return true
	}
	return false
}

func send(ctx context.Context, request policy.Request) (*http.Response, error) {
	var body []byte
	header := http.Header{"Accept": {"application/json"}, "Cache-Control": {"no-cache"}}
	if request.Body.Exists() {
		body = document.Canonical(request.Body)
		header.Set("Content-Type", "application/json")
	}
	for name, value := range request.Headers {
		header.Set(name, value)
	}
	outgoing, err := http.NewRequestWithContext(ctx, request.Method, request.URL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	outgoing.Header = header
	return sendOnce(outgoing)
}

// sendOnce follows no redirect. A transport sends a request again when a reused connection breaks, so none is reused.
func sendOnce(request *http.Request) (*http.Response, error) {
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true}
	return transport.RoundTrip(request)
}
