package formats

import (
	"cmp"
	"math"
	"strings"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/jsonscan"
	"github.com/agentops/agentops/sources/chat"
)

// deepEval is a DeepEval test run, bare or wrapped in testRunData, or what evaluate() returns, saved as JSON.
// Keys are in snake case where the object was dumped without its aliases.
var deepEval = Format{
	marks: []string{
		"testCases", "conversationalTestCases", "testRunData", "test_results[].metrics_data",
		"test_cases[].metrics_data",
	},
	read: func(d *document) []*evals.Run {
		r := deepEvalReader{
			caseReader: newCaseReader(d, chat.Input),
			stored:     map[string]float64{},
			votes:      directionVotes{},
			counts:     map[string]int{},
		}
		r.readMembers()
		return []*evals.Run{r.result()}
	},
}

type deepEvalReader struct {
	caseReader
	alias, datasetID, testFile string
	setup                      evals.Setup
	finished                   bool
	stored                     map[string]float64
	votes                      directionVotes
	current                    deepEvalCase
	counts                     map[string]int // of the current case's metrics, by name
}

func (r *deepEvalReader) readMembers() {
	for name := range r.Members() {
		switch string(name) {
		case "testRunData":
			r.readMembers()
		case "test_results": // which has no totals
			r.finished = true
			r.readRows(r.readRow)
		case "testCases", "test_cases", "conversationalTestCases", "conversational_test_cases":
			r.readRows(r.readRow)
		case "metricsScores", "metrics_scores":
			for range r.Elements() {
				r.readAggregate()
			}
		case "testPassed", "testFailed", "test_passed", "test_failed":
			r.finished = r.finished || r.Kind() == jsonscan.Number
		case "datasetAlias", "dataset_alias":
			r.alias = r.Text()
		case "datasetId", "dataset_id":
			r.datasetID = r.Text()
		case "testFile", "test_file":
			r.testFile = datasetName(r.Text())
		case "hyperparameters":
			r.readHyperparameters()
		case "prompts":
			for range r.Elements() {
				for range r.Member("text_template") {
					r.setup.Prompt = cmp.Or(r.setup.Prompt, r.Text())
				}
			}
		}
	}
}

func (r *deepEvalReader) readHyperparameters() {
	for name := range r.Members() {
		switch strings.ToLower(strings.ReplaceAll(string(name), " ", "_")) {
		case "model", "model_name", "llm":
			r.setup.Model = publicName(r.Text())
		case "prompt", "prompt_template", "system_prompt":
			r.setup.Prompt = cmp.Or(r.Text(), r.setup.Prompt)
		}
	}
}

func (r *deepEvalReader) readAggregate() {
	var metric string
	var sum, count float64
	for name := range r.Members() {
		switch string(name) {
		case "metric":
			metric = evals.MetricName(r.Text())
		case "scores":
			for range r.Elements() {
				if value := r.Float(); !math.IsNaN(value) {
					sum, count = sum+value, count+1
				}
			}
		}
	}
	setNumber(r.stored, apartFromOwn(metric), sum/count)
}

func (r *deepEvalReader) result() *evals.Run {
	run := &evals.Run{
		Runner:  "deepeval",
		Dataset: publicName(cmp.Or(r.alias, r.datasetID, r.testFile)),
		Setup:   r.setup,
		Metrics: r.stored,
	}
	if !r.finished && len(r.stored) == 0 {
		run.Unfinished = "in progress or abandoned"
	}
	for name, column := range r.Rows.Scores {
		plain, isOfSpans := strings.CutSuffix(name, ofSpans)
		if isOfSpans && r.Rows.Scores[plain] == nil {
			delete(r.Rows.Scores, name)
			r.Rows.Scores[plain] = column
			r.votes[plain] = r.votes[name]
		}
		// The stored scores mix those of spans, of flaky cases and of namesakes.
		delete(run.Metrics, plain)
	}
	run.LowerIsBetter = r.votes.of(r.Rows.Scores)
	settleRows(&r.Rows)
	return r.finish(run)
}
