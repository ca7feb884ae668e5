package policy

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"
	"unicode"

	"github.com/agentops/agentops/guard/document"
)

// The names of the placeholders.
const (
	anyPointer    = "/"
	stateName     = "state"
	etagName      = "etag"
	ticketName    = "ticket"
	requestIDName = "request_id"
	envPrefix     = "env:"
)

// ErrUnsafeValue is a value that would change the meaning of the call that it goes into.
var ErrUnsafeValue = errors.New("unsafe value")

// Values are what placeholders stand for.
type Values struct {
	Desired                 document.Value
	ETag, Ticket, RequestID string
	Getenv                  func(string) string // nil leaves ${env:NAME} as it is, for a request that is only shown
}

// Request is a Call with its placeholders filled in.
type Request struct {
	Tool    string            `json:"mcp_tool,omitempty"`
	Argv    []string          `json:"run,omitempty"`
	Env     []string          `json:"env,omitempty"`
	Method  string            `json:"method,omitempty"`
	URL     string            `json:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	Body    document.Value    `json:"body,omitzero"`
	Timeout time.Duration     `json:"-"`
	Refused Refusal           `json:"-"`
}

// Render fills in the placeholders. A value is never searched for more of them.
func (c *Call) Render(values Values) (Request, error) { return c.render(values.lookUp) }

func kindOf(name string) string {
	if name != "" && document.Pointer(name).IsValid() {
		return anyPointer
	}
	return name
}

func (v Values) lookUp(name string) (document.Value, error) {
	var found string
	switch kindOf(name) {
	case stateName:
		return v.Desired, nil
	case anyPointer:
		if value := v.Desired.At(document.Pointer(name)); value.Exists() {
			return value, nil
		}
	case etagName:
		found = v.ETag
	case ticketName:
		found = v.Ticket
	case requestIDName:
		found = v.RequestID
	default:
		found = "${" + name + "}"
		if v.Getenv != nil {
			found = strings.TrimSpace(v.Getenv(strings.TrimPrefix(name, envPrefix)))
		}
	}
	if found == "" {
		return document.Value{}, fmt.Errorf("${%s} has no value", name)
	}
	return document.Of(found), nil
}

// renderer keeps the first fault, so that the code that uses it can go straight on.
type renderer struct {
	lookUp func(name string) (document.Value, error)
	err    error
}

func (c *Call) render(lookUp func(string) (document.Value, error)) (Request, error) {
	r := renderer{lookUp: lookUp}
	request := Request{
		Tool: c.tool, Env: c.Env, Method: c.method, Headers: map[string]string{},
		Timeout: c.Timeout, Refused: c.Refused,
	}
	for _, template := range c.argv {
		argument := asText(r.element(template))
		r.demand(argument == template || !strings.HasPrefix(argument, "-") && !strings.Contains(argument, "\x00"),
			"%w: that of %s starts with - or holds a NUL", ErrUnsafeValue, template)
		request.Argv = append(request.Argv, argument)
	}
	path, query, hasQuery := strings.Cut(c.address, "?")
	request.URL = r.expand(path, false, func(segment string) string {
		r.demand(strings.Trim(segment, ".") != "", "%w: %q would lead to another URL", ErrUnsafeValue, segment)
		return url.PathEscape(segment)
	})
	if hasQuery {
		request.URL += "?" + r.expand(query, false, url.QueryEscape)
	}
	for name, template := range c.Headers {
		request.Headers[name] = r.expand(template, true, func(value string) string {
			r.demand(!strings.ContainsFunc(value, unicode.IsControl),
				"%w: a control character in the header %s", ErrUnsafeValue, name)
			return value
		})
	}
	for path := range c.body.All() {
		r.demand(len(path) == 0 || !strings.Contains(path[len(path)-1], "${"),
			"a key of the body cannot be a placeholder")
	}
	request.Body = c.body.ReplaceText(r.element)
	return request, r.err
}

func (r *renderer) demand(holds bool, format string, args ...any) {
	if !holds && r.err == nil {
		r.err = fmt.Errorf(format, args...)
	}
}

func (r *renderer) value(name string, inHeader bool) document.Value {
	r.demand(inHeader || !strings.HasPrefix(name, envPrefix),
		"${%s} is for headers only; a command gets variables through env", name)
	value, err := r.lookUp(name)
	r.err = cmp.Or(r.err, err)
	return value
}

// element renders a string of argv or the body, where a placeholder stands alone and keeps its JSON type.
func (r *renderer) element(template string) document.Value {
	before, name, after, found := cutPlaceholder(template)
	if !found {
		return document.Of(template)
	}
	r.demand(before+after == "", "${%s} must be a whole argument or value, not part of one", name)
	return r.value(name, false)
}

// expand renders part of a URL or a header, where a placeholder is text among text.
func (r *renderer) expand(template string, inHeader bool, escape func(string) string) string {
	before, name, after, found := cutPlaceholder(template)
	if !found {
		return template
	}
	return before + escape(asText(r.value(name, inHeader))) + r.expand(after, inHeader, escape)
}

func cutPlaceholder(s string) (before, name, after string, found bool) {
	before, rest, _ := strings.Cut(s, "${")
	name, after, found = strings.Cut(rest, "}")
	return before, name, after, found
}

func asText(value document.Value) string {
	if s, ok := value.AsText(); ok {
		return s
	}
	return value.String()
}
