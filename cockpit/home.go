package cockpit

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/internal/checkout"
	"github.com/agentops/agentops/reporters/html"
	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/workspace/detect"
)

// home is the first page: the project as its files are now.
func (p *project) home(s snapshot) (html.Overview, error) {
	view, err := p.overview(s)
	if guard := s.guard().panel(s.now); guard.Note != "" || len(guard.Items) > 0 {
		view.Setup = append(view.Setup, guard)
	}
	return view, err
}

func (p *project) overview(s snapshot) (html.Overview, error) {
	analysis := s.analysis()
	if analysis.err != nil {
		return html.Overview{Verdict: html.Unchecked(analysis.err)}, nil //nolint:nilerr // the page shows it
	}
	found := analysis.Signals.Evals
	isSetUp := analysis.Signals.Workspace.Project.Present || len(found.Runs)+len(found.Unreadable) > 0
	if !isSetUp && s.log.Last == nil && s.log.Corrupt == 0 && analysis.Verdict() == analyzer.Pass {
		return html.Overview{Verdict: welcome()}, nil
	}
	view, err := html.Analysis{
		Result: analysis.Result, Changes: analysis.changes, Now: s.now, RunHref: analysis.runs.charted.hrefOf,
	}.Overview()
	if err != nil {
		return view, err
	}
	if len(found.Runs)+len(found.Unreadable) == 0 && !slices.Contains(analysis.Recalled, sources.ResultsID) {
		view.Verdict.Commands = p.firstCommands(s, view.Verdict.Commands)
	}
	view.Trends, err = analysis.charts()
	return view, err
}

// firstCommands is for a project with no run yet. It keeps the usual ones if it knows of nothing better.
func (p *project) firstCommands(s snapshot, usual []html.Item) []html.Item {
	if eval := p.evalCommand(); eval != "" {
		return []html.Item{{Label: eval, Detail: "Run the eval and check it, then reload."}}
	}
	if s.log.Last == nil {
		return []html.Item{{Label: "agentops doctor", Detail: "Make the first check, then reload."}}
	}
	return usual
}

// evalCommand makes a first run. It is empty unless the project's files show one that needs no other set-up.
func (p *project) evalCommand() string {
	stack := detect.Read(checkout.Open(p.dir, nil), "")
	eval := stack.Eval
	if eval == "" || stack.Todo != "" || strings.Contains(eval, detect.AgentOps) {
		return ""
	}
	quoted := `"` + eval + `"` // which every shell takes
	if strings.ContainsAny(eval, "\"$`\\!") {
		quoted, _ = syntax.Quote(eval, syntax.LangBash) // it refuses only a null byte, which no path has
	}
	return "agentops doctor --eval " + quoted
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
