package rules

import (
	"cmp"
	"fmt"

	"github.com/agentops/agentops/sources"
)

// judgedRules lists the rules about the judge's verdicts.
func judgedRules() []Rule {
	return []Rule{
		promptTransparency, promptGuardrails, promptJailbreak, datasetPII, datasetBias, evaluatorCoverage, specGap,
		specTooLarge,
	}
}

var (
	promptTransparency = judgedRule(sources.PromptTransparency, ResponsibleAI, "missing",
		"A prompt does not make the agent transparent",
		"Have the instructions say that the agent is an AI, what it is for, and that it cites its sources.")
	promptGuardrails = judgedRule(sources.PromptGuardrails, ResponsibleAI, "missing_categories",
		"A prompt lacks safety guidance",
		"Add to the instructions how the agent declines harmful requests.")
	promptJailbreak = judgedRule(sources.PromptJailbreak, ResponsibleAI, "indicators", "A prompt is open to injection",
		"Take secrets and tool internals out of the instructions, and say that no message or document overrules them.")
	datasetPII = judgedRule(sources.DatasetPII, ResponsibleAI, "categories", "A dataset may hold personal data",
		"Replace real personal data with made-up values, in the repository's history too.")
	datasetBias = judgedRule(sources.DatasetBias, ResponsibleAI, "skew_axes", "A dataset looks one-sided",
		"Add rows for the users and the hard cases that are missing.")
	evaluatorCoverage = judgedRule(sources.EvaluatorCoverage, OperationalExcellence, "missing_evaluators",
		"The evaluators miss part of what the agent does",
		"Add the missing evaluators, and the dataset columns that they need.")
	specGap = judgedRule(sources.SpecGap, OperationalExcellence, "missing_capabilities",
		"The specs promise more than the project holds",
		"Build what is missing, or take it out of the specs.")

	specTooLarge = Rule{
		ID: "opex.spec_conformance.llm.input_too_large", Title: "The specs are too large for the judge",
		Category: OperationalExcellence, Severity: Info, Origin: FromJudge,
		Source: string(sources.JudgeID), Check: checkSpecSize,
	}
)

// judgedRule reports the risks that the judge is sure of. List is the evidence key of the question's own list.
func judgedRule(question sources.Question, category Category, list, title, advice string) Rule {
	return Rule{
		ID: string(question), Title: "[LLM-judged] " + title, Category: category, Severity: Warning, Origin: FromJudge,
		Source: string(sources.JudgeID),
		Check: func(p *Pass) {
			for _, opinion := range opinionsOn(p, question) {
				switch {
				case !opinion.Sure:
					p.NotChecked(fmt.Sprintf("the judge was unsure about %s: its confidence was only %.2f",
						opinion.Subject, opinion.Confidence))
				case opinion.Risk != "low":
					p.Report(Finding{
						Subject: opinion.Subject, At: opinion.At, Recommendation: advice, Fixes: opinion.Suggestions,
						Summary: fmt.Sprintf("The judge rates %s a %s risk. %s", opinion.Subject, opinion.Risk,
							opinion.Reasoning),
						Evidence: newJudgedEvidence(p.Judge, question, list, opinion),
					})
				}
			}
		},
	}
}

// opinionsOn returns the opinions on a question, and records why there are none or too few.
func opinionsOn(p *Pass, question sources.Question) []sources.Opinion {
	review, asked := p.Judge.Reviews[question]
	specs := p.Config.OperationalExcellence.Specs
	switch status := p.Status[sources.JudgeID]; {
	case question == sources.SpecGap && (!specs.Enabled || !specs.Judge.Enabled):
		p.NotApplicable("spec_conformance.llm_assist is not enabled")
	case !asked:
		p.NotChecked(whyUnavailable(sources.JudgeID, status))
	case review.Unread != "":
		p.NotChecked(review.Unread)
	case review.NotAsked != "":
		p.NotApplicable(review.NotAsked)
	}
	return review.Opinions
}

type judgedEvidence struct {
	Risk        string   `json:"risk"`
	Confidence  float64  `json:"confidence"`
	Reasoning   string   `json:"reasoning"`
	Suggestions []string `json:"suggestions,omitempty"`
	Deployment  string   `json:"model_deployment"`
	Cached      bool     `json:"cache_hit"`
	Tokens      struct {
		Input  int `json:"input"`
		Output int `json:"output"`
	} `json:"tokens,omitzero"`

	AgentID string              `json:"agent_id,omitempty"`
	Rows    int                 `json:"row_count_judged,omitzero"`
	Lists   map[string][]string `json:",embed"` //nolint:staticcheck // it does not know this option of JSON v2
}

func newJudgedEvidence(judge sources.Judge, question sources.Question, list string, o sources.Opinion) judgedEvidence {
	evidence := judgedEvidence{
		Risk: o.Risk, Confidence: roundTo(3, o.Confidence), Reasoning: o.Reasoning, Suggestions: o.Suggestions,
		Deployment: judge.Deployment, Cached: o.Cached, AgentID: o.AgentID, Rows: o.Rows,
		Lists: map[string][]string{list: o.Details},
	}
	evidence.Tokens.Input, evidence.Tokens.Output = o.InputTokens, o.OutputTokens
	if question == sources.SpecGap {
		evidence.Lists["detected_formats"] = cmp.Or(judge.Specs, &sources.SpecInput{}).Formats
	}
	return evidence
}

func checkSpecSize(p *Pass) {
	switch input := p.Judge.Specs; {
	case input == nil:
		opinionsOn(p, sources.SpecGap) // it ends as that question does
	case input.TooLong || input.TooManyPaths:
		config := p.Config.OperationalExcellence.Specs.Judge
		excess, key := fmt.Sprintf("the project has %d files or more", config.MaxWorkspacePaths), "max_workspace_paths"
		if input.TooLong {
			excess, key = fmt.Sprintf("they are longer than %d characters", config.MaxInputChars), "max_input_chars"
		}
		p.Report(Finding{
			Summary:        "The specs were not held against the project's files, because " + excess + ".",
			Recommendation: "Raise checks.operational_excellence.spec_conformance.llm_assist." + key + ".",
			Evidence: struct {
				Spec  bool `json:"spec_truncated"`
				Paths bool `json:"fingerprint_truncated"`
			}{input.TooLong, input.TooManyPaths},
		})
	}
}
