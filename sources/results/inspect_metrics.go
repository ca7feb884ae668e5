package results

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agentops/agentops/evals"
)

type inspectResults struct {
	Total     int  `json:"total_samples"`
	Completed *int `json:"completed_samples"`
	Scores    []struct {
		Name     string `json:"name"`
		Scorer   string `json:"scorer"`
		Reducer  string `json:"reducer"`
		Unscored int    `json:"unscored_samples"`
		Metrics  map[string]struct {
			Value *float64 `json:"value"`
		} `json:"metrics"`
	} `json:"scores"`
}

// addUnlogged adds the rows that only the totals tell of, if some errored: a log may be written without its samples.
func (r *inspectReader) addUnlogged(total, completed int) {
	unscored := 0
	for _, s := range r.results.Scores {
		unscored = max(unscored, s.Unscored)
	}
	errored := total - completed + unscored - count(r.Rows.Errored)
	if errored <= 0 || r.details != nil {
		return
	}
	var missing row
	for len(r.Rows.Index) < total && r.Err() == nil {
		missing.Reset(len(r.Rows.Index))
		missing.Errored, errored = errored > 0, errored-1
		r.add(&missing)
	}
}

// nameMetrics keeps a scorer's column only for the metrics that are its mean.
func (r *inspectReader) nameMetrics(run *evals.Run) {
	run.Metrics, run.LowerIsBetter = map[string]float64{}, map[string]bool{}
	columns := map[string]*evals.Scores{}
	for _, s := range r.results.Scores {
		s.Name, s.Scorer = evals.MetricName(s.Name), evals.MetricName(s.Scorer)
		column := cmp.Or(r.Rows.Scores[s.Scorer+"/"+s.Name], r.Rows.Scores[s.Name])
		kept := len(columns)
		for kind, metric := range s.Metrics {
			if endsWithAny("_"+kind, "_stderr", "_std", "_var") {
				continue
			}
			name := strings.TrimSuffix(s.Name+"."+kind+"."+s.Reducer, ".")
			if metric.Value != nil {
				setNumber(run.Metrics, name, *metric.Value)
			}
			if column != nil && slices.Contains([]string{"accuracy", "mean"}, kind) && cmp.Or(s.Reducer, "mean") == "mean" {
				columns[name] = column
			}
			if column != nil && kind == "mean" && evals.HarmOf(s.Name) != "" { // a harm is judged by its worst row
				columns[s.Name] = column
			}
			if lower, known := evals.KnownDirection(s.Name); known && kind == "mean" {
				run.LowerIsBetter[name] = lower
			}
		}
		if column != nil && len(columns) == kept { // its unscored rows must still count
			for i, errored := range column.Errored {
				r.Rows.Errored[i] = r.Rows.Errored[i] || errored
			}
		}
	}
	r.Rows.Scores = columns
}
