package cockpit

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/reporters/summary"
	"github.com/agentops/agentops/sources/results"
)

const metricsPerPage = 5

// runSummary is a run without its rows, as /api/eval-runs gives it.
type runSummary struct {
	ID          string             `json:"run_id"`
	Time        summary.Stamp      `json:"timestamp"`
	Target      string             `json:"target"`
	Dataset     string             `json:"dataset"`
	Passed      *bool              `json:"passed"`
	ItemsTotal  int                `json:"items_total"`
	ItemsPassed int                `json:"items_passed_all"`
	Metrics     map[string]float64 `json:"metrics"`
	Href        string             `json:"url"`
	Error       string             `json:"error,omitempty"`

	Series, Version string `json:"-"`
	Outcome         item   `json:"-"`
}

func summarize(listed results.Listed, handle own) runSummary {
	run, err := listed.Load()
	if err != nil {
		s := summaryOf(listed.Head, handle)
		s.Passed, s.Outcome, s.Error = nil, item{Tone: critical, Label: "Corrupt"}, err.Error()
		return s
	}
	return summaryOf(run, handle)
}

func summaryOf(run *evals.Run, handle own) runSummary {
	s := runSummary{
		ID: run.ID, Time: summary.Stamp{Time: run.Time}, Target: run.Target.Raw, Dataset: run.Dataset,
		ItemsTotal: run.ItemsTotal, ItemsPassed: run.ItemsPassed, Metrics: run.Metrics, Href: runHref(string(handle)),
		Series:  cmp.Or(joined(" on ", evals.Agent(run.Target), run.Dataset), run.Runner),
		Version: versionOf(run), Outcome: outcomeOf(run),
	}
	if run.Verdict != evals.VerdictUnknown {
		s.Passed = new(run.Verdict == evals.VerdictPassed)
	}
	return s
}

// Value is a metric as a table's cell.
func (s runSummary) Value(metric string) string {
	if value, has := s.Metrics[metric]; has {
		return fixed(value)
	}
	return "–"
}

type runsView struct {
	Total   int
	Pager   pager
	Notices []item
	Picker  *picker
	Metrics []string
	Rows    []runSummary
}

func (s snapshot) runsPage(number int) runsView {
	const mostNamed = 50
	l, set := s.listing(), s.runs()
	pages := paginate(len(l.runs), number)
	view := runsView{Total: len(l.runs), Pager: pages, Notices: slices.Concat(set.faults, unreadableNotices(l.unreadable, mostNamed))}
	for _, run := range l.runs[pages.first:pages.end] {
		summary := run.summary()
		summary.Outcome = set.outcome(run.Head, summary.Outcome)
		view.Rows = append(view.Rows, summary)
	}
	view.Metrics = commonMetrics(view.Rows)
	if len(l.runs) > 1 {
		earlier, has := l.before(pages.first)
		if !has { // any other run is a better start than the same one twice
			earlier = l.runs[(pages.first+1)%len(l.runs)]
		}
		view.Picker = l.picker(earlier, l.runs[pages.first])
	}
	return view
}

// commonMetrics picks the columns that leave the fewest cells empty.
func commonMetrics(runs []runSummary) []string {
	uses := map[string]int{}
	for _, run := range runs {
		for metric := range run.Metrics {
			uses[metric]++
		}
	}
	metrics := slices.SortedFunc(maps.Keys(uses), func(a, b string) int { return cmp.Or(uses[b]-uses[a], byKind(a, b)) })
	return metrics[:min(len(metrics), metricsPerPage)]
}

// byKind puts quality before harms, and those before latency and cost.
func byKind(a, b string) int {
	return cmp.Or(cmp.Compare(evals.KindOf(a), evals.KindOf(b)), strings.Compare(a, b))
}

type runView struct {
	ID      string
	Outcome item
	Facts   []figure
	Links   []item
	Notices []item
	Scores  []score
	Fallen  []evals.MetricChange
	Worst   rowsView
	Report  string
}

func (s snapshot) run(position int) (runView, error) {
	all, set := s.listing(), s.runs()
	run, err := all.runs[position].Load()
	if err != nil {
		return runView{}, err
	}
	view := runView{ID: run.ID, Outcome: outcomeOf(run), Worst: set.worstRows(run), Facts: []figure{
		{"Agent", evals.Agent(run.Target)}, {"Version", versionOf(run)}, {"Dataset", run.Dataset}, {"Time", clock(run.Time)},
		{"Rows passed", fmt.Sprintf("%d of %d", run.ItemsPassed, run.ItemsTotal)}, {"Rows errored", run.Completeness().Errored},
		{"Unfinished", run.Unfinished}, {"Runner", run.Runner}, {"File", run.File},
	}}
	if earlier, has := all.before(position); has {
		query := url.Values{"before": {string(earlier.Handle)}, "after": {string(all.runs[position].Handle)}}
		view.Links = append(view.Links, item{Label: "Compare with the run before", Href: "/compare?" + query.Encode()})
	}
	if twin := cmp.Or(run.CloudEvaluation, run.AzdEvaluation); twin != nil && strings.HasPrefix(twin.ReportURL, "https://") {
		view.Links = append(view.Links, item{Label: "Open in Foundry", Href: address(twin.ReportURL)})
	}
	assessment, charted := set.assessment(run)
	if !charted {
		view.Notices = []item{{Tone: info, Label: "No baseline shown", Detail: "This run is older than the charts reach. Compare it with another to see how it moved."}}
	}
	for _, metric := range slices.SortedFunc(slices.Values(run.MetricNames()), byKind) {
		view.Scores = append(view.Scores, set.score(point{run, assessment, view.Outcome}, metric))
	}
	slices.SortStableFunc(view.Scores, func(a, b score) int { return troubleFirst(a.Standing, b.Standing) })
	view.Outcome, view.Fallen = withRegression(view.Outcome, assessment), fallenRows(run, assessment.Changes)
	view.Report = runnerReport(s.workspace, run)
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
