package formats

import (
	"cmp"
	"maps"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentops/agentops/evals"
)

type inspectResults struct {
	Total         float64        `json:"total_samples"`
	Completed     *float64       `json:"completed_samples"`
	Scores        []inspectScore `json:"scores"`
	EarlyStopping struct {
		Stops []struct{} `json:"early_stops"`
	} `json:"early_stopping"`
}

// inspectScore is the metrics of one scorer, or of one key of its values, under one reducer of epochs.
type inspectScore struct {
	Name     string                   `json:"name"`
	Scorer   string                   `json:"scorer"`
	Reducer  string                   `json:"reducer"`
	Unscored float64                  `json:"unscored_samples"`
	Metrics  map[string]inspectMetric `json:"metrics"`
	Params   struct {
		Model jsontext.Value `json:"model"`
	} `json:"params"`
}

type inspectMetric struct {
	Name   string           `json:"name"`
	Group  string           `json:"group"` // the function that gave it, if that gives several
	Value  *float64         `json:"value"`
	Params inspectArguments `json:"params"`
}

// measuresQuality is false for spreads, shares of categories, counts, sums and the agreement of judges.
func (m inspectMetric) measuresQuality(key string) bool {
	names := []string{key, m.Group, path.Base(m.Name)}
	if m.groupKey() != "" { // it is named after a group of samples
		names = nil
	}
	for _, param := range []string{"metric", "agg"} { // the metric that this one applies
		var applied struct {
			Name string `json:"name"`
		}
		if json.Unmarshal(m.Params[param], &applied) == nil {
			names = append(names, path.Base(applied.Name))
		}
	}
	return !slices.ContainsFunc(names, isInspectStatistic)
}

func isInspectStatistic(name string) bool {
	others := []string{"C", "I", "P", "N", "lower", "upper", "frequency", "krippendorff_alpha"}
	return slices.Contains(others, name) || strings.HasPrefix(name, "frequency_") || evals.IsSpread(name) ||
		evals.IsCount(name)
}

func (m inspectMetric) groupKey() string { return stringIn(m.Params["group_key"]) }

// nameMetrics fills in the aggregates, and gives each the rows that it is the mean of.
func (r *inspectReader) nameMetrics(run *evals.Run) {
	run.Metrics, run.LowerIsBetter = map[string]float64{}, map[string]bool{}
	scorers := map[string][]string{} // that give each name
	for _, score := range r.results.Scores {
		if len(score.Metrics) > 0 && !slices.Contains(scorers[score.Name], score.Scorer) {
			scorers[score.Name] = append(scorers[score.Name], score.Scorer)
		}
	}
	columns := map[string]*evals.Scores{}
	for _, usage := range []string{evals.Tokens, evals.Cost} {
		if column := r.Rows.Scores[usage]; column != nil {
			columns[usage] = column
		}
	}
	named := map[string]bool{} // the scores that have a metric of quality
	for _, score := range r.results.Scores {
		prefix := evals.MetricName(score.Name)
		if len(scorers[score.Name]) > 1 && score.Scorer != score.Name {
			prefix = evals.MetricName(score.Scorer) + "." + prefix
		}
		if r.addMetrics(run, columns, prefix, score) {
			named[prefix] = true
		}
	}
	for _, score := range r.results.Scores {
		r.keepUnnamed(columns, score, named)
	}
	r.Rows.Scores = columns
}

// addMetrics reports whether a score has any metric of quality.
func (r *inspectReader) addMetrics(
	run *evals.Run, columns map[string]*evals.Scores, prefix string, score inspectScore,
) bool {
	added := false
	for _, key := range slices.Sorted(maps.Keys(score.Metrics)) {
		metric := score.Metrics[key]
		if !metric.measuresQuality(key) {
			continue
		}
		isMean := key == "accuracy" || key == "mean"
		stored := math.NaN()
		if metric.Value != nil {
			stored = *metric.Value
		}
		draws := r.drawsOf(score, metric)
		if !isMean && draws.addsUpTo(stored) {
			continue
		}
		name := prefix + "." + key
		if cmp.Or(score.Reducer, "mean") != "mean" { // the default, which only some logs name
			name += "." + score.Reducer
		}
		column, value := draws.explain(stored, isMean)
		setNumber(run.Metrics, name, value)
		added = true
		if column != nil {
			columns[name] = column
		}
		if column != nil && key == "mean" && evals.HarmOf(score.Name) != "" { // a harm's worst row counts
			columns[evals.MetricName(score.Name)] = draws.column
		}
		subject := key
		if key == "mean" {
			subject = evals.MetricName(score.Name)
		}
		if lower, known := evals.KnownDirection(subject); known && !strings.HasSuffix(name, "."+subject) {
			run.LowerIsBetter[name] = lower
		}
	}
	return added
}

// keepUnnamed sees to it that a scorer's failures count, and its scores too if no metric speaks for them.
func (r *inspectReader) keepUnnamed(columns map[string]*evals.Scores, score inspectScore, named map[string]bool) {
	draws := r.drawsOf(score, inspectMetric{})
	if draws.column == nil {
		return
	}
	for position, failed := range draws.column.Errored {
		if failed {
			r.Rows.Ungraded.Set(position, true)
		}
	}
	name := evals.MetricName(score.Name)
	if len(score.Metrics) > 0 && !named[name] && !named[evals.MetricName(score.Scorer)+"."+name] && !draws.hasLabels {
		columns[name+".mean"] = draws.column
	}
}

// drawsOf returns the rows that a metric was worked out from.
func (r *inspectReader) drawsOf(score inspectScore, metric inspectMetric) epochScores {
	whole := evals.MetricName("/" + cmp.Or(score.Scorer, score.Name))
	key := evals.MetricName(whole + "/" + cmp.Or(stringIn(metric.Params["key"]), score.Name))
	if r.Rows.Scores[key] == nil {
		key = whole
	}
	draws := epochScores{samples: r.Rows.ID, reducer: score.Reducer, hasLabels: r.hasLabels[key]}
	own := r.Rows.Scores[key]
	if own == nil || !r.claim(r.Rows.Len()) {
		return draws
	}
	positions, isGroup := r.groupOf(metric)
	draws.column = emptyScores(r.Rows.Len())
	for position := range r.Rows.Len() {
		if _, found := slices.BinarySearch(positions, int32(position)); isGroup && !found {
			continue
		}
		if position < len(own.Values) {
			draws.column.Values[position] = own.Values[position]
		}
		draws.column.Errored[position] = erroredAt(own, position) || erroredAt(r.Rows.Scores[whole], position)
	}
	return draws
}

// groupOf returns the rows of one group of a grouped() metric.
func (r *inspectReader) groupOf(metric inspectMetric) (positions []int32, isGroup bool) {
	key := metric.groupKey()
	if key == "" || metric.Name == cmp.Or(stringIn(metric.Params["all_label"]), "all") {
		return nil, false
	}
	before, after, _ := strings.Cut(stringIn(metric.Params["name_template"]), "{group_name}")
	value := strings.TrimSuffix(strings.TrimPrefix(metric.Name, before), after)
	if value == "True" || value == "False" { // as Python writes them
		value = strings.ToLower(value)
	}
	return r.Rows.Tags[evals.Tag{Key: key, Value: value}], true
}

func emptyScores(rows int) *evals.Scores {
	return &evals.Scores{Values: slices.Repeat([]float64{math.NaN()}, rows), Errored: make([]bool, rows)}
}

func erroredAt(column *evals.Scores, position int) bool {
	return column != nil && position < len(column.Errored) && column.Errored[position]
}
