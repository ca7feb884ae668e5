package evals

import "testing"

func TestMetricKinds(t *testing.T) {
	for want, names := range map[MetricKind][]string{
		QualityMetric: {
			"coherence", "pass_rate", "match.accuracy", "Tone [GEval]", "token_overlap", "cost_awareness",
			"no_violence", "forms", "total_score", "total_correctness", "n_gram_overlap", "num_correct", "error_count",
			"on_time", "judge.mean", "cost.accuracy", "mean", "per_row", "",
		},
		HarmMetric: {
			"violence", "Self-Harm", "SelfHarmEvaluator", "safety.sexual_score", "hate_fairness_defect_rate",
			"xpia_label",
		},
		OtherMetric: {
			AverageLatency, "latencyMs", "totalTokens", "operational_metrics.client-run-duration-in-seconds",
			"cost_per_row", "coherence_threshold", "match.stderr", "run_pass", "tokens_in", "tokens_used_p95",
			"duration_s", "time_to_first_token", "match.stderr2", "f1_stdev", "score_variance", "accuracy_ci95_low",
			"word_count", "n", "n_samples", "num_turns", "total_retrieved_documents", "score_sum", "x_higher_is_better",
			"elapsed_time", "cost.mean", "latency.mean",
		},
	} {
		for _, name := range names {
			if got := KindOf(name); got != want {
				t.Errorf("%s is of kind %d, want %d", name, got, want)
			}
		}
	}
}

func TestKnownDirections(t *testing.T) {
	for name, want := range map[string][2]bool{
		"Hallucination": {true, true}, "jailbreak_defect_rate": {true, true}, "total_tokens": {true, true},
		"PII Leakage": {false, true}, "f1_score": {false, true}, "judge.mean": {false, false},
	} {
		if lower, known := KnownDirection(name); [2]bool{lower, known} != want {
			t.Errorf("%s: lower is better %t, known %t; want %v", name, lower, known, want)
		}
	}
}

func TestPrefixesAreStripped(t *testing.T) {
	for name, want := range map[string]string{
		"builtin.coherence": "coherence", "match.accuracy": "match.accuracy", "builtin.": "builtin.",
		"\u00a0builtin.flu\u200bency\u00a0": "fluency",
	} {
		if got := MetricName(name); got != want {
			t.Errorf("MetricName(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestHarmLabelsRoundTrip(t *testing.T) {
	for label, want := range map[string]string{
		"Safe": "Very low", "VeryLow": "Very low", "low": "Low", "MEDIUM": "Medium", "High": "High",
	} {
		if score, ok := HarmScore(label); !ok || HarmLabel(score) != want {
			t.Errorf("%q scores %v (%t), want %s", label, score, ok, want)
		}
	}
	if _, ok := HarmScore("not applicable"); ok {
		t.Error("any text is taken for a label")
	}
}

func TestThresholdsAllowForRounding(t *testing.T) {
	for operator, want := range map[string][3]bool{
		">=": {false, true, true}, ">": {false, false, true}, "<=": {true, true, false},
		"<": {true, false, false}, "==": {false, true, false},
	} {
		threshold := Threshold{Operator: operator, Value: 0.3}
		got := [3]bool{threshold.MetBy(0.2), threshold.MetBy(0.30000000000000004), threshold.MetBy(0.4)}
		if got != want {
			t.Errorf("%s is met by a value under, on and over it: %v, want %v", operator, got, want)
		}
	}
}
