// Package cockpit serves a project as web pages. It asks the analyzer and draws with reporters/html. It writes nothing,
// and calls no cloud service.
package cockpit

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/reporters/html"
)

// Options say what to serve and where.
type Options struct {
	Workspace string
	Results   []string // files or folders, from the current one; empty for those of the last check
	Host      string
	Port      int // 0 for any that is free
	Now       func() time.Time
	LookupEnv func(name string) (string, bool)
}

// Serve shows a workspace until ctx ends. Once it listens, it calls ready with the address to open.
func Serve(ctx context.Context, options Options, ready func(url string)) error {
	dir, err := files.OpenWorkspace(options.Workspace)
	if err != nil {
		return err
	}
	defer dir.Close()
	options.Results, err = existingPaths(options.Results)
	if err != nil {
		return fmt.Errorf("--results: %w", err)
	}
	host := strings.Trim(options.Host, "[]")
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(host, strconv.Itoa(options.Port)))
	if err != nil {
		return fmt.Errorf("%w; choose another --port or --host", err)
	}
	bound := listener.Addr().(*net.TCPAddr).AddrPort()
	access := newAccess(host, bound)
	project := &project{dir: dir, options: options}
	server := &http.Server{
		Handler: access.protect(project.routes()), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute,
	}
	defer context.AfterFunc(ctx, func() { server.Close() })()
	ready(access.url)
	go project.warmUp(ctx)
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// existingPaths makes paths absolute.
func existingPaths(paths []string) ([]string, error) {
	var all []string
	for _, name := range paths {
		absolute, err := filepath.Abs(name)
		if err == nil {
			_, err = os.Stat(name)
		}
		if err != nil {
			return nil, err
		}
		all = append(all, absolute)
	}
	return all, nil
}

// access decides who may look: on loopback, whoever asks for this machine by name; elsewhere, whoever has the token.
type access struct {
	host          string
	token, cookie string // empty on loopback
	url           string
}

func newAccess(host string, bound netip.AddrPort) access {
	a, port := access{host: host}, strconv.Itoa(int(bound.Port()))
	if bound.Addr().IsUnspecified() {
		host = "127.0.0.1" // browsers do not open 0.0.0.0
	}
	address := url.URL{Scheme: "http", Host: net.JoinHostPort(host, port), Path: "/"}
	if !bound.Addr().Unmap().IsLoopback() {
		a.token, a.cookie = rand.Text(), "agentops-cockpit-"+port // cookies do not tell ports apart
		address.RawQuery = "token=" + a.token
	}
	a.url = address.String()
	return a
}

func (a access) protect(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", html.Policy()+"; frame-ancestors 'none'")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cache-Control", "no-store")
		switch {
		case a.token == "" && !a.isLocal(r.Host):
			// Another site can point its own name at 127.0.0.1, and would then read these pages as its own.
			http.Error(w, "This cockpit answers only to localhost. Open "+a.url, http.StatusForbidden)
		case a.token != "" && r.URL.Path != healthRoute && !a.admit(w, r):
			header.Set("WWW-Authenticate", "Bearer")
			const advice = "This cockpit needs its token. Open the address that it printed when it started."
			http.Error(w, advice, http.StatusUnauthorized)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func (a access) isLocal(hostHeader string) bool {
	name := (&url.URL{Host: hostHeader}).Hostname()
	if address, err := netip.ParseAddr(name); err == nil {
		return address.Unmap().IsLoopback()
	}
	return strings.EqualFold(name, "localhost") || strings.EqualFold(name, a.host)
}

// admit looks for the token. One in the address is kept in a cookie, so that links need not carry it.
func (a access) admit(w http.ResponseWriter, r *http.Request) bool {
	matches := func(offered string) bool { return subtle.ConstantTimeCompare([]byte(offered), []byte(a.token)) == 1 }
	if matches(r.URL.Query().Get("token")) {
		http.SetCookie(w, &http.Cookie{
			Name: a.cookie, Value: a.token, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode,
		})
		return true
	}
	cookie, err := r.Cookie(a.cookie)
	bearer := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	return err == nil && matches(cookie.Value) || matches(bearer)
}
