package formats

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/jsonscan"
	"github.com/agentops/agentops/sources/chat"
)

// ofSpans ends the name of a metric that scored the steps of a case, where it also scores whole cases.
const ofSpans = " (spans)"

// deepEvalCase is what must be known of a whole case before it can be said whose failure it shows.
type deepEvalCase struct {
	passed        float64
	flaky         bool
	answered      bool
	listsMetrics  bool
	crashed       bool // its trace ended in an error
	agentError    string
	metrics       []deepEvalMetric
	tokens, price float64 // of its spans
}

type deepEvalMetric struct {
	metric                    *evals.Metric
	score, threshold, success float64
	errored, lacksAnswer      bool
	flaky, ofSpan             bool
}

func (r *deepEvalReader) readRow(into *row) {
	from := &r.current
	*from = deepEvalCase{passed: math.NaN(), metrics: from.metrics[:0]}
	r.transcript.Reset(into.detail != nil)
	for name := range r.Members() {
		switch string(name) {
		case "name":
			r.readCaseName(into)
		case "scenario": // a simulated user words its turns anew each time
			r.readInput(into)
		case "input":
			if into.Input == 0 {
				r.readInput(into)
			}
		case "turns":
			from.answered = from.answered || r.Kind() == jsonscan.Array
			r.readConversation(into, into.Input == 0)
		case "actualOutput", "actual_output":
			answer := r.Bytes()
			from.answered = from.answered || len(answer) > 0
			if into.detail != nil {
				into.detail.Answer = string(answer)
			}
		case "expectedOutput", "expected_output", "expectedOutcome", "expected_outcome":
			r.readExpected(into)
		case "toolsCalled", "tools_called":
			r.transcript.ReadCalls(r.Scanner)
		case "tags":
			into.Tags = r.texts.appendTagValues(into.Tags, "tag", r.Scanner)
		case "metadata", "additionalMetadata", "additional_metadata":
			into.Tags = r.texts.appendTags(into.Tags, r.Scanner)
		case "order":
			into.Index = readCount(r.Scanner, into.Index)
		case "success":
			from.passed = readWord(r.Scanner)
		case "flaky":
			from.flaky = r.Bool()
		case "completionTime", "completion_time":
			into.Latency = r.Float()
		case "tokenCost", "token_cost":
			into.Cost = r.Float()
		case "metricsData", "metricsMetadata", "metrics_data":
			from.listsMetrics = true
			r.readMetrics(into, false)
		case "trace":
			r.readTrace(into)
		}
	}
	r.transcript.Fill(&into.Row, into.detail)
	r.settleCase(into)
}

// readCaseName passes over the names that DeepEval makes up from a case's position.
func (r *deepEvalReader) readCaseName(into *row) {
	name := r.Bytes()
	stem := bytes.TrimRight(name, "0123456789")
	if string(stem) != "test_case_" && string(stem) != "conversational_test_case_" {
		into.setID(name)
	}
}

func (r *deepEvalReader) readTrace(into *row) {
	for name := range r.Members() {
		switch string(name) {
		case "status":
			r.current.crashed = string(r.Bytes()) == "ERRORED"
		case "baseSpans", "agentSpans", "llmSpans", "retrieverSpans", "toolSpans":
			for range r.Elements() {
				r.readSpan(into)
			}
		}
	}
}

func (r *deepEvalReader) readSpan(into *row) {
	from := &r.current
	var input, output, inputPrice, outputPrice float64
	for name := range r.Members() {
		switch string(name) {
		case "metricsData":
			r.readMetrics(into, true)
		case "error":
			from.agentError = cmp.Or(from.agentError, r.readDetail(into))
		case "inputTokenCount":
			input = zeroIfNaN(r.Float())
		case "outputTokenCount":
			output = zeroIfNaN(r.Float())
		case "costPerInputToken":
			inputPrice = zeroIfNaN(r.Float())
		case "costPerOutputToken":
			outputPrice = zeroIfNaN(r.Float())
		}
	}
	from.tokens += input + output
	from.price += input*inputPrice + output*outputPrice
}

