package azure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/go-json-experiment/json"

	"github.com/agentops/agentops/internal/text"
)

// Cause is the kind of a failure.
type Cause int

// The causes.
const (
	Other Cause = iota
	TimedOut
	NotSignedIn
	NotPermitted
	NotFound
)

// IsRefusal reports whether the target is not there for this caller. An inferred source is skipped for that.
func (c Cause) IsRefusal() bool { return c == NotSignedIn || c == NotPermitted || c == NotFound }

// Error is a failed read, in one line for people.
type Error struct {
	Cause  Cause
	Status int // of the HTTP reply, if there was one

	message  string
	nextStep string // if the usual one for the cause would mislead
}

func (e *Error) Error() string { return e.message }

// Errorf returns an *Error.
func Errorf(cause Cause, format string, args ...any) error {
	return &Error{Cause: cause, message: fmt.Sprintf(format, args...)}
}

// Malformed is the error for a reply that is not what the service documents.
func Malformed(service Service, why string) error {
	return Errorf(Other, "%s gave a reply that cannot be used: %s", service.Name, why)
}

// As returns the *Error in err, or a zero one.
func As(err error) *Error {
	found, _ := errors.AsType[*Error](err)
	return cmp.Or(found, &Error{})
}

var errTimeout = errors.New("no answer within --timeout")

// Explain turns an error of the SDKs into an *Error.
func Explain(service Service, err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return Errorf(TimedOut, "%s: %v", service.Name, errTimeout)
	}
	if explained, ok := errors.AsType[*Error](err); ok {
		return explained
	}
	if refusal, ok := errors.AsType[*azcore.ResponseError](err); ok {
		return explainRefusal(service, refusal)
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok && lookup.IsNotFound {
		return Errorf(NotFound, "%s: the host %s is not known", service.Name, lookup.Name)
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	return Errorf(Other, "%s: %s", service.Name, text.Excerpt(err.Error(), 200))
}

// Fault is the error object of Azure's replies.
type Fault struct {
	Code    string  `json:"code"`
	Message string  `json:"message"`
	Param   string  `json:"param"`
	Inner   *Fault  `json:"innererror"`
	Details []Fault `json:"details"`
}

// String gives the messages from the outside in, since the cause is often the innermost.
func (f *Fault) String() string {
	message := cmp.Or(f.Message, f.Code)
	if f.Param != "" {
		message += " (" + f.Param + ")"
	}
	switch {
	case f.Inner != nil:
		return message + ": " + f.Inner.String()
	case len(f.Details) > 0:
		return message + ": " + f.Details[0].String()
	}
	return message
}

func explainRefusal(service Service, refusal *azcore.ResponseError) error {
	var reply struct {
		Error Fault `json:"error"`
	}
	decodeRefusal(refusal.RawResponse, &reply)
	status := refusal.StatusCode
	message := strings.TrimSpace(fmt.Sprintf("%s answered %d %s", service.Name, status,
		cmp.Or(refusal.ErrorCode, http.StatusText(status))))
	if said := reply.Error.String(); said != "" && said != refusal.ErrorCode {
		message += ": " + said
	}
	cause := Other
	switch {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		cause = NotPermitted
	case status == http.StatusNotFound:
		cause = NotFound
	case status/100 == 3:
		message += "; Doctor follows no redirect"
	}
	failure := &Error{Cause: cause, Status: status, message: text.Excerpt(message, 400)}
	if status == http.StatusForbidden && blamesNetwork(message) {
		failure.nextStep = "Run Doctor from a network that the resource admits, " +
			"such as a runner in its virtual network."
	}
	return failure
}

// blamesNetwork knows the refusals of firewalls and private endpoints, against which no role helps.
func blamesNetwork(message string) bool {
	return text.ContainsAny(strings.ToLower(message), "firewall", "private endpoint", "public access", "privatelink",
		"private link")
}

func decodeRefusal(response *http.Response, reply any) {
	if payload, err := runtime.Payload(response); err == nil {
		_ = json.Unmarshal(payload, reply) // a proxy's error page leaves only the status to tell
	}
}
