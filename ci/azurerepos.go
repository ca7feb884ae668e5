package ci

import (
	"context"
	"fmt"
	"net/http"
	"strings"
)

type threadComment struct {
	ID      int    `json:"id,omitzero"`
	Content string `json:"content"`
	Type    string `json:"commentType,omitempty"`
}

type thread struct {
	ID       int             `json:"id,omitzero"`
	Comments []threadComment `json:"comments"`
	Status   string          `json:"status"`
}

func (j *Job) isAzureFork() bool {
	return strings.EqualFold(j.getenv("SYSTEM_PULLREQUEST_ISFORK"), "true")
}

// azurePullRequest returns the pull request's id, or "". A run that is queued by hand has only its merge branch.
func (j *Job) azurePullRequest() string {
	if rest, found := strings.CutPrefix(j.getenv("BUILD_SOURCEBRANCH"), "refs/pull/"); found {
		return strings.TrimSuffix(rest, "/merge")
	}
	return j.getenv("SYSTEM_PULLREQUEST_PULLREQUESTID")
}

func (j *Job) commentOnAzureRepos(ctx context.Context, summary string) error {
	const version = "?api-version=7.1"
	request := j.azurePullRequest()
	if request == "" || j.isAzureFork() || j.getenv("BUILD_REPOSITORY_PROVIDER") != "TfsGit" {
		return nil
	}
	// A job that cannot even install Doctor leaves the comment as it is, so it says what it is about.
	if commit := j.getenv("SYSTEM_PULLREQUEST_SOURCECOMMITID"); commit != "" {
		summary += "\nChecked at commit " + commit + "\n"
	}
	service := api{
		base: fmt.Sprintf("%s%s/_apis/git/repositories/%s/pullRequests/%s/threads",
			j.getenv("SYSTEM_COLLECTIONURI"), j.getenv("SYSTEM_TEAMPROJECTID"),
			j.getenv("BUILD_REPOSITORY_ID"), request),
		token: j.getenv("SYSTEM_ACCESSTOKEN"),
	}
	var threads struct {
		Value []thread `json:"value"`
	}
	if err := service.call(ctx, http.MethodGet, version, nil, &threads); err != nil {
		return err
	}
	for _, t := range threads.Value {
		if len(t.Comments) > 0 && strings.HasPrefix(t.Comments[0].Content, j.commentMarker()) {
			path := fmt.Sprintf("/%d/comments/%d", t.ID, t.Comments[0].ID)
			return service.call(ctx, http.MethodPatch, path+version, threadComment{Content: summary}, nil)
		}
	}
	// The thread is closed, so that it blocks nothing itself.
	opened := thread{Comments: []threadComment{{Content: summary, Type: "text"}}, Status: "closed"}
	return service.call(ctx, http.MethodPost, version, opened, nil)
}
