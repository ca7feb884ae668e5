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
	"strconv"
	"strings"
	"time"

	"github.com/agentops/agentops/internal/files"
)

// Options say what to serve and where.
type Options struct {
	Workspace string
	Host      string
	Port      int // 0 for any that is free
	Now       func() time.Time
}

// Serve shows a workspace until ctx ends. Once it listens, it calls ready with the address to open.
func Serve(ctx context.Context, options Options, ready func(url string)) error {
	dir, err := files.OpenWorkspace(options.Workspace)
	if err != nil {
		return err
	}
	defer dir.Close()
	host := strings.Trim(options.Host, "[]")
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(host, strconv.Itoa(options.Port)))
	if err != nil {
		return fmt.Errorf("%w; choose another --port or --host", err)
	}
	bound := listener.Addr().(*net.TCPAddr).AddrPort()
	door := newDoor(host, bound)
	project := &project{dir: dir, now: options.Now}
	server := &http.Server{Handler: door.guard(project.routes()), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute}
	defer context.AfterFunc(ctx, func() { server.Close() })()
	ready(door.url)
	go project.warmUp(ctx)
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// door decides who may look: on loopback, whoever asks for this machine by name; elsewhere, whoever has the token.
type door struct {
	host          string
	token, cookie string // empty on loopback
	url           string
}

func newDoor(host string, bound netip.AddrPort) door {
	d, port := door{host: host}, strconv.Itoa(int(bound.Port()))
	if bound.Addr().IsUnspecified() {
		host = "127.0.0.1" // browsers do not open 0.0.0.0
	}
	address := url.URL{Scheme: "http", Host: net.JoinHostPort(host, port), Path: "/"}
	if !bound.Addr().Unmap().IsLoopback() {
		d.token, d.cookie = rand.Text(), "agentops-cockpit-"+port // cookies do not tell ports apart
		address.RawQuery = "token=" + d.token
	}
	d.url = address.String()
	return d
}

func (d door) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy()+"; frame-ancestors 'none'")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cache-Control", "no-store")
		switch {
		case d.token == "" && !d.isLocal(r.Host):
			// Another site can point its own name at 127.0.0.1, and would then read these pages as its own.
			http.Error(w, "This cockpit answers only to localhost. Open "+d.url, http.StatusForbidden)
		case d.token != "" && r.URL.Path != healthRoute && !d.admit(w, r):
			header.Set("WWW-Authenticate", "Bearer")
			http.Error(w, "This cockpit needs its token. Open the address that it printed when it started.", http.StatusUnauthorized)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func (d door) isLocal(hostHeader string) bool {
	name := (&url.URL{Host: hostHeader}).Hostname()
	if address, err := netip.ParseAddr(name); err == nil {
		return address.Unmap().IsLoopback()
	}
	return strings.EqualFold(name, "localhost") || strings.EqualFold(name, d.host)
}

// admit looks for the token. One in the address is kept in a cookie, so that links need not carry it.
func (d door) admit(w http.ResponseWriter, r *http.Request) bool {
	matches := func(offered string) bool { return subtle.ConstantTimeCompare([]byte(offered), []byte(d.token)) == 1 }
	if matches(r.URL.Query().Get("token")) {
		http.SetCookie(w, &http.Cookie{Name: d.cookie, Value: d.token, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode})
		return true
	}
	cookie, err := r.Cookie(d.cookie)
	return err == nil && matches(cookie.Value) || matches(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
}
