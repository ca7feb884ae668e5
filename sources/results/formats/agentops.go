package formats

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/jsonscan"
	"github.com/agentops/agentops/sources"
)

// agentOps is the results.json of `agentops eval run`, in today's shape and older ones, and of committed baselines.
var agentOps = Format{
	marks: []string{
		"target.raw", "run_metrics", "item_evaluations", "rows[].row_index",
		"summary.overall_passed", "summary.run_pass",
	},
	hasHead: true,
	read: func(d *document) []*evals.Run {
		r := newAgentOpsReader(d)
		r.readMembers()
		return []*evals.Run{r.result()}
	},
}

type agentOpsReader struct {
	caseReader
	run        evals.Run
	times      map[string]string             // by key
	aggregates map[string]map[string]float64 // by key
	verdicts   [2]evals.Verdict              // overall_passed, then the older run_pass
	agent      string                        // of the config
	dataset    string                        // of the config
	origin     *origin
	hasResults bool
	listsCalls bool // its rows have that key, if only with null
	lastKey    string
}

func newAgentOpsReader(d *document) *agentOpsReader {
	return &agentOpsReader{
		caseReader: newCaseReader(d, plainInput),
		run:        evals.Run{Runner: "agentops-local"},
		times:      map[string]string{},
		aggregates: map[string]map[string]float64{},
	}
}

func (r *agentOpsReader) readMembers() {
	for name := range r.Members() {
		r.readMember(string(name))
		if r.stopped {
			return
		}
	}
	if !r.hasResults {
		r.Fail(ErrNotRun)
	}
}

func (r *agentOpsReader) readMember(key string) {
	r.lastKey = key
	switch key {
	case "run_id":
		r.run.ID = r.Text()
	case "timestamp", "finished_at", "started_at", "created_at":
		r.times[key] = r.Text()
	case "target":
		r.readTarget()
	case "dataset_path":
		r.run.DatasetPath = r.Text()
		r.run.Dataset = datasetName(r.run.DatasetPath)
	case "rows", "item_evaluations":
		dated := cmp.Or(r.times["timestamp"], r.times["finished_at"]) != ""
		if !r.stopAtHead(dated && r.run.Target.Raw != "" && r.run.Dataset != "") {
			r.readRowList()
		}
	case "aggregate_metrics", "metrics", "run_metrics":
		r.readAggregates(key)
	case "thresholds":
		r.readThresholds()
	case "summary":
		r.readSummary()
	case "comparison":
		r.readComparison()
	case "config":
		r.readConfig()
	case "doctor":
		r.Decode(&r.origin)
	}
}

func (r *agentOpsReader) result() *evals.Run {
	run, times := r.run, r.times // a copy, so that the reader can be collected
	run.Time = firstTime(
		times["timestamp"], times["finished_at"], times["started_at"], times["created_at"], times["summary"],
	)
	run.StartedAt = cmp.Or(times["started_at"], times["timestamp"])
	if target := &run.Target; target.Name == "" {
		parsed := evals.ParseTarget(cmp.Or(target.Raw, r.agent))
		parsed.Kind, parsed.Version = cmp.Or(target.Kind, parsed.Kind), cmp.Or(target.Version, parsed.Version)
		*target = parsed
	}
	run.Target.Raw = cmp.Or(run.Target.Raw, r.agent)
	run.Dataset = cmp.Or(run.Dataset, r.dataset)
	for _, key := range []string{"aggregate_metrics", "metrics", "run_metrics"} {
		if len(run.Metrics) == 0 {
			run.Metrics = r.aggregates[key]
		}
	}
	run.Verdict = cmp.Or(r.verdicts[:]...)
	if pass, ok := run.Metrics["run_pass"]; ok {
		run.Verdict = cmp.Or(run.Verdict, storedVerdict(pass))
	}
	if run.CloudEvaluation != nil {
		run.Runner, run.Unfinished = "agentops-cloud", unfinishedStatus(run.CloudEvaluation.Status)
	}
	if run.AzdEvaluation != nil {
		run.Runner, run.Unfinished = "azd-ai-agent-eval", unfinishedStatus(run.AzdEvaluation.Status)
	}
	if r.origin != nil {
		r.origin.restore(&run)
		upgradeMetrics(&run, r.Rows.Scores)
		run.DatasetPath = "" // a baseline has the tags of its own day
	}
	r.markNoCalls(&run)
	settleRows(&r.Rows)
	return r.attach(&run)
}

