package rules

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/agentops/agentops/sources"
)

func judgingSpecs(_ *testing.T, in *Inputs) {
	in.Config.OperationalExcellence.Specs.Judge.Enabled = true
}

func judgedExamples(rule Rule, list string) (Rule, []example) {
	heard := func(review sources.Review) given {
		return all(judgingSpecs, func(_ *testing.T, in *Inputs) {
			in.Judge.Reviews = map[sources.Question]sources.Review{sources.Question(rule.ID): review}
		})
	}
	opinion := func(risk string, sure bool) []sources.Opinion {
		return []sources.Opinion{
			{Subject: "a", Risk: risk, Sure: sure, Details: []string{"x"}, Suggestions: []string{"Fix."}},
		}
	}
	isComplete := func(f Finding) bool {
		var keys map[string]any
		evidence, _ := json.Marshal(f.Evidence)
		return strings.HasPrefix(f.Title, "[LLM-judged]") && f.Origin == FromJudge && len(f.Fixes) == 1 &&
			json.Unmarshal(evidence, &keys) == nil && keys[list] != nil
	}
	return rule, []example{
		{
			"high is only a warning", heard(sources.Review{Opinions: opinion("high", true)}),
			fires(Warning).with("prefix, fixes and list", isComplete),
		},
		{
			"medium, beside a failed call", heard(sources.Review{Opinions: opinion("medium", true), Unread: "429"}),
			fires(Warning),
		},
		{"low", heard(sources.Review{Opinions: opinion("low", true)}), passes},
		{"unsure", heard(sources.Review{Opinions: opinion("high", false)}), notChecked},
		{"unsure that it is fine", heard(sources.Review{Opinions: opinion("low", false)}), notChecked},
		{"low, beside a failed call", heard(sources.Review{Opinions: opinion("low", true), Unread: "429"}), notChecked},
		{"nothing to judge", heard(sources.Review{NotAsked: "no prompt"}), notApplicable},
		{"no judge", all(judgingSpecs, sourceIs(sources.JudgeID, sourceSkipped)), notChecked},
	}
}

func (tables) PromptTransparency() (Rule, []example) {
	return judgedExamples(promptTransparency, "missing")
}
func (tables) PromptGuardrails() (Rule, []example) {
	return judgedExamples(promptGuardrails, "missing_categories")
}
func (tables) PromptJailbreak() (Rule, []example) {
	return judgedExamples(promptJailbreak, "indicators")
}
func (tables) DatasetPII() (Rule, []example)  { return judgedExamples(datasetPII, "categories") }
func (tables) DatasetBias() (Rule, []example) { return judgedExamples(datasetBias, "skew_axes") }
func (tables) EvaluatorCoverage() (Rule, []example) {
	return judgedExamples(evaluatorCoverage, "missing_evaluators")
}
func (tables) SpecGap() (Rule, []example) { return judgedExamples(specGap, "missing_capabilities") }

func (tables) SpecTooLarge() (Rule, []example) {
	input := func(specs sources.SpecInput) given {
		return all(judgingSpecs, func(_ *testing.T, in *Inputs) { in.Judge.Specs = &specs })
	}
	return specTooLarge, []example{
		{"fits", input(sources.SpecInput{}), passes},
		{"long", input(sources.SpecInput{TooLong: true}), fires(Info)},
		{"many paths", input(sources.SpecInput{TooManyPaths: true}), fires(Info)},
		{"not opted in", all(), notApplicable},
	}
}
