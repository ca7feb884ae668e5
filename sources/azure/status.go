package azure

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"github.com/agentops/agentops/internal/redact"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/env"
)

// Access is what a source's main read needs, so that a failure can name the next step.
type Access struct {
	Grant  string        // such as "the Reader role on the account"
	Target []env.Setting // the settings that name what is read; those that are unset are passed over
}

// Failure is the status of a source whose main read failed.
func (a Access) Failure(err error) sources.Status {
	failure := As(err)
	status := sources.Status{State: sources.Failed, Detail: err.Error()}
	var from []string
	configured := false
	for _, setting := range a.Target {
		if setting.From != "" {
			from, configured = append(from, setting.From), configured || setting.Configured
		}
		// A *_env key can name a secret that has the right form, and services quote what they did not find.
		if setting.Private && setting.Configured {
			status.Detail = strings.ReplaceAll(status.Detail, setting.Value, redact.Mask)
		}
	}
	if !configured && failure.Cause.IsRefusal() {
		status.State = sources.Skipped
	}
	status.NextStep = cmp.Or(failure.nextStep, a.nextStep(failure, text.List(from)))
	return status
}

func (a Access) nextStep(failure *Error, settings string) string {
	switch {
	case failure.Cause == NotSignedIn:
		return "Run 'az login'. In CI, run azure/login first, or run Doctor in an AzureCLI task."
	case failure.Status == http.StatusUnauthorized:
		return "Give the signed-in identity " + a.Grant +
			". Check too that it is signed in to the resource's own tenant."
	case failure.Cause == NotPermitted:
		return "Give the signed-in identity " + a.Grant + "."
	case failure.Cause == NotFound:
		return "Check " + settings + ", and that the signed-in identity has " + a.Grant + "."
	case failure.Cause == TimedOut:
		return "Check that this machine can reach the service, or raise --timeout."
	case failure.Status == http.StatusTooManyRequests:
		return "Run again later, or under an identity that fewer jobs share."
	}
	return "Run again. If it lasts, check the service's health and " + settings + "."
}

// Invalid is the status of a source whose setting lacks its form. A variable's value is never shown.
func Invalid(setting env.Setting, form string) sources.Status {
	detail := fmt.Sprintf("%s is not %s", setting.From, form)
	if !setting.Private {
		detail += ": " + text.Excerpt(setting.Value, 200)
	}
	return sources.Status{State: sources.Failed, Detail: detail, NextStep: "Correct " + setting.From + "."}
}

// SideRead is the signal for a read that leaves its source ok when it fails.
func SideRead[T any](what string, value T, err error) sources.Read[T] {
	if err != nil {
		return sources.Read[T]{Unread: Unread(what, err)}
	}
	return sources.Read[T]{Value: value}
}

// Unread says why a side read has no answer. It is empty if there was no error.
func Unread(what string, err error) string {
	if err == nil {
		return ""
	}
	return fmt.Sprintf("%s could not be read: %v", what, err)
}
