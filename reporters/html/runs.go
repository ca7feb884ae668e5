package html

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/text"
)

const metricsPerPage = 4

// RunSummary is a run without its rows.
type RunSummary struct {
	Name, Handle, Href string
	Series, Version    string
	Time               time.Time
	Made               string // of how many attempts or files, if more than one
	Passed             string // empty if the runner does not say
	Metrics            map[string]float64
	Outcome            Item
}

// Summarize describes a run in a list. Its handle names it in addresses, and must hold no secret.
func Summarize(point analyzer.Point, handle, href string) RunSummary {
	run := point.Run
	s := RunSummary{
		Name: run.ID, Handle: handle, Href: href, Series: point.Series.Label, Version: versionOf(run), Time: run.Time,
		Metrics: run.Metrics, Outcome: runBadge(point),
	}
	if point.IsBaseline {
		s.Name = "Baseline"
	}
	if run.CountsPasses() {
		s.Passed = fmt.Sprintf("%d of %d", run.ItemsPassed, run.ItemsTotal)
	}
	if run.Attempts > 1 {
		s.Made = text.Count(run.Attempts, "attempt")
	}
	if len(run.Parts) > max(run.Attempts, 1) {
		s.Made = joined(" in ", s.Made, text.Count(len(run.Parts), "file"))
	}
	return s
}

func isCommitted(run *evals.Run) bool { return strings.HasPrefix(run.File, ".agentops/baseline/") }

func runName(run *evals.Run) string {
	if isCommitted(run) {
		return "the committed baseline"
	}
	return run.ID
}

// Value is a metric as a table's cell. It is empty if the run lacks it.
func (s RunSummary) Value(metric string) string {
	if value, has := s.Metrics[metric]; has {
		return fixed(value)
	}
	return ""
}

// Runs is one page of the list of runs, for the template "runs".
type Runs struct {
	Address Address // with the filters
	Agents  []string
	Total   int // of those that pass them; 0 unless all have been read
	Pager   Pager
	Notices []Item
	Rows    []RunSummary // the baselines first
}

// IsFiltered reports whether the address narrows the list.
func (r Runs) IsFiltered() bool {
	return r.Address.Get("agent")+r.Address.Get("from")+r.Address.Get("to") != ""
}

// CountsPasses reports whether any run on the page does.
func (r Runs) CountsPasses() bool {
	return slices.ContainsFunc(r.Rows, func(run RunSummary) bool { return run.Passed != "" })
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
	return slices.SortedFunc(slices.Values(metrics[:min(len(metrics), metricsPerPage)]), byKind)
}
