package formats

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/redact"
)

// savedFormat is the version of what Doctor saves of a run, in a baseline and in a stored run.
const savedFormat = 2

// savedHead is all of a run but its rows, in the shape of the Python tool's results.json. That tool's
// `eval run --baseline` refuses a key that it does not know, except inside config and rows.
type savedHead struct {
	Config struct {
		Doctor savedFacts `json:"doctor"`
	} `json:"config"` // first, since it tells the format
	Version    int                `json:"version"`
	StartedAt  string             `json:"started_at"`
	FinishedAt string             `json:"finished_at"`
	Duration   float64            `json:"duration_seconds"`
	Target     savedTarget        `json:"target"`
	Dataset    string             `json:"dataset_path"`
	Evaluators []string           `json:"evaluators"`
	Metrics    map[string]float64 `json:"aggregate_metrics"`
	Thresholds []savedThreshold   `json:"thresholds"`
	Summary    savedSummary       `json:"summary"`
}

// savedFacts is what that shape cannot hold.
type savedFacts struct {
	Format          int             `json:"format"`
	Runner          string          `json:"runner"`
	Attempts        int             `json:"attempts"`
	Verdict         string          `json:"verdict"`
	VerdictFromRows bool            `json:"verdict_from_rows,omitzero"`
	Unfinished      string          `json:"unfinished,omitempty"`
	Answers         bool            `json:"answers,omitzero"`
	AcceptedFrom    string          `json:"accepted_from,omitempty"`
	LowerIsBetter   map[string]bool `json:"lower_is_better,omitempty"`
	Setup           evals.Setup     `json:"setup,omitzero"`
	Prompt          []string        `json:"prompt,omitempty"` // the setup's, by line, as a diff shows it best
	Stamp           evals.Stamp     `json:"stamp,omitzero"`

	// Only in a stored run.
	ReadAs          string             `json:"read_as,omitempty"`
	Comparison      map[string]float64 `json:"comparison,omitempty"`
	ComparedWith    string             `json:"compared_with,omitempty"`
	CloudEvaluation *evals.Evaluation  `json:"cloud_evaluation,omitempty"`
	AzdEvaluation   *evals.Evaluation  `json:"azd_evaluation,omitempty"`
}

type savedTarget struct {
	Kind    string `json:"kind"`
	Raw     string `json:"raw"`
	Name    string `json:"name,omitempty"`
	Version string `json:"version,omitempty"`
}

type savedThreshold struct {
	Metric   string `json:"metric"`
	Criteria string `json:"criteria"`
	Expected string `json:"expected"`
	Actual   string `json:"actual"`
	Passed   bool   `json:"passed"`
}

type savedSummary struct {
	ItemsTotal        int     `json:"items_total"`
	ItemsPassed       int     `json:"items_passed_all"`
	ItemsPassRate     float64 `json:"items_pass_rate"`
	ThresholdsTotal   int     `json:"thresholds_total"`
	ThresholdsPassed  int     `json:"thresholds_passed"`
	ThresholdPassRate float64 `json:"threshold_pass_rate"`
	Passed            bool    `json:"overall_passed"`
}

var verdictNames = [...]string{
	evals.VerdictUnknown: "unknown", evals.VerdictPassed: "passed",
	evals.VerdictSomeRowsFailed: "some_rows_failed", evals.VerdictFailed: "failed",
}

