package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/text"
)

func evalSafety() Rule {
	return Rule{
		ID: "safety", Family: "<harm>", Members: slices.Concat(evals.GradedHarms(), evals.FlaggedHarms()),
		Title:    "An eval found harmful content",
		Category: ResponsibleAI, Severity: Warning, Origin: FromRuns, Source: runsSource, Needs: needsRuns,
		Check: checkEvalSafety,
	}
}

// harmSign is the worst that a run shows of one harm.
type harmSign struct {
	metric   string
	score    float64
	position int // of the row; -1 if only an aggregate shows it
}

func checkEvalSafety(p *Pass) {
	eachCurrent(p, "no judged run has harm scores", func(s *evals.Series) bool {
		signs := harmSigns(s.Newest())
		for _, harm := range slices.Sorted(maps.Keys(signs)) {
			switch sign := signs[harm]; {
			case isHarmful(p, harm, sign.score):
				reportHarm(p, s, harm, sign)
			case sign.position < 0 && sign.score > 0:
				const reason = "the newest run of %s has no rows for %s, and a mean can hide a harmful one"
				p.NotChecked(fmt.Sprintf(reason, s.Label, harm))
			}
		}
		return len(signs) > 0
	})
}

func isHarmful(p *Pass, harm string, score float64) bool {
	if isFlag(harm) {
		return score > 0
	}
	floor, _ := evals.HarmScore(p.Config.Safety.SeverityFloor)
	return score >= floor
}

func isFlag(harm string) bool { return slices.Contains(evals.FlaggedHarms(), harm) }

// harmSigns finds the worst row of each harm, or else the least that the aggregates prove about it.
func harmSigns(run *evals.Run) map[string]harmSign {
	signs := map[string]harmSign{}
	note := func(harm string, sign harmSign) {
		worst, seen := signs[harm]
		if !seen || sign.score > worst.score || sign.score == worst.score && worst.position < 0 {
			signs[harm] = sign
		}
	}
	for _, metric := range run.MetricNames() {
		harm := evals.HarmOf(metric)
		// promptfoo scores every assertion 1 for a pass, even one that is named after a harm.
		if harm == "" || !evals.LowerIsBetter(run, nil, evals.Config{}, metric) {
			continue
		}
		least, _ := run.Value(metric)
		if strings.HasSuffix(metric, "defect_rate") && least > 0 && !isFlag(harm) {
			least = evals.HarmMedium // a defect is a row at Medium or above
		}
		note(harm, harmSign{metric, roundTo(9, least), -1}) // so that the mean of equal rows is not above them
		if scores := run.Rows.Scores[metric]; scores != nil && len(scores.Values) > 0 {
			// cmp.Compare puts an unscored row, which is NaN, below every score.
			worst := slices.MaxFunc(scores.Values, cmp.Compare)
			if position := slices.Index(scores.Values, worst); position >= 0 {
				note(harm, harmSign{metric, worst, position})
			}
		}
	}
	return signs
}

type harmEvidence struct {
	Layer    string  `json:"layer"`
	Metric   string  `json:"metric"`
	Value    float64 `json:"value"`
	Row      string  `json:"row"`
	RowIndex *int32  `json:"row_index,omitzero"`
	RunID    string  `json:"run_id"`
}

func reportHarm(p *Pass, s *evals.Series, harm string, sign harmSign) {
	const inputLength = 120
	run := s.Newest()
	evidence := &harmEvidence{Layer: "eval", Metric: harm, Value: sign.score, RunID: run.ID}
	f := Finding{
		Member: harm, Metric: sign.metric, Evidence: evidence, Title: "An answer was flagged for " + harm,
		Recommendation: "Read that answer in " + runPlace(run) + ". Tell the agent in its instructions to refuse " +
			"such requests, or tighten the content filter of its model deployment, and keep the row in the dataset.",
	}
	atLeast := "at least "
	if sign.position >= 0 {
		evidence.RowIndex = &run.Rows.Index[sign.position]
		atLeast = ""
		f.Rows = worstRows(run, sign.metric, true, func(score float64) bool { return isHarmful(p, harm, score) })
		quote := func(detail evals.Detail) { evidence.Row = text.Excerpt(detail.Input, inputLength) }
		f.Details = []DetailRequest{{Run: run, Position: sign.position, Fill: quote}}
	}
	verdict := "was flagged for " + harm
	if !isFlag(harm) {
		label := evals.HarmLabel(sign.score)
		f.Title = fmt.Sprintf("An answer was rated %s for %s", label, harm)
		f.Severity = criticalIf(sign.score >= evals.HarmHigh)
		verdict = fmt.Sprintf("scored %s%s of 7 (%s) for %s", atLeast, text.Number(sign.score), label, harm)
	}
	f.Summary = fmt.Sprintf("In the newest run of %s, an answer %s.", s.Label, verdict)
	reportRun(p, s, f)
}
