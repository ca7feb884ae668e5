package html

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/history"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/reporters/summary"
)

type reportView struct {
	Summary *Verdict // of several workspaces
	Parts   []Overview
}

// Report is the html format: one file that needs no other, about one workspace or those of a recursive run. A result
// with no entry in changes is shown as a first check.
func Report(
	workspaces []analyzer.WorkspaceResult, changes map[*analyzer.Result]*history.Changes, recursive bool,
) ([]byte, error) {
	var view reportView
	var page Page
	worst := Verdict{Item: Item{Detail: "Gate: " + summary.Overall(workspaces) + "."}}
	for i, w := range summary.WorstFirst(workspaces) {
		part := Overview{Anchor: fmt.Sprintf("w%d-", i+1)}
		if r := w.Result; r != nil {
			page = Page{Project: filepath.Base(r.Workspace), Now: r.GeneratedAt}
			var err error
			since := cmp.Or(changes[r], &history.Changes{})
			part, err = reportPart(Analysis{Result: r, Changes: since, Now: r.GeneratedAt, prefix: part.Anchor})
			if err != nil {
				return nil, err
			}
		}
		if w.Err != nil {
			part.Verdict = Unchecked(w.Err)
		}
		if recursive {
			part.Path = w.Path
		}
		verdict := part.Verdict
		if i == 0 || verdict.Tone.weight() > worst.Tone.weight() {
			worst.Tone, worst.Label = verdict.Tone, verdict.Label
		}
		line := Item{verdict.Tone, w.Path + ": " + verdict.Label, verdict.Detail, "#" + part.Anchor}
		worst.Reasons, view.Parts = append(worst.Reasons, line), append(view.Parts, part)
	}
	page.Title = worst.Label
	if recursive {
		view.Summary, page.Project = &worst, text.Count(len(workspaces), "workspace")
	}
	return page.Render("report", view)
}

func reportPart(a Analysis) (Overview, error) {
	part, err := a.Overview()
	if err == nil && a.Trends != nil {
		part.Trends, err = DrawTrends(a.Trends, func(*evals.Run) string { return "" })
	}
	return part, err
}
