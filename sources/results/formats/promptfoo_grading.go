package formats

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/jsonscan"
)

// promptfooAssertion is the outcome of one assertion of a row.
type promptfooAssertion struct {
	kind         string
	metric       *evals.Metric // nil if it names none
	passed       bool
	isSet        bool // its members are listed beside it
	weightless   bool // it only measures
	graderFailed bool // promptfoo scores that 0, like a bad answer
}

// namedMetric also keeps a metric apart from the row's overall score.
func (r *promptfooReader) namedMetric(name []byte) *evals.Metric {
	if string(name) == "score" {
		return r.Metric([]byte("score" + teamsOwn))
	}
	return r.teamMetric(name)
}

func (r *promptfooReader) readGrading(into *row) {
	from := &r.current
	from.graded = r.Kind() == jsonscan.Object
	var overall evals.Reason
	for name := range r.Members() {
		switch string(name) {
		case "pass":
			overall.Failed = !r.Bool()
		case "reason":
			overall.Text = r.readDetail(into)
		case "namedScoreWeights":
			from.namedAreMeans = true
		case "componentResults":
			for range r.Elements() {
				r.sawAssertions = true
				from.assertions = append(from.assertions, r.readAssertionResult(into))
			}
		}
	}
	if into.detail == nil {
		return
	}
	repeats := slices.ContainsFunc(into.detail.Reasons, func(other evals.Reason) bool {
		return other.Text == overall.Text
	})
	if !repeats && (overall.Failed || len(into.detail.Reasons) == 0) {
		into.addReason(overall)
	}
}

func (r *promptfooReader) readAssertionResult(into *row) (a promptfooAssertion) {
	r.returned = r.returned[:0]
	var reason string
	var score float64
	var flagged, soundsFailed, spentNothing bool
	for name := range r.Members() {
		switch string(name) {
		case "pass":
			a.passed = r.Bool()
		case "score":
			score = r.Float()
		case "reason":
			if a.passed && into.detail == nil {
				continue
			}
			text := r.Bytes()
			soundsFailed = isGraderFailure(text)
			if into.detail != nil {
				reason = string(text)
			}
		case "assertion":
			r.readAssertion(&a, into)
		case "componentResults":
			a.isSet = true
		case "namedScores":
			r.returned = r.readMetricNames(r.returned)
		case "tokensUsed":
			spentNothing = !a.passed && math.IsNaN(r.readTokens())
		case "metadata":
			for key := range r.Members() {
				if string(key) == "graderError" || string(key) == "gradingIncomplete" {
					flagged = r.Bool() || flagged
				}
			}
		}
	}
	// Before promptfoo flagged them, a failed call of a rubric's grader was a result that had lost its assertion.
	unflagged := soundsFailed && callsGrader(a.kind) || a.kind == "" && spentNothing
	a.graderFailed = !a.isSet && (flagged || unflagged && !a.passed && score == 0)
	r.noteMeasured(a)
	if !a.isSet && reason != "Assertion passed" {
		into.addReason(evals.Reason{Metric: a.name(), Text: reason, Failed: !a.passed && !a.graderFailed})
	}
	return a
}

func (a promptfooAssertion) name() string {
	if a.metric != nil {
		return a.metric.Name
	}
	return a.kind
}

func (r *promptfooReader) readMetricNames(metrics []*evals.Metric) []*evals.Metric {
	for name := range r.Members() {
		metrics = append(metrics, r.namedMetric(name))
	}
	return metrics
}

// noteMeasured notes the metrics that no verdict rests on. They may count anything, in either direction.
func (r *promptfooReader) noteMeasured(a promptfooAssertion) {
	if a.kind != "javascript" && a.kind != "python" && a.kind != "ruby" {
		return
	}
	for _, metric := range r.returned {
		if metric != a.metric {
			r.measured[metric.Name] = true
		}
	}
	if a.metric != nil && a.weightless {
		r.measured[a.metric.Name] = true
	}
}

