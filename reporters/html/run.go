package html

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/reporters/summary"
)

// Run is a run's page, for the template "run".
type Run struct {
	RunSummary
	Links  []Item
	Report string // the runner's own

	Facts     []Figure
	Explained *explanation // nil if there is no baseline
	Findings  []Item       // those that it does not explain
	Scores    []scoreView
	Slices    slicesView
	Cases     casesView
}

// NewRun lays out a run, beside its baseline.
func NewRun(about RunSummary, point analyzer.Point, found *analyzer.Investigation, page CasePage) Run {
	run, d := point.Run, found.Diagnosis
	view := Run{
		RunSummary: about, Cases: newCasesView(found.Cases, page),
		Slices: newSlicesView(found.Cases, d, statusBadge(d).Tone, page.Pager.Address),
	}
	view.Facts = []Figure{
		{"Agent", evals.Agent(run.Target)}, {"Version", about.Version}, {"Model", run.Setup.Model},
		{"Time", clock(run.Time)}, {"Made of", about.Made}, {"Rows passed", about.Passed},
		{"Unfinished", run.Unfinished}, {"Commit", text.Cut(run.Stamp.Commit, 11)},
		{"Runner", run.Runner}, {"File", text.List(filesOf(run))},
	}
	if url := summary.ReportURL(run); strings.HasPrefix(url, "https://") {
		view.Links = []Item{{Label: "Open in Foundry", Href: address(url)}}
	}
	if d.Baseline != nil || d.HasLoss() {
		view.Explained = new(newExplanation(d))
	}
	for _, f := range point.Findings {
		if !slices.Contains(d.Findings, f.ID) {
			badge := findingBadge(f, "")
			view.Findings = append(view.Findings, Item{Tone: badge.Tone, Label: badge.Label, Detail: f.Summary})
		}
	}
	for _, score := range point.Scores {
		view.Scores = append(view.Scores, newScoreView(point, score))
	}
	slices.SortStableFunc(view.Scores, func(a, b scoreView) int {
		return cmp.Or(troubleFirst(a.Standing, b.Standing), byKind(a.Metric, b.Metric))
	})
	return view
}

func filesOf(run *evals.Run) []string {
	var names []string
	for _, part := range run.Parts {
		names = append(names, part.File)
	}
	if !slices.Contains(names, run.File) { // Doctor keeps the attempts in a file of its own
		return []string{run.File}
	}
	return slices.Compact(names)
}
