package cockpit

import (
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/reporters/html"
)

func (s snapshot) runsPage(number int) html.Runs {
	l := s.listing()
	pager := html.Paginate(len(l.runs), number)
	view := html.Runs{Total: len(l.runs), Pager: pager, Notices: html.UnreadableNotices(l.unreadable)}
	for _, run := range l.runs[pager.First:pager.End] {
		view.Rows = append(view.Rows, run.summary().row)
	}
	if len(l.runs) > 1 {
		earlier, has := l.before(pager.First)
		if !has { // any other run is a better start than the same one twice
			earlier = l.runs[(pager.First+1)%len(l.runs)]
		}
		view.Picker = l.picker(earlier, l.runs[pager.First])
	}
	return view
}

func (s snapshot) run(position int) (html.Run, error) {
	l := s.listing()
	run, err := l.runs[position].Load()
	if err != nil {
		return html.Run{}, err
	}
	view := html.NewRun(run, s.analysis().Trends.Point(run))
	if earlier, has := l.before(position); has {
		query := url.Values{"before": {earlier.handle}, "after": {l.runs[position].handle}}
		link := html.Item{Label: "Compare with the run before", Href: "/compare?" + query.Encode()}
		view.Links = slices.Insert(view.Links, 0, link)
	}
	evals.NameCases(run, view.Fallen)
	view.Worst.Inputs = evals.Inputs(run, view.Worst.Positions())
	view.Report = runnerReport(s.workspace, run)
	return view, nil
}

func (s snapshot) compare(first, second listed) (html.Comparison, error) {
	before, err := first.Load()
	if err != nil {
		return html.Comparison{}, err
	}
	after, err := second.Load()
	if err != nil {
		return html.Comparison{}, err
	}
	trends := s.analysis().Trends
	side := func(run *evals.Run, handle string) html.RunSummary {
		return html.Summarize(run, runHref(handle), html.RunBadge(trends.Point(run)))
	}
	view := html.NewComparison(trends.Compare(before, after), side(before, first.handle), side(after, second.handle))
	view.Picker = s.listing().picker(first, second)
	return view, nil
}

// runnerReport is the start of the report.md that Microsoft's runner writes beside a run, if there is one.
func runnerReport(workspace fs.FS, run *evals.Run) string {
	const mostLines = 500
	if path.Base(run.File) != "results.json" {
		return ""
	}
	data, _ := files.ReadText(workspace, path.Join(path.Dir(run.File), "report.md")) // the page is whole without it
	lines := strings.SplitN(strings.TrimSpace(string(data)), "\n", mostLines+1)
	if len(lines) > mostLines {
		lines[mostLines] = "…"
	}
	return strings.Join(lines, "\n")
}
