package cockpit

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/history"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/internal/redact"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/reporters/summary"
)

type reportView struct {
	Summary *verdictView // of several workspaces
	Parts   []overview
}

// Report is the html format: one file that needs no other, about one workspace or those of a recursive run.
func Report(visits []analyzer.WorkspaceResult, recursive bool) ([]byte, error) {
	var view reportView
	var frame page
	worst := verdictView{item: item{Detail: "Gate: " + summary.Overall(visits) + "."}}
	for i, visit := range summary.WorstFirst(visits) {
		part := overview{Anchor: fmt.Sprintf("w%d-", i+1)}
		if r := visit.Result; r != nil {
			frame = page{Project: filepath.Base(r.Workspace), Now: r.GeneratedAt}
			if err := part.addResult(r); err != nil {
				return nil, err
			}
		}
		if visit.Err != nil {
			part.Verdict = verdictView{item: item{Tone: critical, Label: summary.Word(analyzer.Incomplete), Detail: visit.Err.Error()}}
		}
		if recursive {
			part.Path = visit.Path
		}
		verdict := part.Verdict
		if i == 0 || verdict.Tone.weight() > worst.Tone.weight() {
			worst.Tone, worst.Label = verdict.Tone, verdict.Label
		}
		worst.Reasons = append(worst.Reasons, item{verdict.Tone, visit.Path + ": " + verdict.Label, verdict.Detail, "#" + part.Anchor})
		view.Parts = append(view.Parts, part)
	}
	frame.Title = worst.Label
	if recursive {
		view.Summary, frame.Project = &worst, text.Count(len(visits), "workspace")
	}
	return frame.render("report", view)
}

// addResult goes by way of the history line, so that the file and the cockpit cannot differ.
func (o *overview) addResult(r *analyzer.Result) error {
	line, err := redact.JSON(history.New(r))
	if err != nil {
		return err
	}
	var workspace fs.FS = embed.FS{} // one that the change removed has no earlier checks
	if dir, err := files.OpenDir(r.Workspace); err == nil {
		defer dir.Close()
		workspace = dir.FS()
	} else if !files.Absent(err) {
		return err
	}
	j := readJournal(workspace, bytes.TrimSpace(line))
	if j.last == nil {
		return errors.New(faultList(j.faults, j.corrupt))
	}
	c := charter{project: r.Signals.Workspace.Project, href: func(*evals.Run) string { return "" }}
	trends := evals.Trends(r.Signals.Evals, c.project.Thresholds, r.Config.Checks.Rules.Policy(), r.Config.Sources.Results.LookbackRuns)
	if o.Trends, err = c.drawTrends(trends); err != nil {
		return err
	}
	o.Notices = j.notices()
	err = o.addCheck(check{journal: j, now: r.GeneratedAt, prefix: o.Anchor})
	o.Verdict.When = clock(r.GeneratedAt) // "a minute ago" would not stay true
	return err
}
