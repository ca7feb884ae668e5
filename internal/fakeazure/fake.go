// Package fakeazure stands in for Azure in tests. It is one TLS server on loopback that answers for every host, and it
// fails the test when a request breaks what the services document.
package fakeazure

import (
	"cmp"
	"context"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/agentops/agentops/sources/azure"
)

// The one project that the fake hosts.
const (
	GUID        = "0a1b2c3d-1111-2222-3333-444444444444" // its tenant, subscription, workspace and application
	groupID     = "/subscriptions/" + GUID + "/resourceGroups/rg-help"
	AccountID   = groupID + "/providers/Microsoft.CognitiveServices/accounts/ai-help"
	ComponentID = groupID + "/providers/Microsoft.Insights/components/appi-help"
	workspaceID = groupID + "/providers/Microsoft.OperationalInsights/workspaces/logs"
	Endpoint    = "https://contoso.services.ai.azure.com/api/projects/desk"
)

// Object is a JSON object. Replies are untyped, so that they share no mistake with the types that decode them.
type Object = map[string]any

// Request is a call that the fake got.
type Request struct {
	Method, Host, Path, Body string
	Query                    url.Values
	Header                   http.Header
	Context                  context.Context // ends when the client hangs up
}

// Reply is an answer. A string body is sent as it is, any other as JSON. The zero Reply means none.
type Reply struct {
	Status int
	Body   any
	Header http.Header
}

// Handler answers a request.
type Handler func(Request) Reply

// Azure starts as a healthy project. Change it before the first request, or between analyses.
type Azure struct {
	Foundry
	ARM
	Health          Object   // the row of the health query
	WorkspaceHidden bool     // the caller may read Application Insights, but not the workspace behind it
	Applications    []Object // in Graph
	Delay           time.Duration

	t         testing.TB
	transport *http.Transport
	services  map[string]service

	mutex     sync.Mutex
	overrides []override
	requests  []Request
	running   map[string]int
	busiest   map[string]int
}

type service struct {
	audience string
	handle   Handler
}

type override struct {
	pattern *regexp.Regexp
	handle  Handler
}

// New starts the fake, and signs the test's process in to it with a client secret.
func New(t testing.TB) *Azure {
	a := &Azure{
		Foundry: healthyFoundry(), ARM: healthyARM(), Health: healthyRow(),
		t: t, services: map[string]service{}, running: map[string]int{}, busiest: map[string]int{},
	}
	a.Serve("management.azure.com", "https://management.core.windows.net/", a.serveARM)
	a.Serve("management.usgovcloudapi.net", "https://management.core.usgovcloudapi.net/", a.serveARM)
	a.Serve("contoso.services.ai.azure.com", "https://ai.azure.com", a.serveFoundry)
	a.Serve("contoso.services.ai.azure.us", "https://ai.azure.us", a.serveFoundry)
	a.Serve("graph.microsoft.com", "https://graph.microsoft.com", a.serveGraph)
	for _, host := range []string{"api.loganalytics.io", "api.loganalytics.us", "api.applicationinsights.io"} {
		a.Serve(host, "https://"+host, a.serveLogs)
	}

	server := httptest.NewUnstartedServer(http.HandlerFunc(a.serveHTTP))
	server.Config.ErrorLog = log.New(io.Discard, "", 0) // clients hang up in the middle of handshakes
	server.StartTLS()
	a.transport = server.Client().Transport.(*http.Transport)
	a.transport.MaxIdleConnsPerHost = 64
	a.transport.TLSClientConfig.ServerName = "example.com" // the name in httptest's certificate
	a.transport.DialContext = func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, server.Listener.Addr().String())
	}
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	for name, value := range map[string]string{
		"AZURE_TOKEN_CREDENTIALS": "EnvironmentCredential", "AZURE_AUTHORITY_HOST": "",
		"AZURE_TENANT_ID": GUID, "AZURE_CLIENT_ID": GUID, "AZURE_CLIENT_SECRET": "fake",
		"HTTPS_PROXY": "http://127.0.0.1:9", "HTTP_PROXY": "http://127.0.0.1:9", // for any client that is not ours
	} {
		t.Setenv(name, value)
	}
	return a
}

// Transport leads every host to the fake.
func (a *Azure) Transport() http.RoundTripper { return a.transport }

// Session returns a new session with the fake.
func (a *Azure) Session() *azure.Session { return azure.NewSession(os.LookupEnv, a.transport) }

// Serve adds a host, which takes only tokens for its audience.
func (a *Azure) Serve(host, audience string, handle Handler) {
	a.services[host] = service{audience, handle}
}

// Override answers the requests whose host and path match a pattern, unless handle gives the zero Reply.
func (a *Azure) Override(pattern string, handle Handler) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.overrides = append(a.overrides, override{regexp.MustCompile("(?i)" + pattern), handle})
}

// Calls returns the requests so far whose host and path match a pattern.
func (a *Azure) Calls(pattern string) []Request {
	matches := regexp.MustCompile("(?i)" + pattern).MatchString
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return slices.DeleteFunc(slices.Clone(a.requests), func(r Request) bool { return !matches(r.Host + r.Path) })
}

// Busiest returns the most requests that a host had at one time.
func (a *Azure) Busiest(host string) int {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return a.busiest[host]
}

func (a *Azure) serveHTTP(w http.ResponseWriter, raw *http.Request) {
	body, err := io.ReadAll(raw.Body)
	if err != nil {
		return
	}
	r := Request{
		Method: raw.Method, Host: strings.TrimSuffix(raw.Host, ":443"), Path: raw.URL.Path, Body: string(body),
		Query: raw.URL.Query(), Header: raw.Header, Context: raw.Context(),
	}
	a.mutex.Lock()
	a.requests = append(a.requests, r)
	a.running[r.Host]++
	a.busiest[r.Host] = max(a.busiest[r.Host], a.running[r.Host])
	overrides := a.overrides
	a.mutex.Unlock()

	time.Sleep(a.Delay)
	reply := a.answer(r, overrides)
	a.mutex.Lock()
	a.running[r.Host]--
	a.mutex.Unlock()

	maps.Copy(w.Header(), reply.Header)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(cmp.Or(reply.Status, http.StatusOK))
	if text, ok := reply.Body.(string); ok {
		_, _ = io.WriteString(w, text)
	} else {
		_ = json.MarshalWrite(w, reply.Body)
	}
}

func (a *Azure) answer(r Request, overrides []override) Reply {
	handle := serveLogin
	if !strings.HasPrefix(r.Host, "login.microsoftonline.") {
		service, known := a.services[r.Host]
		if !known {
			return a.Refuse(r, "no service of Azure has this host")
		}
		if r.Header.Get("Authorization") != "Bearer "+Token(service.audience) {
			return a.Refuse(r, "the token is not for "+service.audience)
		}
		handle = service.handle
	}
	for _, o := range slices.Backward(overrides) {
		if o.pattern.MatchString(r.Host + r.Path) {
			if reply := o.handle(r); reply.Status != 0 {
				return reply
			}
		}
	}
	return handle(r)
}

// Refuse fails the test for a request that the real service would not take.
func (a *Azure) Refuse(r Request, why string) Reply {
	a.t.Errorf("%s %s%s?%s: %s", r.Method, r.Host, r.Path, r.Query.Encode(), why)
	return Failure(http.StatusBadRequest, "BadRequest")
}
