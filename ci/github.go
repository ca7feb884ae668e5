package ci

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/agentops/agentops/internal/jsonscan"
)

// jobAuthor writes whatever a job's token posts. Anyone else can copy a marker.
const jobAuthor = "github-actions[bot]"

type account struct {
	Login string `json:"login"`
}

type label struct {
	Name string `json:"name"`
}

// post is a comment or an issue.
type post struct {
	ID          int64     `json:"id"`
	Number      int       `json:"number"`
	User        account   `json:"user"`
	Body        string    `json:"body"`
	PullRequest *struct{} `json:"pull_request"` // the list of issues has pull requests too
}

type postUpdate struct {
	Title string `json:"title,omitempty"`
	Body  string `json:"body,omitempty"`
	State string `json:"state,omitempty"`
}

// gitHubEvent is what started the workflow.
type gitHubEvent struct {
	Action      string `json:"action"`
	PullRequest *struct {
		Number int     `json:"number"`
		Labels []label `json:"labels"`
		Head   struct {
			SHA  string `json:"sha"`
			Repo struct {
				FullName string `json:"full_name"`
			} `json:"repo"`
		} `json:"head"`
	} `json:"pull_request"`
}

func (j *Job) gitHubEvent() (gitHubEvent, error) {
	var event gitHubEvent
	data, err := os.ReadFile(j.getenv("GITHUB_EVENT_PATH"))
	if err == nil {
		err = json.Unmarshal(data, &event, jsonscan.Lenient())
	}
	if err != nil {
		return event, fmt.Errorf("cannot read the workflow's event: %w", err)
	}
	return event, nil
}

// hasSecrets is false for a pull request of a fork or of Dependabot.
func (j *Job) hasSecrets(event gitHubEvent) bool {
	return event.PullRequest == nil ||
		event.PullRequest.Head.Repo.FullName == j.getenv("GITHUB_REPOSITORY") &&
			j.getenv("GITHUB_ACTOR") != "dependabot[bot]"
}

func (j *Job) gitHubAPI() api {
	return api{j.getenv("GITHUB_API_URL") + "/repos/" + j.getenv("GITHUB_REPOSITORY"), j.getenv("GH_TOKEN")}
}

func (j *Job) runLink() string {
	run := j.getenv("GITHUB_REPOSITORY") + "/actions/runs/" + j.getenv("GITHUB_RUN_ID")
	return "[Full report](" + j.getenv("GITHUB_SERVER_URL") + "/" + run + ")"
}

// listPages reads every page of a listing. items takes the list out of a page.
func listPages[Page, Item any](
	ctx context.Context, service api, path string, query url.Values, items func(Page) []Item,
) ([]Item, error) {
	const pageSize, mostPages = 100, 1000
	var all []Item
	for number := 1; number <= mostPages; number++ {
		var page Page
		address := fmt.Sprintf("%s?per_page=%d&page=%d&%s", path, pageSize, number, query.Encode())
		if err := service.call(ctx, http.MethodGet, address, nil, &page); err != nil {
			return nil, err
		}
		all = append(all, items(page)...)
		if len(items(page)) < pageSize {
			return all, nil
		}
	}
	return nil, errors.New(path + " has more than the limit of 1,000 pages")
}

func list[Item any](ctx context.Context, service api, path string, query url.Values) ([]Item, error) {
	return listPages(ctx, service, path, query, func(page []Item) []Item { return page })
}

// findPost returns the job's own comment or issue that starts with a marker, or nil.
func findPost(ctx context.Context, service api, path string, query url.Values, marker string) (*post, error) {
	posts, err := list[post](ctx, service, path, query)
	for _, p := range posts {
		if p.User.Login == jobAuthor && p.PullRequest == nil && strings.HasPrefix(p.Body, marker) {
			return &p, nil
		}
	}
	return nil, err
}

func (j *Job) commentOnGitHub(ctx context.Context, summary string) error {
	event, err := j.gitHubEvent()
	if err != nil || event.PullRequest == nil || !j.hasSecrets(event) { // without them, the token can only read
		return err
	}
	service := j.gitHubAPI()
	comments := fmt.Sprintf("/issues/%d/comments", event.PullRequest.Number)
	earlier, err := findPost(ctx, service, comments, nil, j.commentMarker())
	if err != nil {
		return err
	}
	comment := postUpdate{Body: fmt.Sprintf("%s\n%s of commit %s\n", summary, j.runLink(), event.PullRequest.Head.SHA)}
	if earlier == nil {
		return service.call(ctx, http.MethodPost, comments, comment, nil)
	}
	return service.call(ctx, http.MethodPatch, fmt.Sprintf("/issues/comments/%d", earlier.ID), comment, nil)
}
