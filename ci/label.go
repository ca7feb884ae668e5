package ci

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"
)

type labelEvent struct {
	Event string    `json:"event"`
	Label label     `json:"label"`
	Actor account   `json:"actor"`
	Time  time.Time `json:"created_at"`
}

// readLabel reports whether a maintainer has accepted the pull request as it is now. The label stands for the commit
// that they saw, so its time decides: a fork's run cannot remove it.
func (j *Job) readLabel(ctx context.Context, event gitHubEvent) (bool, error) {
	request := event.PullRequest
	if request == nil || !slices.Contains(request.Labels, label{AcceptLabel}) {
		return false, nil
	}
	service := j.gitHubAPI()
	issue := fmt.Sprintf("/issues/%d", request.Number)
	events, err := list[labelEvent](ctx, service, issue+"/events", nil)
	if err != nil {
		return false, err
	}
	var last labelEvent
	for _, e := range events {
		if e.Label.Name == AcceptLabel && !e.Time.Before(last.Time) {
			last = e
		}
	}
	if last.Event != "labeled" { // a run that is repeated still shows a label that has since been taken off
		return false, nil
	}
	pushed, err := pushTime(ctx, service, request.Head.SHA)
	if err != nil {
		return false, err
	}
	// A forced push can go back to a commit from before the label.
	isCurrent := event.Action != "synchronize" && !pushed.IsZero() && last.Time.After(pushed)
	if isCurrent && isMaintainer(ctx, service, last.Actor) {
		return true, nil
	}
	if err := service.call(ctx, http.MethodDelete, issue+"/labels/"+AcceptLabel, nil, nil); err != nil {
		j.warn(fmt.Errorf("remove the label %s before adding it again: %w", AcceptLabel, err))
	}
	return false, j.note("The label `" + AcceptLabel + "` did not count: " +
		"a maintainer or admin must add it after the last push.")
}

// pushTime is when the first workflow ran for a commit. The commit's own dates are whatever its author likes.
func pushTime(ctx context.Context, service api, commit string) (time.Time, error) {
	type run struct {
		Time time.Time `json:"created_at"`
	}
	type page struct {
		Runs []run `json:"workflow_runs"`
	}
	runs, err := listPages(ctx, service, "/actions/runs", url.Values{"head_sha": {commit}},
		func(p page) []run { return p.Runs })
	if len(runs) == 0 {
		return time.Time{}, err
	}
	return slices.MinFunc(runs, func(a, b run) int { return a.Time.Compare(b.Time) }).Time, nil
}

func isMaintainer(ctx context.Context, service api, who account) bool {
	var permission struct {
		Role string `json:"role_name"`
	}
	path := "/collaborators/" + url.PathEscape(who.Login) + "/permission"
	err := service.call(ctx, http.MethodGet, path, nil, &permission) // an app or a stranger is not found
	return err == nil && (permission.Role == "admin" || permission.Role == "maintain")
}
