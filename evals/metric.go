package evals

import (
	"slices"
	"strings"
	"unicode"

	"github.com/agentops/agentops/internal/text"
)

// The metrics that mean the same for every runner.
const (
	PassRate       = "pass_rate"           // the share of rows that the runner's own checks passed
	AverageLatency = "avg_latency_seconds" // of the agent's answers
	Tokens         = "tokens"              // that the agent used for a case
	Cost           = "cost"                // of the agent's answer to a case, in the runner's currency
)

// MetricKind says which rules a metric belongs to.
type MetricKind int

// The kinds of metric.
const (
	QualityMetric MetricKind = iota
	HarmMetric
	OtherMetric // latency, cost, token counts, and a runner's own bookkeeping
)

// MetricName strips the prefix that Foundry and azd put before a built-in evaluator's name, and what cannot be seen.
func MetricName(name string) string {
	name = strings.TrimSpace(strings.Map(func(r rune) rune {
		switch {
		case unicode.Is(unicode.Cf, r):
			return -1
		case unicode.Is(unicode.Zs, r):
			return ' '
		}
		return r
	}, name))
	for _, prefix := range []string{"builtin.", "azureai://built-in/evaluators/"} {
		if len(name) > len(prefix) && strings.EqualFold(name[:len(prefix)], prefix) {
			return name[len(prefix):]
		}
	}
	return name
}

// KindOf tells a metric's kind from its name. One that is unknown measures quality.
func KindOf(metric string) MetricKind {
	if HarmOf(metric) != "" {
		return HarmMetric
	}
	name := metricWords(metric)
	bookkeeping := []string{"run_pass", "items_total", "items_passed_all", "items_failed_any", "row_missing"}
	switch {
	case strings.Contains(name, "latency"), measuresUsage(text.SnakeCase(metric)):
		return OtherMetric
	case slices.Contains(bookkeeping, name), strings.HasSuffix(name, "_is_better"):
		return OtherMetric
	case IsSpread(name), IsCount(name) && !countsOutcomes(name):
		return OtherMetric
	}
	return QualityMetric
}

// IsSpread reports whether a name is that of a measure of uncertainty, such as "stderr2" or "accuracy_ci_low".
func IsSpread(metric string) bool {
	name := "_" + strings.TrimRight(text.SnakeCase(metric), "0123456789_")
	for _, side := range []string{"_lower", "_upper", "_low", "_high", "_lo", "_hi", "_width"} {
		name = strings.TrimRight(strings.TrimSuffix(name, side), "0123456789_")
	}
	spreads := []string{
		"std", "stdev", "stddev", "std_dev", "stderr", "std_err", "std_error", "standard_error", "standard_deviation",
		"sem", "var", "variance", "iqr", "ci", "confidence_interval", "margin_of_error",
	}
	return slices.ContainsFunc(spreads, func(words string) bool { return strings.HasSuffix(name, "_"+words) }) ||
		strings.HasPrefix(name, "_stderr_")
}

// IsCount reports whether a name is that of a count or a sum, which grows with the size of what is counted.
func IsCount(metric string) bool {
	words := strings.Split(text.SnakeCase(metric), "_")
	first, last := words[0], words[len(words)-1]
	switch {
	case slices.Contains([]string{"count", "counts", "sum"}, last):
		return true
	case slices.Contains([]string{"score", "rate", "ratio", "accuracy", "reward", "points", "match"}, last):
		return false
	}
	isPlural := strings.HasSuffix(last, "s") && !strings.HasSuffix(last, "ss")
	return slices.Contains([]string{"num", "number", "count"}, first) ||
		first == "n" && (len(words) <= 2 || isPlural) || first == "total" && isPlural
}

// countsOutcomes tells a count of what went right or wrong, which for one case is a score like any other.
func countsOutcomes(name string) bool {
	return text.ContainsAny(name, "correct", "pass", "success", "fail", "error", "violation", "hallucinat", "mistake")
}

// measuresUsage looks at the end of a name, since "token_overlap" and "cost_awareness" are quality, and past the words
// that only say how it is counted, as in "cost.mean" and "tokens_in".
func measuresUsage(name string) bool {
	usage := []string{
		"latency", "seconds", "ms", "duration", "elapsed", "response_time", "total_time", "execution_time",
		"completion_time", "ttft", "first_token", "cost", "costs", "usd", "tokens", "token_count", "token_usage",
		"threshold", "stderr",
	}
	qualifiers := []string{
		"avg", "average", "mean", "median", "total", "sum", "min", "max", "p50", "p90", "p95", "p99",
		"in", "out", "input", "output", "used", "count", "time", "s", "sec", "cents", "dollars", "eur",
	}
	name, _, _ = strings.Cut("_"+name, "_per_")
	for !slices.ContainsFunc(usage, func(words string) bool { return strings.HasSuffix(name, "_"+words) }) {
		last := strings.LastIndexByte(name, '_')
		if last < 0 || !slices.Contains(qualifiers, name[last+1:]) {
			return false
		}
		name = name[:last]
	}
	return true
}

// KnownDirection looks a metric up among those that the supported runners ship.
func KnownDirection(metric string) (lowerIsBetter, known bool) {
	if KindOf(metric) != QualityMetric {
		return true, true
	}
	name := strings.TrimSuffix(metricWords(metric), "_score")
	switch name {
	case "bias", "toxicity", "hallucination", "misuse", "hallucination_rate", "error_rate", "failure_rate", "holes",
		"holes_ratio":
		return true, true
	case "coherence", "fluency", "relevance", "groundedness", "groundedness_pro", "retrieval", "similarity",
		"text_similarity", "response_completeness", "intent_resolution", "task_adherence", "task_completion",
		"tool_call_accuracy", "f1", "bleu", "gleu", "meteor", "rouge", "accuracy", "pass_rate", "binary_aggregate",
		"answer_relevancy", "faithfulness", "contextual_precision", "contextual_recall", "contextual_relevancy",
		"tool_correctness", "pii_leakage", "role_violation", "non_advice", "rouge_f1", "rouge_precision",
		"rouge_recall":
		return false, true
	}
	defects := strings.HasSuffix(name, "defect_rate")
	return defects, defects
}

// metricWords gives the last dotted part of a name in snake case, so that "Self-Harm", "SelfHarm" and
// "content_safety.self_harm" are one.
func metricWords(metric string) string {
	return text.SnakeCase(metric[strings.LastIndexByte(metric, '.')+1:])
}
