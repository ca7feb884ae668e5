package sources

// Question is something that the judge is asked. Its value is the id of the rule that reports the answer.
type Question string

// The questions.
const (
	PromptTransparency Question = "responsible_ai.llm.prompt_transparency"
	PromptGuardrails   Question = "responsible_ai.llm.prompt_safety_guardrails"
	PromptJailbreak    Question = "responsible_ai.llm.prompt_jailbreak_surface"
	DatasetPII         Question = "responsible_ai.llm.dataset_pii_risk"
	DatasetBias        Question = "responsible_ai.llm.dataset_bias_signals"
	EvaluatorCoverage  Question = "opex.llm.bundle_coverage"
	SpecGap            Question = "opex.spec_conformance.llm.implementation_gap"
)

// Judge is what the judge model said.
type Judge struct {
	Deployment string
	Reviews    map[Question]Review
	Specs      *SpecInput // nil unless there are specs to judge
}

// SpecInput is what there was to show for SpecGap. The question is not asked if either part is too large.
type SpecInput struct {
	Formats               []string
	TooLong, TooManyPaths bool
}

// Review is one question, put once per subject.
type Review struct {
	Opinions []Opinion
	NotAsked string // why the question does not apply
	Unread   string // why some subject has no opinion
}

// Opinion is the judge's verdict on one subject.
type Opinion struct {
	Subject string   // an agent, a prompt file or a dataset
	AgentID string   // if the subject is an agent
	At      Location // if it is a file
	Rows    int      // how many dataset rows the judge saw

	Risk        string // low, medium or high
	Confidence  float64
	Sure        bool // Confidence reaches the configured minimum
	Reasoning   string
	Suggestions []string
	Details     []string // the question's own list, such as the harms that a prompt does not cover

	Cached                    bool
	InputTokens, OutputTokens int
}
