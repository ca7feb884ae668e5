package cockpit

import (
	"errors"
	"regexp"
	"strings"
	"testing"

	"github.com/agentops/agentops/analyzer"
)

func report(t *testing.T, recursive bool, visits ...analyzer.WorkspaceResult) markup {
	t.Helper()
	data, err := Report(visits, recursive)
	must(t, err)
	page := markup{t, withoutAssets(string(data))}
	for _, link := range regexp.MustCompile(`(?:href|src|action)="([^"]*)"`).FindAllStringSubmatch(page.text, -1) {
		anchor, inside := strings.CutPrefix(link[1], "#")
		if inside && strings.Count(page.text, ` id="`+anchor+`"`) != 1 {
			t.Errorf("%s does not lead to exactly one place", link[0])
		} else if !inside && !strings.HasPrefix(link[0], `href="https://`) && !strings.HasPrefix(link[0], `href="data:`) {
			t.Errorf("%s needs another file", link[0])
		}
	}
	return page
}

func TestReport(t *testing.T) {
	s := newSite(t).steady().doctor(2 * day).regress()
	result := s.analyze(0)
	unrecorded := report(t, false, analyzer.WorkspaceResult{Path: ".", Result: result}).
		has("<h1>Blocked</h1>", `<svg class="plot"`, "New: groundedness fell", "Open for 2 days", "Question 0?", ">15 Jan 2027, 12:00 UTC</time></span>", "Content-Security-Policy")

	s.record(result)
	s.doctor(0) // a run beside this one
	if recorded := report(t, false, analyzer.WorkspaceResult{Path: ".", Result: result}); recorded.text != unrecorded.text {
		t.Error("the report depends on whether its own check is in the history")
	}
}

func TestReportOfSeveralWorkspaces(t *testing.T) {
	report(t, true,
		analyzer.WorkspaceResult{Path: "fine", Result: newSite(t).steady().analyze(0)},
		analyzer.WorkspaceResult{Path: "worse", Result: newSite(t).steady().regress().analyze(0)},
		analyzer.WorkspaceResult{Path: "broken", Err: errors.New("agent.yaml:3: unknown key")},
	).has("<title>Incomplete · 3 workspaces", "fine: Ready with warnings", "worse: Blocked", "broken: Incomplete", "agent.yaml:3: unknown key")

	// With no eval the gate passes, and yet nothing may be released.
	report(t, true, analyzer.WorkspaceResult{Path: "fine", Result: newSite(t).steady().analyze(0)}, analyzer.WorkspaceResult{Path: "new", Result: newSite(t).analyze(0)}).
		has("<title>Blocked · 2 workspaces", "Gate: Pass (2 workspaces")
}
