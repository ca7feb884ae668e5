package html

import (
	"cmp"
	"fmt"
	"html/template"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/reporters/summary"
)

const metricsPerPage = 5

// RunSummary is a run without its rows.
type RunSummary struct {
	ID, Series, Version     string
	Time                    time.Time
	ItemsTotal, ItemsPassed int
	Metrics                 map[string]float64
	Href                    string
	Outcome                 Item
}

// Summarize describes a run in a list.
func Summarize(run *evals.Run, href string, outcome Item) RunSummary {
	return RunSummary{
		ID: run.ID, Time: run.Time, Version: versionOf(run), Href: href, Outcome: outcome,
		Series:     cmp.Or(joined(" on ", evals.Agent(run.Target), run.Dataset), run.Runner),
		ItemsTotal: run.ItemsTotal, ItemsPassed: run.ItemsPassed, Metrics: run.Metrics,
	}
}

// Value is a metric as a table's cell.
func (s RunSummary) Value(metric string) string {
	if value, has := s.Metrics[metric]; has {
		return fixed(value)
	}
	return "–"
}

// Runs is one page of the list of runs, for the template "runs".
type Runs struct {
	Total   int
	Pager   Pager
	Notices []Item
	Picker  *Picker
	Rows    []RunSummary
}

// Metrics picks the columns that leave the fewest cells empty.
func (r Runs) Metrics() []string {
	uses := map[string]int{}
	for _, run := range r.Rows {
		for metric := range run.Metrics {
			uses[metric]++
		}
	}
	commonFirst := func(a, b string) int { return cmp.Or(uses[b]-uses[a], byKind(a, b)) }
	metrics := slices.SortedFunc(maps.Keys(uses), commonFirst)
	return metrics[:min(len(metrics), metricsPerPage)]
}

// Picker is the form that chooses two runs.
type Picker struct {
	Before, After Option
	Options       func() (template.HTML, error) // see DrawOptions
}

// Option is a run in a list of choices.
type Option struct {
	Handle trusted
	Label  string
}

// NewOption takes the run's name in addresses, which must hold no secret.
func NewOption(handle string, run *evals.Run) Option {
	return Option{trusted(handle), joined(" · ", run.ID, evals.Versioned(run.Target))}
}

// DrawOptions draws the choices of a Picker. A thousand take most of a page's time, so they are worth keeping.
func DrawOptions(options []Option) (template.HTML, error) {
	return builtIn.fragment("options", options)
}

// Run is a run's page, for the template "run". The caller adds what takes a read of its files.
type Run struct {
	ID      string
	Outcome Item
	Facts   []Figure
	Links   []Item
	Notices []Item
	Scores  []scoreView
	Fallen  []evals.MetricChange // with no text yet
	Worst   Rows                 // likewise
	Report  string               // the runner's own
}

// NewRun lays out a run and its place on the charts.
func NewRun(run *evals.Run, point analyzer.Point) Run {
	view := Run{ID: run.ID, Outcome: RunBadge(point), Fallen: fallen(point), Worst: worstRows(run, point)}
	view.Facts = []Figure{
		{"Agent", evals.Agent(run.Target)}, {"Version", versionOf(run)}, {"Dataset", run.Dataset},
		{"Time", clock(run.Time)}, {"Rows passed", fmt.Sprintf("%d of %d", run.ItemsPassed, run.ItemsTotal)},
		{"Rows errored", run.Completeness().Errored}, {"Unfinished", run.Unfinished},
		{"Runner", run.Runner}, {"File", run.File},
	}
	if url := summary.ReportURL(run); strings.HasPrefix(url, "https://") {
		view.Links = []Item{{Label: "Open in Foundry", Href: address(url)}}
	}
	if !point.Charted {
		view.Notices = []Item{{
			Tone: Info, Label: "No baseline shown",
			Detail: "This run is older than the charts reach. Compare it with another to see how it moved.",
		}}
	}
	for _, score := range point.Scores {
		view.Scores = append(view.Scores, newScoreView(point, score))
	}
	slices.SortStableFunc(view.Scores, func(a, b scoreView) int {
		return cmp.Or(troubleFirst(a.Standing, b.Standing), byKind(a.Metric, b.Metric))
	})
	return view
}

// fallen returns copies of the changes behind a run's findings that have rows to show.
func fallen(point analyzer.Point) []evals.MetricChange {
	var changes []evals.MetricChange
	for _, f := range point.Findings {
		if f.Change != nil && len(f.Change.Rows) > 0 {
			changes = append(changes, evals.MetricChange{Metric: f.Change.Metric, Rows: slices.Clone(f.Change.Rows)})
		}
	}
	return changes
}