func (r *promptfooReader) readAssertion(a *promptfooAssertion, into *row) {
	var value string
	for name := range r.Members() {
		switch string(name) {
		case "type":
			a.kind = r.readName()
		case "metric":
			a.metric = r.namedMetric(r.Bytes())
		case "weight":
			a.weightless = r.Float() == 0
		case "value":
			value = r.readDetail(into)
		case "provider":
			if r.evaluatorModel == "" {
				r.evaluatorModel = r.readProviderID()
			}
		}
	}
	givesAnswer := slices.Contains([]string{"equals", "similar", "factuality", "levenshtein"}, a.kind)
	if givesAnswer && into.detail != nil {
		into.detail.Expected = cmp.Or(into.detail.Expected, value)
	}
}

// callsGrader tells the assertions that ask another service. A script that throws is not among them: it mostly does so
// because of the answer.
func callsGrader(kind string) bool {
	switch strings.TrimPrefix(kind, "not-") {
	case "", "llm-rubric", "agent-rubric", "search-rubric", "g-eval", "factuality", "model-graded-factuality",
		"model-graded-closedqa", "answer-relevance", "context-faithfulness", "context-recall", "context-relevance",
		"conversation-relevance", "classifier", "moderation", "pi", "webhook", "select-best":
		return true
	}
	return strings.HasPrefix(kind, "similar") || strings.HasPrefix(kind, "promptfoo:redteam:")
}

// isGraderFailure knows how promptfoo and its providers word a call that failed, or a reply that could not be read.
func isGraderFailure(reason []byte) bool {
	starts := []string{
		"API error", "API call error", "API response error", "Rate limit exceeded", "Could not extract JSON from",
		"Could not perform remote grading", "Error parsing output", "Unknown error fetching",
		"Invalid similarity score",
		"LLM-proposed evaluation", "Moderation API error", "Webhook error",
	}
	for _, start := range starts {
		if bytes.HasPrefix(reason, []byte(start)) {
			return true
		}
	}
	switch string(reason) {
	case "No output", "No embedding", "Embedding not found":
		return true
	}
	return containsAny(reason, []string{" produced malformed response", " produced a malformed response"})
}

// settleScores leaves unscored what a failed grader had a part in, and adds the row's own score and verdict.
func (r *promptfooReader) settleScores(into *row) {
	from := &r.current
	var graderFailed, agentFailed bool
	for _, a := range from.assertions {
		graderFailed = graderFailed || a.graderFailed
		agentFailed = agentFailed || !a.passed && !a.graderFailed && !a.isSet
	}
	for i := range into.Scores {
		named := &into.Scores[i]
		sound, failed := from.countAssertions(named.Metric)
		named.Errored = named.Errored || failed > 0 || graderFailed && sound == 0
		if !from.namedAreMeans {
			named.Value /= float64(max(sound, 1))
		}
	}
	unscored := graderFailed || into.Ungraded
	if unscored || !math.IsNaN(from.score) {
		overall := evals.Score{Metric: r.Metric([]byte("score")), Value: from.score, Errored: unscored}
		into.Scores = append(into.Scores, overall)
	}
	if !unscored || agentFailed || from.passed == 1 && !from.passedUngraded() {
		r.SetPassed(&into.Row, from.passed)
	}
}

// passedUngraded reports a pass that promptfoo granted for want of a grade.
func (p *promptfooRow) passedUngraded() bool {
	return slices.ContainsFunc(p.assertions, func(a promptfooAssertion) bool { return a.passed && a.graderFailed })
}

func (p *promptfooRow) countAssertions(metric *evals.Metric) (sound, failed int) {
	for _, a := range p.assertions {
		switch {
		case a.metric != metric:
		case a.graderFailed:
			failed++
		default:
			sound++
		}
	}
	return sound, failed
}
