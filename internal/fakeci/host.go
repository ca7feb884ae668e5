package fakeci

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
)

// Host is what GitHub or Azure Repos keeps of the repository beside its code. Touch it only between runs.
type Host struct {
	Comments []*Post // of the pull request, number 7, and of the issues
	Issues   []*Post
	Events   []LabelEvent
	Runs     []WorkflowRun     // of the pull request's newest commit
	Roles    map[string]string // by login
	Removed  []string          // the labels that a job took off

	mutex sync.Mutex
}

// Post is a comment or an issue.
type Post struct {
	ID     int     `json:"id"`
	Number int     `json:"number"` // of the issue or pull request that it is, or is on
	User   Account `json:"user"`
	Title  string  `json:"title"`
	Body   string  `json:"body"`
	State  string  `json:"state"`
}

// Account is a user or an app.
type Account struct {
	Login string `json:"login"`
}

// Label is a label.
type Label struct {
	Name string `json:"name"`
}

// LabelEvent says that a label was added or removed.
type LabelEvent struct {
	Event string  `json:"event"`
	Label Label   `json:"label"`
	Actor Account `json:"actor"`
	Time  string  `json:"created_at"`
}

// WorkflowRun is an earlier run.
type WorkflowRun struct {
	Time string `json:"created_at"`
}

// Bot is the author of what a job posts.
const Bot = "github-actions[bot]"

// jobToken spells out what it may do. Without secrets, it can only read.
func jobToken(permissions map[string]string, mayWrite bool) string {
	grants := []string{"metadata:read"}
	for scope, level := range permissions {
		grants = append(grants, scope+":read")
		if level == "write" && mayWrite {
			grants = append(grants, scope+":write")
		}
	}
	return strings.Join(grants, ",")
}

func (h *Host) handler() http.Handler {
	mux := http.NewServeMux()
	// route takes the grants of which the token needs one.
	route := func(pattern, grants string, answer func(*http.Request) any) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			h.mutex.Lock()
			defer h.mutex.Unlock()
			token := strings.Split(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), ",")
			isHeld := func(grant string) bool { return slices.Contains(token, grant) }
			if !slices.ContainsFunc(strings.Fields(grants), isHeld) {
				http.Error(w, `{"message": "Resource not accessible by integration"}`, http.StatusForbidden)
				return
			}
			reply := answer(r)
			if reply == nil {
				http.Error(w, `{"message": "Not Found"}`, http.StatusNotFound)
				return
			}
			_ = json.MarshalWrite(w, reply) // the client reports a reply that is cut short
		})
	}
	h.routeGitHub(route)
	h.routeAzureRepos(route)
	return mux
}

type router func(pattern, grants string, answer func(*http.Request) any)