func newSavedHead(run *evals.Run) savedHead {
	finished := run.Time.Format(time.RFC3339Nano)
	head := savedHead{
		Version: 1, StartedAt: cmp.Or(run.StartedAt, finished), FinishedAt: finished,
		Target: savedTarget(publicTarget(run.Target)), Dataset: run.Dataset,
		Evaluators: run.MetricNames(), Metrics: run.Metrics,
		Summary: savedSummary{
			ItemsTotal: run.ItemsTotal, ItemsPassed: run.ItemsPassed,
			ItemsPassRate:   float64(run.ItemsPassed) / float64(max(run.ItemsTotal, 1)),
			ThresholdsTotal: len(run.Thresholds), ThresholdPassRate: 1, Passed: run.Verdict != evals.VerdictFailed,
		},
	}
	head.Config.Doctor = newSavedFacts(run)
	if started := firstTime(run.StartedAt); !started.IsZero() {
		head.Duration = max(0, run.Time.Sub(started).Seconds())
	}
	for _, t := range run.Thresholds {
		saved := savedThreshold{t.Metric, t.Operator, fmt.Sprint(t.Operator, t.Value), "missing", false}
		if value, measured := run.Value(t.Metric); measured {
			saved.Actual, saved.Passed = fmt.Sprint(value), t.MetBy(value)
		}
		if saved.Passed {
			head.Summary.ThresholdsPassed++
		}
		head.Thresholds = append(head.Thresholds, saved)
		head.Summary.ThresholdPassRate = float64(head.Summary.ThresholdsPassed) / float64(len(run.Thresholds))
	}
	return head
}

func newSavedFacts(run *evals.Run) savedFacts {
	facts := savedFacts{
		Format: savedFormat, Runner: run.Runner, Attempts: max(run.Attempts, 1),
		Verdict: verdictNames[run.Verdict], VerdictFromRows: run.VerdictFromRows, Unfinished: run.Unfinished,
		LowerIsBetter: run.LowerIsBetter, Setup: run.Setup, Stamp: run.Stamp,
		AcceptedFrom: redact.String(run.AcceptedFrom),
	}
	facts.Setup.Prompt = ""
	if run.Setup.Prompt != "" && !redact.IsEnvText(run.Setup.Prompt) {
		facts.Prompt = strings.Split(publicText(run.Setup.Prompt), "\n") // masked whole: a secret may span lines
	}
	return facts
}

// publicTarget falls back on the agent's name where masking its address would make it another agent.
func publicTarget(target evals.Target) evals.Target {
	agent := evals.Agent(target)
	target.Raw = redact.String(target.Raw)
	if evals.Agent(target) != agent {
		target.Raw, target.Name = agent, agent
	}
	return target
}

// members says where each key that is read back goes.
func (h *savedHead) members() map[string]any {
	return map[string]any{
		"config": &h.Config, "started_at": &h.StartedAt, "finished_at": &h.FinishedAt, "target": &h.Target,
		"dataset_path": &h.Dataset, "aggregate_metrics": &h.Metrics, "thresholds": &h.Thresholds, "summary": &h.Summary,
	}
}

func (h *savedHead) checkFormat() error {
	if h.Config.Doctor.Format > savedFormat {
		return errors.New("a newer version of Doctor wrote it; upgrade this one")
	}
	return nil
}

func (h *savedHead) run() *evals.Run {
	facts := &h.Config.Doctor
	run := &evals.Run{
		Runner: facts.Runner, Time: firstTime(h.FinishedAt), StartedAt: h.StartedAt,
		Target: evals.Target(h.Target), Dataset: h.Dataset,
		Verdict:         evals.Verdict(max(0, slices.Index(verdictNames[:], facts.Verdict))),
		VerdictFromRows: facts.VerdictFromRows, Unfinished: facts.Unfinished,
		ItemsTotal: h.Summary.ItemsTotal, ItemsPassed: h.Summary.ItemsPassed,
		Metrics: map[string]float64{}, LowerIsBetter: facts.LowerIsBetter,
		Comparison: facts.Comparison, ComparedWith: facts.ComparedWith, ReadAs: facts.ReadAs,
		CloudEvaluation: facts.CloudEvaluation, AzdEvaluation: facts.AzdEvaluation,
		Attempts: facts.Attempts, Setup: facts.Setup, Stamp: facts.Stamp, KeepsAnswers: facts.Answers,
		AcceptedFrom: facts.AcceptedFrom,
	}
	run.Setup.Prompt = strings.Join(facts.Prompt, "\n")
	for metric, value := range h.Metrics {
		setNumber(run.Metrics, metric, value)
	}
	for _, t := range h.Thresholds {
		bound := wordValue(strings.TrimPrefix(t.Expected, t.Criteria))
		run.Thresholds = append(run.Thresholds, evals.Threshold{Metric: t.Metric, Operator: t.Criteria, Value: bound})
	}
	return run
}
