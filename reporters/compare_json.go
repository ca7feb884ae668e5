package reporters

import (
	"time"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/analyzer/diagnosis"
	"github.com/agentops/agentops/evals"
)

type jsonComparisons struct {
	Version     int              `json:"version"`
	Comparisons []jsonComparison `json:"comparisons"`
	Unmatched   []string         `json:"unmatched"`
}

type jsonComparison struct {
	Before     jsonRun      `json:"before"`
	After      jsonRun      `json:"after"`
	Metrics    []jsonChange `json:"metrics"`
	OnlyBefore []string     `json:"only_before"`
	OnlyAfter  []string     `json:"only_after"`

	Diagnosis *diagnosis.Diagnosis `json:"diagnosis"`
}

type jsonRun struct {
	ID          string    `json:"run_id"`
	File        string    `json:"file"`
	Time        time.Time `json:"timestamp"`
	Target      string    `json:"target"`
	Dataset     string    `json:"dataset"`
	Rows        int       `json:"rows"`
	ErroredRows int       `json:"errored_rows"`
}

type jsonChange struct {
	Metric        string             `json:"metric"`
	LowerIsBetter bool               `json:"lower_is_better"`
	Before        float64            `json:"before"`
	After         float64            `json:"after"`
	Change        float64            `json:"change"`
	DropRatio     float64            `json:"drop_ratio"`
	Interval      []float64          `json:"interval,omitempty"`
	Pairs         int                `json:"pairs"`
	SharedOnly    bool               `json:"shared_inputs_only"`
	Reading       evals.Movement     `json:"reading"`
	MovedRows     []evals.CaseChange `json:"moved_rows"`
}

func comparisonsJSON(comparisons []analyzer.Comparison, unmatched []string) ([]byte, error) {
	document := jsonComparisons{Version: 1, Unmatched: unmatched}
	for _, c := range comparisons {
		comparison := jsonComparison{
			Before: newJSONRun(c.Before), After: newJSONRun(c.After), OnlyBefore: c.Lost, OnlyAfter: c.Gained,
			Diagnosis: c.Diagnosis,
		}
		for _, change := range c.Changes {
			comparison.Metrics = append(comparison.Metrics, jsonChange{
				Metric: change.Metric, LowerIsBetter: change.LowerIsBetter, Before: change.Before, After: change.After,
				Change: change.After - change.Before, DropRatio: change.Drop, Interval: change.Interval(),
				Pairs: change.Pairs, SharedOnly: change.SharedOnly, Reading: change.Movement(), MovedRows: change.Rows,
			})
		}
		document.Comparisons = append(document.Comparisons, comparison)
	}
	return indented(document)
}

func newJSONRun(run *evals.Run) jsonRun {
	return jsonRun{
		ID: run.ID, File: run.File, Time: run.Time.UTC(), Target: evals.Versioned(run.Target), Dataset: run.Dataset,
		Rows: run.ItemsTotal, ErroredRows: run.Completeness().Errored,
	}
}