func (h *Host) routeGitHub(route router) {
	const repo = " /repos/team/agent"
	const read, write = "issues:read pull-requests:read", "issues:write pull-requests:write"
	route("GET /oidc", "id-token:write", func(r *http.Request) any {
		return map[string]string{"value": "token-for-" + r.FormValue("audience")}
	})
	route("GET"+repo+"/actions/runs", "actions:read", func(r *http.Request) any {
		return map[string][]WorkflowRun{"workflow_runs": page(r, h.Runs)}
	})
	route("GET"+repo+"/collaborators/{who}/permission", "metadata:read", func(r *http.Request) any {
		if role := h.Roles[r.PathValue("who")]; role != "" {
			return map[string]string{"role_name": role}
		}
		return nil
	})
	route("GET"+repo+"/issues/7/events", read, func(r *http.Request) any { return page(r, h.Events) })
	route("DELETE"+repo+"/issues/7/labels/{name}", write, func(r *http.Request) any {
		h.Removed = append(h.Removed, r.PathValue("name"))
		return []Label{}
	})
	route("GET"+repo+"/issues/{number}/comments", read, func(r *http.Request) any {
		return page(r, h.CommentsOn(number(r.PathValue("number"))))
	})
	route("POST"+repo+"/issues/{number}/comments", write, func(r *http.Request) any {
		return edit(r, h.newComment(number(r.PathValue("number"))))
	})
	route("PATCH"+repo+"/issues/comments/{id}", write, func(r *http.Request) any {
		return edit(r, h.Comments[number(r.PathValue("id"))-1])
	})
	route("GET"+repo+"/issues", "issues:read", func(r *http.Request) any {
		return page(r, slices.DeleteFunc(slices.Clone(h.Issues), func(p *Post) bool {
			return p.State != cmp.Or(r.FormValue("state"), "open") ||
				p.User.Login != cmp.Or(r.FormValue("creator"), p.User.Login)
		}))
	})
	route("POST"+repo+"/issues", "issues:write", func(r *http.Request) any {
		h.Issues = append(h.Issues, &Post{Number: firstIssue + len(h.Issues), User: Account{Bot}, State: "open"})
		return edit(r, h.Issues[len(h.Issues)-1])
	})
	route("PATCH"+repo+"/issues/{number}", "issues:write", func(r *http.Request) any {
		return edit(r, h.Issues[number(r.PathValue("number"))-firstIssue])
	})
}

const firstIssue = 100

func (h *Host) routeAzureRepos(route router) {
	const threads = " /team/_apis/git/repositories/agent/pullRequests/7/threads"
	type comment struct {
		ID      int    `json:"id"`
		Content string `json:"content,omitempty"` // a deleted one has none
	}
	type thread struct {
		ID       int       `json:"id"`
		Comments []comment `json:"comments"`
	}
	route("GET"+threads, "build-service", func(*http.Request) any {
		all := []thread{{ID: 1000, Comments: []comment{{ID: 1}}}}
		for _, post := range h.CommentsOn(7) {
			all = append(all, thread{post.ID, []comment{{1, post.Body}}})
		}
		return map[string][]thread{"value": all}
	})
	route("POST"+threads, "build-service", func(r *http.Request) any {
		var opened thread
		if json.UnmarshalRead(r.Body, &opened) != nil || len(opened.Comments) != 1 {
			return nil
		}
		h.newComment(7).Body = opened.Comments[0].Content
		return opened
	})
	route("PATCH"+threads+"/{id}/comments/1", "build-service", func(r *http.Request) any {
		var edited comment
		if json.UnmarshalRead(r.Body, &edited) != nil {
			return nil
		}
		h.Comments[number(r.PathValue("id"))-1].Body = edited.Content
		return edited
	})
}

// CommentsOn returns those of an issue, or of the pull request.
func (h *Host) CommentsOn(number int) []*Post {
	return slices.DeleteFunc(slices.Clone(h.Comments), func(p *Post) bool { return p.Number != number })
}

// AddComment has a person comment on the pull request.
func (h *Host) AddComment(login, body string) {
	comment := h.newComment(7)
	comment.User.Login, comment.Body = login, body
}

func (h *Host) newComment(on int) *Post {
	h.Comments = append(h.Comments, &Post{ID: len(h.Comments) + 1, Number: on, User: Account{Bot}})
	return h.Comments[len(h.Comments)-1]
}

// edit changes the fields that a request has.
func edit(r *http.Request, post *Post) any {
	const longestBody = 65536
	if json.UnmarshalRead(r.Body, post) != nil || len(post.Body) > longestBody {
		return nil
	}
	return post
}

// page has 30 items, unless the request asks for up to 100.
func page[T any](r *http.Request, items []T) []T {
	size := min(cmp.Or(number(r.FormValue("per_page")), 30), 100)
	start := min(len(items), size*(cmp.Or(number(r.FormValue("page")), 1)-1))
	return items[start:min(len(items), start+size)]
}

func number(text string) int {
	n, _ := strconv.Atoi(text) // 0 for one that is absent
	return n
}
