package analyzer

import (
	"cmp"

	"github.com/agentops/agentops/analyzer/caselist"
	"github.com/agentops/agentops/analyzer/diagnosis"
	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/rules"
)

// Investigation is a run beside its baseline, or beside another run, with every case.
type Investigation struct {
	Diagnosis  *diagnosis.Diagnosis // its own cases may have no text
	Cases      *caselist.List
	Comparison evals.Comparison // only of two runs
}

// Investigate sets a run beside the baseline that it was held to.
func (t *Trends) Investigate(p Point) *Investigation {
	var findings []diagnosis.Finding
	for _, f := range p.Findings {
		blocks := f.Severity == rules.Critical
		findings = append(findings, diagnosis.Finding{Finding: f.Finding, Blocks: blocks, SetAside: f.Waiver != nil})
	}
	draft := diagnosis.OfSeries(p.Series, findings)
	return t.investigate(draft, p.Diagnosis, caselist.Request{Changes: p.Series.Changes})
}

// Compare sets two runs side by side, under the settings of the analysis.
func (t *Trends) Compare(before, after Point) *Investigation {
	comparison := evals.Compare(before.Run, after.Run, t.inputs.Gate.Thresholds, t.inputs.Config.Policy())
	request := caselist.Request{Changes: comparison.Changes, BothSides: true}
	found := t.investigate(diagnosis.OfComparison(comparison), nil, request)
	found.Comparison = comparison
	// Only the check knows prompt_file as it was then.
	if d := after.Diagnosis; d != nil && d.Baseline != nil && d.Baseline.Newest.File == before.Run.File {
		found.Diagnosis.Differences = d.Differences
	}
	return found
}

// investigate takes the diagnosis of a draft, if the check has made it already.
func (t *Trends) investigate(draft *diagnosis.Draft, d *diagnosis.Diagnosis, cases caselist.Request) *Investigation {
	earlier, run := draft.Sides()
	if d == nil {
		d = draft.Finish(diagnosis.Prompts{Before: cmp.Or(earlier, run).Setup.Prompt, After: run.Setup.Prompt})
	}
	thresholds, config := t.inputs.Gate.Thresholds, t.inputs.Config.Regression
	cases.Run, cases.Earlier, cases.Marks = run, earlier, evals.NewPassMarks(run, earlier, thresholds, config)
	for _, score := range d.Scores {
		if run.Rows.Scores[score.Metric] != nil && evals.KindOf(score.Metric) != evals.OtherMetric {
			lower := evals.LowerIsBetter(run, thresholds, config, score.Metric)
			cases.Metrics = append(cases.Metrics, caselist.Metric{Name: score.Metric, LowerIsBetter: lower})
		}
	}
	return &Investigation{Diagnosis: d, Cases: caselist.New(cases)}
}
