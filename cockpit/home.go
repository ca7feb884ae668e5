package cockpit

import (
	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/reporters/html"
)

// home is the first page: the project as its files are now.
func (s snapshot) home() (html.Overview, error) {
	view, err := s.overview()
	if guard := s.guard().panel(s.now); guard.Note != "" || len(guard.Items) > 0 {
		view.Setup = append(view.Setup, guard)
	}
	return view, err
}

func (s snapshot) overview() (html.Overview, error) {
	analysis := s.analysis()
	if analysis.err != nil {
		return html.Overview{Verdict: html.Unchecked(analysis.err)}, nil //nolint:nilerr // the page shows it
	}
	found := analysis.Signals.Evals
	isSetUp := analysis.Signals.Workspace.Project.Present || len(found.Runs)+len(found.Unreadable) > 0
	if !isSetUp && len(s.log.Checks)+s.log.Corrupt == 0 && analysis.Verdict() == analyzer.Pass {
		return html.Overview{Verdict: welcome()}, nil
	}
	view, err := html.Analysis{Result: analysis.Result, Changes: analysis.changes, Now: s.now}.Overview()
	if err == nil {
		view.Trends, err = analysis.charts()
	}
	return view, err
}

// welcome stands in for the verdict in a folder that has nothing to give one on.
func welcome() html.Verdict {
	const detail = "This folder has no agentops.yaml, no eval run and no Doctor check."
	return html.Verdict{
		Item: html.Item{Tone: html.Unknown, Label: "Nothing here yet", Detail: detail},
		Commands: []html.Item{
			{Label: "agentops init", Detail: "Set up this folder for an agent."},
			{Label: "agentops demo", Detail: "Or see Doctor catch a regression in a sample project."},
		},
	}
}
