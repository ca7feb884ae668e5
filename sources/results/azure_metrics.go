package results

import (
	"slices"
	"strings"

	"github.com/agentops/agentops/evals"
)

func isAzureDetail(name string) bool {
	return endsWithAny(name, "reason", "threshold", "_tokens", "_model", "_sample_input", "_sample_output", "_passed",
		"_details", "_properties", "binary_aggregate", "line_number")
}

// azureMetricKey joins the spellings of one measurement, such as a harm's label and score.
func azureMetricKey(key string) string {
	if harm := evals.HarmOf(key); harm != "" && !strings.HasSuffix(key, "_defect_rate") {
		return harm
	}
	return strings.Replace(key, "groundedness_pro_label", "groundedness_pro_passing_rate", 1)
}

func azureSubject(key string) string {
	return strings.TrimSuffix(strings.Replace(azureMetricKey(key), ".gpt_", ".", 1), "_score")
}

// nameMetrics renames the columns from "<alias>.<metric>" to the metric, drops twins, and returns the aggregates.
func (r *azureReader) nameMetrics(stored map[string]float64) map[string]float64 {
	keys := map[string]bool{}
	for key := range stored {
		keys[key] = !isAzureDetail(key)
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
		keys[key] = scored || known || !answered[alias]
	}
	aliases := map[string][]string{}
	for key, isMetric := range keys {
		plain := strings.Replace(key, ".gpt_", ".", 1)
		if isTwin := plain != key && keys[plain] || strings.HasSuffix(key, "_score") && keys[azureSubject(key)]; isMetric && !isTwin {
			aliases[azureName(plain)] = append(aliases[azureName(plain)], key)
		}
	}
	metrics, columns := map[string]float64{}, map[string]*evals.Scores{}
	for name, keys := range aliases {
		for _, key := range keys {
			unique := name
			if len(keys) > 1 && !strings.HasPrefix(key, name+".") {
				unique = key
			}
			if value, ok := stored[key]; ok {
				metrics[unique] = value
			}
			if column := r.Rows.Scores[key]; column != nil {
				columns[unique] = column
			}
		}
	}
	r.Rows.Scores = columns
	return metrics
}

// azureName is a key's last part, or the alias of a custom evaluator that returns just a score.
func azureName(key string) string {
	alias, rest, _ := strings.Cut(key, ".")
	if slices.Contains([]string{"score", "value", "result", "output"}, rest) {
		return alias
	}
	return key[strings.LastIndexByte(key, '.')+1:]
}