func (r *deepEvalReader) readMetrics(into *row, ofSpan bool) {
	for range r.Elements() {
		m := r.readMetric(into)
		if m.metric != nil {
			m.ofSpan = ofSpan
			r.current.metrics = append(r.current.metrics, m)
		}
	}
}

func (r *deepEvalReader) readMetric(into *row) deepEvalMetric {
	m := deepEvalMetric{score: math.NaN(), threshold: math.NaN(), success: math.NaN()}
	var reason, failure string
	for name := range r.Members() {
		switch string(name) {
		case "name", "metric":
			m.metric = r.teamMetric(r.Bytes())
		case "score":
			m.score = r.Float()
		case "threshold":
			m.threshold = r.Float()
		case "success":
			m.success = readWord(r.Scanner)
		case "flaky":
			m.flaky = r.Bool()
		case "reason":
			reason = r.readDetail(into)
		case "error":
			failure = chat.Text(r.Scanner)
		case "evaluationModel", "evaluation_model":
			if r.setup.EvaluatorModel == "" {
				r.setup.EvaluatorModel = publicName(r.Text())
			}
		}
	}
	m.errored = failure != "" || math.IsNaN(m.score)
	m.lacksAnswer = strings.Contains(failure, "'actual_output'")
	if m.metric != nil {
		into.addReason(evals.Reason{Metric: m.metric.Name, Text: cmp.Or(failure, reason), Failed: m.failed()})
	}
	return m
}

func (m deepEvalMetric) failed() bool { return m.success == 0 && !m.errored }

// settleCase holds against the agent only what a metric found, or the lack of an answer.
func (r *deepEvalReader) settleCase(into *row) {
	from := &r.current
	var failed, errored, lacksAnswer bool
	for _, m := range from.metrics {
		failed = failed || m.failed() && !m.flaky
		errored = errored || m.errored && !m.flaky
		lacksAnswer = lacksAnswer || m.lacksAnswer
	}
	if from.tokens > 0 {
		into.Tokens = from.tokens
	}
	if from.price > 0 && math.IsNaN(into.Cost) {
		into.Cost = from.price
	}
	if from.flaky && from.passed == 0 { // its authors have said that this is no news
		return
	}
	if !from.answered && (from.crashed || lacksAnswer) {
		into.setAgentError(cmp.Or(from.agentError, "no actual output"))
		from.passed = 0
	}
	r.addScores(into)
	skipped := from.listsMetrics && len(from.metrics) == 0
	if into.Errored || failed || !errored && !skipped {
		r.SetPassed(&into.Row, from.passed)
	}
}

// addScores numbers the second metric of a name, and averages a metric over the spans that it scored.
func (r *deepEvalReader) addScores(into *row) {
	const mostNamesakes = 100
	clear(r.counts)
	for _, m := range r.current.metrics {
		metric := m.metric
		if m.ofSpan {
			metric = r.Metric([]byte(metric.Name + ofSpans))
		}
		earlier := r.counts[metric.Name]
		r.counts[metric.Name]++
		if earlier > 0 && !m.ofSpan {
			metric = r.Metric(fmt.Appendf(nil, "%s #%d", metric.Name, min(earlier+1, mostNamesakes)))
		}
		score := evals.Score{Metric: metric, Value: m.score, Errored: m.errored}
		if !m.errored {
			r.votes.add(metric.Name, m.score, m.threshold, m.success)
		}
		if earlier == 0 || !m.ofSpan {
			into.Scores = append(into.Scores, score)
			continue
		}
		first := slices.IndexFunc(into.Scores, func(s evals.Score) bool { return s.Metric.Name == metric.Name })
		mean := &into.Scores[first]
		mean.Value += (score.Value - mean.Value) / float64(earlier+1)
		mean.Errored = mean.Errored || score.Errored
	}
}
