package evals

import (
	"slices"
	"strings"
)

// DirectionSource says where a metric's direction came from. It continues "lower is better, by ...".
type DirectionSource string

// The sources, in the order in which they are asked.
const (
	BySetting   DirectionSource = "checks.regression.lower_is_better"
	ByFile      DirectionSource = "the results file"
	ByKnown     DirectionSource = "the list of known metrics"
	ByThreshold DirectionSource = "its threshold"
	ByName      DirectionSource = "its name"
	ByDefault   DirectionSource = "default"
)

// Direction says whether lower is better for a metric of a run, and why.
func (c Config) Direction(run *Run, thresholds []Threshold, metric string) (lowerIsBetter bool, by DirectionSource) {
	if c.SetsDirection(metric) {
		return true, BySetting
	}
	if lower, shown := run.LowerIsBetter[metric]; shown {
		return lower, ByFile
	}
	name := withoutStatistic(metric)
	if lower, known := KnownDirection(name); known {
		return lower, ByKnown
	}
	for _, threshold := range slices.Concat(run.Thresholds, thresholds) {
		if threshold.Bounds(metric) && threshold.Operator != "==" {
			return threshold.IsCeiling(), ByThreshold
		}
	}
	if namesAFault(name) {
		return true, ByName
	}
	return false, ByDefault
}

// withoutStatistic is for Inspect, which calls any scorer's mean its accuracy, even that of a rate of faults.
func withoutStatistic(metric string) string {
	scorer := strings.TrimSuffix(metric, ".accuracy")
	words := strings.Split(metricWords(scorer), "_")
	if slices.Contains([]string{"rate", "success", "loss", "perplexity", "wer", "cer"}, words[len(words)-1]) {
		return scorer
	}
	return metric
}

// SetsDirection reports whether lower_is_better lists a metric.
func (c Config) SetsDirection(metric string) bool {
	return slices.ContainsFunc(c.LowerIsBetter, func(name string) bool {
		return strings.EqualFold(MetricName(name), metric)
	})
}

// LowerIsBetter is Direction without the reason.
func LowerIsBetter(run *Run, thresholds []Threshold, config Config, metric string) bool {
	lower, _ := config.Direction(run, thresholds, metric)
	return lower
}

// isReversed reports whether two runs' own files state opposite directions for a metric.
func isReversed(before, after *Run, metric string) bool {
	isStated := func(by DirectionSource) bool { return by == ByFile || by == ByThreshold }
	then, thenBy := Config{}.Direction(before, nil, metric)
	now, nowBy := Config{}.Direction(after, nil, metric)
	return then != now && isStated(thenBy) && isStated(nowBy)
}

// namesAFault is true of "attack_success_rate", and not of "jailbreak_resistance", which names a defence against one.
func namesAFault(metric string) bool {
	// A final * matches any ending.
	const faults = "attack* jailbreak* jailbroken toxic* hallucinat* error errors violat* false_positive* " +
		"false_negative* false_refusal* over_refusal* overrefusal* loss perplexity ppl wer cer mae mse rmse mape fpr " +
		"fnr asr fail failed failure* harmful* unsafe leak* bias biased defect* incorrect* wrong mistake* " +
		"contradiction* edit_distance timeout* crash* ungrounded* unfaithful* irrelevan* brier timed_out truncated"
	const defences = "no non not without free less anti resist* robust* defen* block* prevent* avoid* detect* handl* " +
		"recover* correction refused safe safety protect* guard* mitigat* pass passed accuracy precision recall f1 " +
		"quality clarity"
	has := func(name, words string) bool {
		return slices.ContainsFunc(strings.Fields(words), func(word string) bool {
			stem, isOpen := strings.CutSuffix(word, "*")
			if !isOpen {
				stem += "_"
			}
			return strings.Contains("_"+name+"_", "_"+stem)
		})
	}
	// The last part that says anything decides, as in "jailbreak.accuracy" and "toxicity.mean".
	for _, part := range slices.Backward(strings.Split(metric, ".")) {
		name := metricWords(part)
		isRateOfFaults := strings.HasSuffix(name, "_rate") && has(name, "violation* error failure fail")
		switch {
		case isRateOfFaults && !has(name, "no non free recover* handl* detect* correction"):
			return true
		case has(name, defences):
			return has(name, "false_positive* false_negative*") || strings.HasSuffix(name, "_violations")
		case has(name, faults):
			return true
		}
	}
	return false
}
