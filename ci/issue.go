package ci

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/agentops/agentops/internal/text"
	md "github.com/agentops/agentops/reporters/markdown"
)

// report is what these steps need of Doctor's JSON report.
type report struct {
	Verdict  string `json:"verdict"`
	Findings []struct {
		ID          string `json:"id"`
		Title       string `json:"title"`
		Severity    string `json:"severity"`
		Fingerprint string `json:"fingerprint"`
		Standing    string `json:"standing"`
	} `json:"findings"`
}

// readReport returns an empty report if Doctor did not get to write one.
func (j *Job) readReport() report {
	var r report
	if json.Unmarshal([]byte(readOptional(j.reportFile("report.json"))), &r) != nil {
		return report{}
	}
	return r
}

// problem is one reason for a failed night.
type problem struct {
	key  string // the same on every night that has it
	line md.Inline
}

func (r report) problems() []problem {
	var problems []problem
	for _, f := range r.Findings {
		if f.Standing == "counts" && f.Severity != "info" {
			line := md.Format("%s: %s (%s)", md.Code(text.Excerpt(f.ID, 200)), text.Excerpt(f.Title, 200), f.Severity)
			problems = append(problems, problem{f.Fingerprint + "-" + f.Severity, line})
		}
	}
	if len(problems) == 0 || r.Verdict == "incomplete" {
		problems = append(problems, problem{"unfinished", "The job could not finish its work. Its log says why."})
	}
	const most = 500 // of keys, which must fit into the issue beside the summary
	return problems[:min(len(problems), most)]
}

// NightlyTitle is the title of the issue about failed nights.
func NightlyTitle(folder string) string {
	return "The nightly AgentOps check" + Of(folder) + " is failing"
}

// KeepIssue keeps one GitHub issue open while the nightly job fails. An edit notifies nobody, so what is new since the
// last night is also a comment.
func (j *Job) KeepIssue(ctx context.Context, failed bool) error {
	service := j.gitHubAPI()
	marker := Marker("nightly", j.folder)
	open, err := findPost(ctx, service, "/issues", url.Values{"creator": {jobAuthor}, "state": {"open"}}, marker)
	if err != nil || open == nil && !failed {
		return err
	}
	problems := j.readReport().problems()
	update := postUpdate{Body: j.issueBody(marker, problems)}
	if open == nil {
		update.Title = NightlyTitle(j.folder)
		return service.call(ctx, http.MethodPost, "/issues", update, nil)
	}
	news := newSince(open.Body, problems)
	if !failed {
		news, update = "The check passes again.\n", postUpdate{State: "closed"}
	}
	issue := fmt.Sprintf("/issues/%d", open.Number)
	if news != "" {
		comment := postUpdate{Body: news + "\n" + j.runLink() + "\n"}
		if err := service.call(ctx, http.MethodPost, issue+"/comments", comment, nil); err != nil {
			return err
		}
	}
	return service.call(ctx, http.MethodPatch, issue, update, nil)
}

// issueBody lists the problems' keys on its second line, where the next night finds them.
func (j *Job) issueBody(marker string, problems []problem) string {
	var keys []string
	for _, p := range problems {
		keys = append(keys, p.key)
	}
	summary := strings.TrimPrefix(readOptional(j.reportFile(summaryFile)), j.commentMarker())
	return fmt.Sprintf("%s\n<!-- problems: %s -->\n\nThis is the newest failed night. The issue closes when a night "+
		"passes.%s\n%s\n", marker, strings.Join(keys, " "), summary, j.runLink())
}

// newSince lists the problems that an issue's body does not have, or returns "".
func newSince(body string, problems []problem) string {
	_, rest, _ := strings.Cut(body, "\n")
	keyLine, _, _ := strings.Cut(rest, "\n")
	known := strings.Fields(keyLine)
	added := slices.DeleteFunc(slices.Clone(problems), func(p problem) bool { return slices.Contains(known, p.key) })
	if len(added) == 0 {
		return ""
	}
	const shown = 20
	var news md.Document
	news.Line("**New since the last night**")
	for _, p := range added[:min(len(added), shown)] {
		news.Item("- %s", p.line)
	}
	if len(added) > shown {
		news.Item("- and %d more in the report", len(added)-shown)
	}
	return string(news.Bytes())
}
