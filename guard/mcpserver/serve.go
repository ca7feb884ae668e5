package mcpserver

import (
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/agentops/agentops/guard"
)

// ServeStdio serves one client, and returns when that has gone and every run is closed.
func ServeStdio(ctx context.Context, g guard.Guard) error {
	s := newServer(g)
	defer s.drain()
	if err := s.Run(ctx, &mcp.StdioTransport{}); ctx.Err() == nil && !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

// ServeHTTP serves clients that have the bearer token until ctx ends, and returns when every run is closed.
func ServeHTTP(ctx context.Context, g guard.Guard, address string, listening func(net.Addr)) error {
	const shortest = 16
	token := strings.TrimSpace(g.Getenv(guard.TokenVariable))
	if len(token) < shortest {
		return fmt.Errorf("--listen needs a bearer token: set %s to at least %d random characters",
			guard.TokenVariable, shortest)
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	listening(listener.Addr())

	s := newServer(g)
	verify := func(_ context.Context, given string, _ *http.Request) (*auth.TokenInfo, error) {
		if subtle.ConstantTimeCompare([]byte(given), []byte(token)) != 1 {
			return nil, auth.ErrInvalidToken
		}
		return &auth.TokenInfo{}, nil
	}
	requireToken := auth.RequireBearerToken(verify, &auth.RequireBearerTokenOptions{AllowMissingExpiration: true})
	always := func(*http.Request) *mcp.Server { return s.Server }
	tools := mcp.NewStreamableHTTPHandler(always, &mcp.StreamableHTTPOptions{
		Stateless: true, JSONResponse: true,
		// The token already keeps browsers out, and the check of the Host header would refuse a local TLS proxy.
		DisableLocalhostProtection: true,
	})
	web := &http.Server{Handler: requireToken(tools), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute}
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()
	defer s.drain()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		// Answers that are ready get a moment to leave. Runs that take longer are waited for all the same.
		grace, cancel := context.WithTimeout(context.Background(), 5*time.Second)
		defer cancel()
		_ = web.Shutdown(grace)
		return nil
	}
}
