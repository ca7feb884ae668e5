package formats

import (
	"slices"
	"strings"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/text"
)

type azureRole int

const (
	azureUnused azureRole = iota

	// Of the case, and of what the agent did.
	azureIndex
	azureInput
	azureID
	azureLabel
	azureTruth
	azureConversation
	azureAnswer
	azureExpected
	azureCalls
	azureLatency
	azureTokens
	azureTokenPart
	azureCost

	// Of an evaluator.
	azureScore
	azurePassed // a grader's verdict, which is its score too if it gives no other
	azureOutcome
	azureThreshold
	azureDirection
	azureReason
	azureError
	azureSample // a grader's own call of a model
	azureModel
)

// azureColumn is what a key of a row means.
type azureColumn struct {
	role    azureRole
	name    string        // of an input, without "inputs."
	rank    int           // of an input or a latency: the lowest one that a row has counts
	seconds float64       // in one unit of a latency
	metric  *evals.Metric // of a score
	check   *azureCheck   // of an evaluator's output

	key  string
	next *azureColumn // in the last row that had this one
}

// columnAfter seldom needs to look a key up, since rows repeat their keys in order.
func (r *azureReader) columnAfter(previous *azureColumn, key []byte) *azureColumn {
	if next := previous.next; next != nil && next.key == string(key) {
		return next
	}
	column := r.columns[string(key)]
	if column == nil {
		column = r.describe(string(key))
		column.key = string(key)
		remember(r.columns, column.key, column)
	}
	previous.next = column
	return column
}

func (r *azureReader) describe(key string) *azureColumn {
	side, name, _ := strings.Cut(key, ".")
	last := strings.ToLower(name[strings.LastIndexByte(name, '.')+1:])
	ofEvaluator := side == "outputs" && strings.Contains(name, ".") // the target's own output has no alias
	if usage := describeUsage(key, last, ofEvaluator); usage != nil {
		return usage
	}
	switch {
	case key == "line_number":
		return &azureColumn{role: azureIndex}
	case ofEvaluator:
		return r.describeEvaluator(name, last)
	case side != "inputs" && side != "outputs":
	case last == "response" || last == "answer" && side == "outputs":
		return &azureColumn{role: azureAnswer}
	case last == "tool_calls":
		return &azureColumn{role: azureCalls}
	case side == "inputs":
		return describeInput(name, last)
	}
	return &azureColumn{}
}

// describeUsage returns nil for a column that is not the agent's time, tokens or cost.
func describeUsage(key, last string, ofEvaluator bool) *azureColumn {
	rank := 0
	if ofEvaluator { // which may be passing the agent's time on, or giving its own
		rank = 1
	}
	switch last {
	case "latency", "latency_seconds", "latency_s", "client-run-duration-in-seconds", "server-run-duration-in-seconds":
		return &azureColumn{role: azureLatency, seconds: 1, rank: rank}
	case "latency_ms":
		return &azureColumn{role: azureLatency, seconds: 0.001, rank: rank}
	}
	// Other evaluators count their own tokens.
	if !strings.HasPrefix(key, "outputs.") || ofEvaluator && !strings.HasPrefix(key, "outputs.operational_metrics.") {
		return nil
	}
	switch strings.ReplaceAll(last, "-", "_") {
	case "tokens", "total_tokens":
		return &azureColumn{role: azureTokens}
	case "prompt_tokens", "completion_tokens", "input_tokens", "output_tokens":
		return &azureColumn{role: azureTokenPart}
	case "cost", "cost_usd":
		return &azureColumn{role: azureCost}
	}
	return nil
}

// describeInput ranks the columns that may identify a row. Baselines store the hash of the best, so the order stays.
func describeInput(name, last string) *azureColumn {
	questions := []string{"query", "question", "input", "prompt", "user_input", "conversation", "messages", "id"}
	column := &azureColumn{role: azureInput, name: name, rank: slices.Index(questions, last)}
	switch {
	case last == "conversation" || last == "messages":
		column.role = azureConversation
	case last == "id":
		column.role = azureID
	case column.rank >= 0:
	case text.ContainsAny(last, "response", "answer", "output", "context", "tool", "line_number"): // these vary by run
		column.role = azureUnused
		if strings.HasPrefix(last, "expected") && !strings.Contains(last, "tool") {
			column.role = azureExpected
		}
	case slices.Contains([]string{"case_id", "test_id", "test_case_id"}, last):
		column.role, column.rank = azureID, len(questions)+1
	case strings.HasSuffix(last, "_id"): // as may the id of a run or a thread
		column.rank = len(questions) + 1
	case last == "ground_truth":
		column.role, column.rank = azureTruth, len(questions)
	default:
		column.role, column.rank = azureLabel, len(questions)
	}
	return column
}

func (r *azureReader) describeEvaluator(name, last string) *azureColumn {
	alias, _, _ := strings.Cut(name, ".")
	endings := []struct {
		word string
		role azureRole
	}{
		{"result", azureOutcome}, {"status", azureOutcome}, {"threshold", azureThreshold},
		{"higher_is_better", azureDirection}, {"finish_reason", azureUnused}, {"reason", azureReason},
		{"reasoning", azureReason}, {"explanation", azureReason}, {"error_message", azureError}, {"model", azureModel},
	}
	for _, ending := range endings {
		if subject, found := strings.CutSuffix(name, "_"+ending.word); found {
			return &azureColumn{role: ending.role, check: r.checkOf(azureSubject(subject))}
		}
		if last == ending.word && last != "result" { // a custom evaluator's plain result is its score
			return &azureColumn{role: ending.role, check: r.checkOf(alias)}
		}
	}
	switch {
	case last == "error":
		return &azureColumn{role: azureError, check: r.checkOf(alias)}
	case last == "sample":
		return &azureColumn{role: azureSample, check: r.checkOf(alias)}
	case isAzureDetail(last):
		return &azureColumn{}
	case strings.HasPrefix(last, "gpt_") && r.columns["outputs."+strings.Replace(name, ".gpt_", ".", 1)] != nil:
		return &azureColumn{} // a twin, not worth its memory
	}
	column := &azureColumn{role: azureScore, check: r.checkOf(azureSubject(name))}
	column.metric = r.Metric([]byte(azureMetricKey(name)))
	if name == alias+".passed" {
		column.role = azurePassed
	}
	return column
}

func (r *azureReader) checkOf(subject string) *azureCheck {
	check := r.checks[subject]
	if check != nil {
		return check
	}
	check = &azureCheck{subject: subject}
	if alias, _, ofMetric := strings.Cut(subject, "."); ofMetric {
		check.alias = r.checkOf(alias)
	}
	lower, known := evals.KnownDirection(azureName(subject))
	check.rises, check.isKnown = known && !lower, known
	remember(r.checks, subject, check)
	return check
}
