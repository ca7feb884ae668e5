package cockpit

import (
	"errors"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/reporters/html"
	"github.com/agentops/agentops/rules"
)

// selfContained checks that a report needs no other file.
func selfContained(t *testing.T, report string) markup {
	t.Helper()
	page := markup{t, withoutAssets(report)}
	for _, link := range regexp.MustCompile(`(?:href|src|action)="([^"]*)"`).FindAllStringSubmatch(page.text, -1) {
		anchor, inside := strings.CutPrefix(link[1], "#")
		if inside && strings.Count(page.text, ` id="`+anchor+`"`) != 1 {
			t.Errorf("%s does not lead to exactly one place", link[0])
		} else if !inside && !regexp.MustCompile(`^href="(https://|data:)`).MatchString(link[0]) {
			t.Errorf("%s needs another file", link[0])
		}
	}
	return page
}

func TestReport(t *testing.T) {
	s := newSite(t).steady().doctor(2 * day).regress()
	result := s.analyze(0)
	unrecorded := selfContained(t, s.report(result, ".")).
		has("<h1>Blocked</h1>", `<svg class="plot"`, "New: groundedness fell", "Open for 2 days", "Question 0?").
		has(">15 Jan 2027, 12:00 UTC</time></span>", "Content-Security-Policy")

	s.record(result)
	s.doctor(-time.Second) // a check beside this one
	if withoutAssets(s.report(result, ".")) != unrecorded.text {
		t.Error("the report depends on whether its own check is in the history")
	}
}

func TestReportOfSomeCategories(t *testing.T) {
	s := newSite(t).steady().regress()
	result := s.analyze(0, func(o *analyzer.Options) { o.Categories = []rules.Category{rules.Security} })
	selfContained(t, s.report(result, ".")).has("<h1>Checked in part</h1>").lacks("Release checks")
}

func TestReportOfSeveralWorkspaces(t *testing.T) {
	report := func(workspaces ...analyzer.WorkspaceResult) markup {
		data, err := html.Report(workspaces, nil, true)
		must(t, err)
		return selfContained(t, string(data))
	}
	fine := analyzer.WorkspaceResult{Path: "fine", Result: newSite(t).steady().analyze(0)}
	worse := analyzer.WorkspaceResult{Path: "worse", Result: newSite(t).steady().regress().analyze(0)}
	broken := analyzer.WorkspaceResult{Path: "broken", Err: errors.New("agent.yaml:3: unknown key")}
	report(fine, worse, broken).has("<title>Incomplete · 3 workspaces", "fine: Ready with warnings", "worse: Blocked",
		"broken: Incomplete", "agent.yaml:3: unknown key")

	// With no eval the gate passes, and yet nothing may be released.
	report(fine, analyzer.WorkspaceResult{Path: "new", Result: newSite(t).analyze(0)}).
		has("<title>Blocked · 2 workspaces", "Gate: Pass (2 workspaces")
}
