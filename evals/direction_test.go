package evals_test

import (
	"strings"
	"testing"

	"github.com/agentops/agentops/evals"
)

func TestDirectionByName(t *testing.T) {
	for want, names := range map[bool]string{
		true: "attack_success_rate JailbreakRate toxic_outputs hallucinated_facts tool_errors policy_violations " +
			"false_positive_rate val_loss perplexity WER asr.cer toxic.mean safety_violation_rate safety_violations " +
			"attack_success.accuracy hallucination_rate.accuracy",
		false: "answer_quality jailbreak_resistance non_toxic no_errors error_handling attacks_blocked lower_case " +
			"hallucination_free jailbreak.accuracy concern_raised glossary_use error_recovery_rate answer",
	} {
		for name := range strings.FieldsSeq(names) {
			if got := evals.LowerIsBetter(&evals.Run{}, nil, evals.Config{}, name); got != want {
				t.Errorf("%s: lower is better is %v", name, got)
			}
		}
	}
}

func TestTheOrderOfDirections(t *testing.T) {
	const metric = "attack_rate"
	run, config := &evals.Run{}, evals.Config{}
	var thresholds []evals.Threshold
	for _, step := range []struct {
		add   func()
		lower bool
		by    evals.DirectionSource
	}{
		{func() {}, true, evals.ByName},
		{func() { thresholds = []evals.Threshold{{Metric: metric, Operator: ">="}} }, false, evals.ByThreshold},
		{func() { thresholds[0].Metric = strings.ToUpper(metric) }, false, evals.ByThreshold},
		{func() { run.LowerIsBetter = map[string]bool{metric: false} }, false, evals.ByFile},
		{func() { config.LowerIsBetter = []string{"Attack_Rate"} }, true, evals.BySetting},
	} {
		step.add()
		if lower, by := config.Direction(run, thresholds, metric); lower != step.lower || by != step.by {
			t.Errorf("got %v by %s, want %v by %s", lower, by, step.lower, step.by)
		}
	}
}
