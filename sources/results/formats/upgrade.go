package formats

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/agentops/agentops/evals"
)

// upgradeMetrics gives a baseline of format 1 the metrics that its run would be read with today.
func upgradeMetrics(run *evals.Run, columns map[string]*evals.Scores) {
	names := slices.Concat(slices.Collect(maps.Keys(run.Metrics)), slices.Collect(maps.Keys(columns)))
	slices.Sort(names)
	for _, old := range slices.Compact(names) {
		name := currentName(run, old, columns[old])
		rename(run.Metrics, old, name)
		rename(run.LowerIsBetter, old, name)
		rename(columns, old, name)
	}
	switch run.Runner {
	case "promptfoo":
		upgradeSums(run, columns)
	case "deepeval":
		maps.DeleteFunc(run.Metrics, func(name string, _ float64) bool { return columns[name] != nil })
		upgradePasses(run, columns)
	case "azure-ai-evaluation":
		upgradePasses(run, columns)
	}
}

// upgradeSums makes each named score the mean of its rows, or drops the rows if they cannot be made means.
func upgradeSums(run *evals.Run, columns map[string]*evals.Scores) {
	for name, column := range columns {
		stored := run.Metrics[name]
		mean, _ := evals.Mean(column.Values)
		holdsSums := !nearly(mean, stored) && slices.ContainsFunc(column.Values, func(v float64) bool { return v > 1 })
		if divideSums(column, stored) || !holdsSums {
			delete(run.Metrics, name)
		} else {
			delete(columns, name)
		}
	}
}

// upgradePasses takes back the failure of a row that an evaluator failed on.
func upgradePasses(run *evals.Run, columns map[string]*evals.Scores) {
	passes := columns[evals.PassRate]
	if passes == nil {
		return
	}
	for _, column := range columns {
		for position, errored := range column.Errored {
			if errored && position < len(passes.Values) && passes.Values[position] == 0 {
				passes.Values[position] = math.NaN()
			}
		}
	}
	delete(run.Metrics, evals.PassRate)
	if run.Verdict == evals.VerdictSomeRowsFailed && !slices.Contains(passes.Values, 0) {
		run.Verdict = evals.VerdictPassed
	}
}

// currentName is empty for what is no longer a metric.
func currentName(run *evals.Run, name string, column *evals.Scores) string {
	parts := strings.Split(name, ".")
	last := parts[len(parts)-1]
	switch run.Runner {
	case "inspect":
		if len(parts) > 1 && isInspectStatistic(parts[1]) {
			return ""
		}
		if len(parts) > 2 && last == "mean" {
			return strings.TrimSuffix(name, ".mean")
		}
	case "promptfoo", "deepeval":
		if name == evals.Cost || name == evals.Tokens {
			return name + teamsOwn
		}
		if column == nil && run.Metrics[name] > 1 && name != evals.AverageLatency { // a derived sum
			return ""
		}
	case "azure-ai-evaluation":
		if last == "passed" || last == evals.PassRate && len(parts) > 1 {
			return ""
		}
	}
	return name
}

func rename[V any](values map[string]V, old, name string) {
	value, found := values[old]
	delete(values, old)
	if found && name != "" {
		values[name] = value
	}
}
