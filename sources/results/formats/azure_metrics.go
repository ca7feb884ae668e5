package formats

import (
	"slices"
	"strings"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/text"
)

// isAzureDetail knows the outputs that are about a score, and are not one.
func isAzureDetail(name string) bool {
	return text.EndsWithAny(name, "reason", "threshold", "_tokens", "_model", "_sample_input", "_sample_output",
		"_passed",
		"_details", "_properties", "binary_aggregate", "line_number", "higher_is_better", "row_missing")
}

// azureMetricKey joins the spellings of one measurement, such as a harm's label and score.
func azureMetricKey(key string) string {
	if harm := evals.HarmOf(key); harm != "" && !strings.HasSuffix(key, "_defect_rate") {
		return harm
	}
	return strings.Replace(key, "groundedness_pro_label", "groundedness_pro_passing_rate", 1)
}

// azureSubject is what a score shares with its twins, its outcome and its reason: "<alias>.<metric>", or the alias
// alone for an evaluator's main score.
func azureSubject(key string) string {
	subject := strings.TrimSuffix(strings.Replace(azureMetricKey(key), ".gpt_", ".", 1), "_score")
	alias, rest, _ := strings.Cut(subject, ".")
	if rest == alias || rest == "passed" || azureName(subject) == alias {
		return alias
	}
	return subject
}

// azureName is a key's last part, or the alias of a custom evaluator that returns just a score.
func azureName(key string) string {
	alias, rest, _ := strings.Cut(key, ".")
	if slices.Contains([]string{"score", "value", "result", "output"}, rest) {
		return alias
	}
	return key[strings.LastIndexByte(key, '.')+1:]
}

// nameMetrics renames the columns from "<alias>.<metric>" to the metric, and fills in the aggregates and directions.
func (r *azureReader) nameMetrics(run *evals.Run) {
	byName := map[string][]string{}
	keys := r.metricKeys()
	for key := range keys {
		if !isAzureTwin(key, keys) {
			name := azureName(strings.Replace(key, ".gpt_", ".", 1))
			byName[name] = append(byName[name], key)
		}
	}
	run.Metrics, run.LowerIsBetter = map[string]float64{}, map[string]bool{}
	columns := map[string]*evals.Scores{}
	for name, keys := range byName {
		for _, key := range keys {
			unique := name
			if len(keys) > 1 && !strings.HasPrefix(key, name+".") {
				unique = key
			}
			column := r.Rows.Scores[key]
			if column != nil {
				columns[unique] = column
			}
			// The stored mean takes in what a failed grader scored 0.
			if value, ok := r.stored[key]; ok && (column == nil || !slices.Contains(column.Errored, true)) {
				run.Metrics[unique] = value
			}
			if lower, shown := r.directionOf(azureSubject(key)); shown {
				run.LowerIsBetter[unique] = lower
			}
		}
	}
	r.Rows.Scores = columns
}

func (r *azureReader) directionOf(subject string) (lowerIsBetter, shown bool) {
	if lower, said := r.lowerIsBetter[subject]; said {
		return lower, true
	}
	return r.votes[subject] > 0, r.votes[subject] != 0
}

// metricKeys returns the keys of the aggregates and the columns that hold scores.
func (r *azureReader) metricKeys() map[string]bool {
	keys := map[string]bool{}
	for key := range r.stored {
		if !isAzureDetail(key) {
			keys[key] = true
		}
	}
	answered := map[string]bool{} // by alias
	for key, column := range r.Rows.Scores {
		alias, _, _ := strings.Cut(key, ".")
		answered[alias] = answered[alias] || slices.Contains(column.Errored, false)
	}
	for key, column := range r.Rows.Scores {
		alias, _, _ := strings.Cut(key, ".")
		_, scored := evals.Mean(column.Values)
		_, known := evals.KnownDirection(azureName(key))
		// Any other column is a custom evaluator's text, unless that evaluator failed on every row.
		if scored || known || !answered[alias] {
			keys[key] = true
		} else {
			delete(keys, key)
		}
	}
	return keys
}

// isAzureTwin reports whether another of the keys measures the same thing.
func isAzureTwin(key string, keys map[string]bool) bool {
	alias, rest, _ := strings.Cut(key, ".")
	switch {
	case strings.Contains(key, ".gpt_") && keys[strings.Replace(key, ".gpt_", ".", 1)]:
		return true
	case strings.HasSuffix(key, "_score"):
		return keys[strings.TrimSuffix(strings.Replace(key, ".gpt_", ".", 1), "_score")]
	case rest == "passed":
		return keys[alias+".score"]
	case rest == "pass_rate":
		return keys[alias+".score"] || keys[alias+".passed"]
	}
	return false
}
