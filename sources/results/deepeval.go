package results

import (
	"cmp"
	"math"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/jsonscan"
	"github.com/agentops/agentops/sources/chat"
)

// deepEval is a DeepEval test run, bare or wrapped in testRunData.
var deepEval = format{
	marks: []string{"testCases", "conversationalTestCases", "testRunData"},
	read: func(d *document) []*evals.Run {
		r := deepEvalReader{table: newTable(d, chat.Input), metrics: map[string]float64{}, lowerVotes: map[string]int{}}
		r.readMembers()
		run := &evals.Run{
			Runner: "deepeval", Dataset: publicName(cmp.Or(r.alias, r.datasetID, r.testFile)),
			Metrics: r.metrics, LowerIsBetter: map[string]bool{},
		}
		for name, votes := range r.lowerVotes {
			run.LowerIsBetter[name] = votes > 0
		}
		if !r.hasTotals && len(r.metrics) == 0 {
			run.Unfinished = "in progress or abandoned"
		}
		return []*evals.Run{r.finish(run)}
	},
}

type deepEvalReader struct {
	*table
	alias, datasetID, testFile string
	hasTotals                  bool
	metrics                    map[string]float64
	lowerVotes                 map[string]int // rows that show a metric to be lower-is-better, less those that show the opposite
}

func (r *deepEvalReader) readMembers() {
	for name := range r.Members() {
		switch string(name) {
		case "testRunData":
			r.readMembers()
		case "testCases", "conversationalTestCases":
			r.readRows(r.readRow)
		case "metricsScores":
			for range r.Elements() {
				r.readAggregate()
			}
		case "testPassed", "testFailed":
			r.hasTotals = r.hasTotals || r.Kind() == jsonscan.Number
		case "datasetAlias":
			r.alias = r.Text()
		case "datasetId":
			r.datasetID = r.Text()
		case "testFile":
			r.testFile = datasetName(r.Text())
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
	setNumber(r.metrics, metric, sum/count)
}

func (r *deepEvalReader) readRow(into *row) {
	passed := math.NaN()
	for name := range r.Members() {
		switch string(name) {
		case "scenario": // a simulated user words its turns anew each time
			r.readInput(into)
		case "input", "turns":
			if into.Input == 0 {
				r.readInput(into)
			}
		case "order":
			into.Index = readCount(r.Scanner, into.Index)
		case "success":
			passed = wordValue(r.Text())
		case "completionTime":
			into.Latency = r.Float()
		case "metricsData", "metricsMetadata":
			for range r.Elements() {
				r.readMetric(into)
			}
		}
	}
	r.SetPassed(&into.Row, passed)
}

func (r *deepEvalReader) readMetric(into *row) {
	s, threshold, success := evals.Score{Value: math.NaN()}, math.NaN(), math.NaN()
	for name := range r.Members() {
		switch string(name) {
		case "name", "metric":
			s.Metric = r.Metric(r.Bytes())
		case "score":
			s.Value = r.Float()
		case "threshold":
			threshold = r.Float()
		case "success":
			success = wordValue(r.Text())
		case "error":
			s.Errored = readHasError(r.Scanner)
		}
	}
	if s.Metric == nil {
		return
	}
	s.Errored = s.Errored || math.IsNaN(s.Value)
	into.Scores = append(into.Scores, s)
	if s.Errored || math.IsNaN(threshold+success) || s.Value == threshold {
		return
	}
	if s.Value < threshold == (success == 1) {
		r.lowerVotes[s.Metric.Name]++
	} else {
		r.lowerVotes[s.Metric.Name]--
	}
}