func storedVerdict(pass float64) evals.Verdict {
	switch {
	case math.IsNaN(pass):
		return evals.VerdictUnknown
	case pass == 0:
		return evals.VerdictFailed
	}
	return evals.VerdictPassed
}

func unfinishedStatus(status string) string {
	unfinished := []string{
		"queued", "pending", "running", "in_progress", "canceled", "cancelled", "failed", "error", "timeout",
	}
	if slices.Contains(unfinished, strings.ToLower(status)) {
		return status
	}
	return ""
}

func (r *agentOpsReader) readTarget() {
	target := &r.run.Target
	if r.Kind() == jsonscan.String {
		target.Raw = r.Text()
		return
	}
	for name := range r.Members() {
		switch string(name) {
		case "kind":
			target.Kind = r.Text()
		case "raw":
			target.Raw = cmp.Or(r.Text(), target.Raw)
		case "url":
			target.Raw = cmp.Or(target.Raw, r.Text())
		case "name":
			target.Name = r.Text()
		case "version":
			target.Version = r.Text()
		case "deployment":
			r.run.Setup.Model = publicName(r.Text())
		}
	}
}

func (r *agentOpsReader) readAggregates(key string) {
	kind := r.Kind()
	r.hasResults = r.hasResults || kind == jsonscan.Object || kind == jsonscan.Array
	r.aggregates[key] = map[string]float64{}
	var stored row
	r.readScores(&stored)
	for _, s := range stored.Scores {
		setNumber(r.aggregates[key], s.Metric.Name, s.Number())
	}
}

func (r *agentOpsReader) readSummary() {
	for name := range r.Members() {
		r.hasResults = true
		switch string(name) {
		case "overall_passed":
			r.verdicts[0] = storedVerdict(wordValue(r.Text()))
		case "run_pass":
			r.verdicts[1] = storedVerdict(wordValue(r.Text()))
		case "items_total":
			r.run.ItemsTotal = readCount(r.Scanner, 0)
		case "items_passed_all":
			r.run.ItemsPassed = readCount(r.Scanner, 0)
		case "timestamp":
			r.times["summary"] = r.Text()
		}
	}
}

func (r *agentOpsReader) readThresholds() {
	for range r.Elements() {
		threshold := evals.Threshold{At: sources.Location{Line: r.Line()}}
		var criteria, expected string
		for name := range r.Members() {
			switch string(name) {
			case "metric", "evaluator":
				threshold.Metric = evals.MetricName(r.Text())
			case "criteria":
				criteria = r.Text()
			case "expected":
				expected = strings.TrimSpace(r.Text())
			}
		}
		bound := strings.TrimLeft(expected, "<>=")
		threshold.Operator = cmp.Or(strings.TrimSuffix(expected, bound), criteria)
		threshold.Value = wordValue(strings.TrimSpace(bound))
		if !slices.Contains([]string{">=", "<=", ">", "<"}, threshold.Operator) {
			threshold.Operator = "=="
		}
		if !math.IsNaN(threshold.Value) {
			r.run.Thresholds = append(r.run.Thresholds, threshold)
		}
	}
}

func (r *agentOpsReader) readComparison() {
	if r.Kind() == jsonscan.Object {
		r.run.Comparison = map[string]float64{}
	}
	for name := range r.Members() {
		switch string(name) {
		case "baseline_path":
			r.run.ComparedWith = strings.ReplaceAll(r.Text(), `\`, "/")
		case "metrics":
			r.readComparedMetrics()
		}
	}
}

func (r *agentOpsReader) readComparedMetrics() {
	for range r.Elements() {
		metric, baseline := "", math.NaN()
		for name := range r.Members() {
			switch string(name) {
			case "metric":
				metric = evals.MetricName(r.Text())
			case "baseline":
				baseline = r.Float()
			}
		}
		setNumber(r.run.Comparison, metric, baseline)
	}
}

func (r *agentOpsReader) readConfig() {
	for name := range r.Members() {
		switch string(name) {
		case "agent":
			r.agent = r.Text()
		case "dataset":
			r.dataset = datasetName(r.Text())
		case "doctor":
			r.Fail(errIsBaseline)
		case "cloud_evaluation":
			r.Decode(&r.run.CloudEvaluation)
		case "azd_evaluation":
			r.Decode(&r.run.AzdEvaluation)
		}
	}
}
