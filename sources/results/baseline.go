package results

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/redact"
)

// baselineFile is the results.json shape, without what the agent and the judge said.
type baselineFile struct {
	Version    int                 `json:"version"`
	StartedAt  string              `json:"started_at"`
	FinishedAt time.Time           `json:"finished_at"`
	Duration   float64             `json:"duration_seconds"`
	Target     baselineTarget      `json:"target"`
	Dataset    string              `json:"dataset_path"`
	Origin     origin              `json:"doctor"`
	Evaluators []string            `json:"evaluators"`
	Rows       []struct{}          `json:"rows"` // filled in line by line
	Metrics    map[string]float64  `json:"aggregate_metrics"`
	Thresholds []baselineThreshold `json:"thresholds"`
	Summary    baselineSummary     `json:"summary"`
}

type baselineTarget struct {
	Kind    string `json:"kind"`
	Raw     string `json:"raw"`
	Name    string `json:"name,omitempty"`
	Version string `json:"version,omitempty"`
}

// origin is what that shape cannot hold, and a baseline needs in order to read back as its run did.
type origin struct {
	Runner         string          `json:"runner"`
	Dataset        string          `json:"dataset"`
	SomeRowsFailed bool            `json:"some_rows_failed,omitzero"`
	LowerIsBetter  map[string]bool `json:"lower_is_better,omitempty"`
}

func (o *origin) restore(run *evals.Run) {
	run.Runner, run.Dataset, run.LowerIsBetter = o.Runner, o.Dataset, o.LowerIsBetter
	if o.SomeRowsFailed && run.Verdict == evals.VerdictPassed {
		run.Verdict = evals.VerdictSomeRowsFailed
	}
}

type baselineThreshold struct {
	Metric   string `json:"metric"`
	Criteria string `json:"criteria"`
	Expected string `json:"expected"`
	Actual   string `json:"actual"`
	Passed   bool   `json:"passed"`
}

type baselineSummary struct {
	ItemsTotal        int     `json:"items_total"`
	ItemsPassed       int     `json:"items_passed_all"`
	ItemsPassRate     float64 `json:"items_pass_rate"`
	ThresholdsTotal   int     `json:"thresholds_total"`
	ThresholdsPassed  int     `json:"thresholds_passed"`
	ThresholdPassRate float64 `json:"threshold_pass_rate"`
	Passed            *bool   `json:"overall_passed"`
}

// WriteBaseline writes a run of any runner as a file to commit: inputs and scores, but no responses or secrets.
// It reads back as the same series, and its rows pair with those of the runner's own files.
func WriteBaseline(w io.Writer, run *evals.Run) error {
	file := baselineFile{
		Version: 1, StartedAt: cmp.Or(run.StartedAt, run.Time.Format(time.RFC3339)), FinishedAt: run.Time,
		Target: baselineTarget(publicTarget(run.Target)), Dataset: run.Dataset,
		Origin:     origin{run.Runner, run.Dataset, run.Verdict == evals.VerdictSomeRowsFailed, run.LowerIsBetter},
		Evaluators: run.MetricNames(), Metrics: run.Metrics,
		Summary: baselineSummary{
			ItemsTotal: run.ItemsTotal, ItemsPassed: run.ItemsPassed, ItemsPassRate: float64(run.ItemsPassed) / float64(max(run.ItemsTotal, 1)),
			ThresholdsTotal: len(run.Thresholds),
		},
	}
	if started := firstTime(run.StartedAt); !started.IsZero() {
		file.Duration = run.Time.Sub(started).Seconds()
	}
	passed := run.Verdict != evals.VerdictFailed
	if run.Verdict != evals.VerdictUnknown {
		file.Summary.Passed = &passed
	}
	if passed { // a run passes by meeting every threshold
		file.Summary.ThresholdsPassed, file.Summary.ThresholdPassRate = len(run.Thresholds), 1
	}
	for _, t := range run.Thresholds {
		expected, actual := fmt.Sprint(t.Operator, t.Value), fmt.Sprint(run.Metrics[t.Metric])
		file.Thresholds = append(file.Thresholds, baselineThreshold{t.Metric, t.Operator, expected, actual, passed})
	}
	frame, err := redact.JSON(file, jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	const rowsStart = "\n  \"rows\": ["
	head, tail, _ := bytes.Cut(frame, []byte(rowsStart))
	out := bufio.NewWriter(w) // which keeps its first error for Flush
	fmt.Fprintf(out, "%s%s", head, rowsStart)
	if err := writeRows(out, run); err != nil {
		return err
	}
	fmt.Fprintf(out, "\n  %s", tail)
	return out.Flush()
}

// publicTarget falls back on the agent's name where masking its address would make it another agent.
func publicTarget(target evals.Target) evals.Target {
	agent := evals.Agent(target)
	if target.Raw = redact.String(target.Raw); evals.Agent(target) != agent {
		target.Raw, target.Name = agent, agent
	}
	return target
}
