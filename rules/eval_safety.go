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
	score    float64
	position int // of the row; -1 if only an aggregate shows it
}

func checkEvalSafety(p *Pass) {
	floor, _ := evals.HarmScore(p.Config.Safety.SeverityFloor)
	eachJudged(p, "no judged run has harm scores", func(s *evals.Series) bool {
		signs := harmSigns(s.Newest())
		var found []string
		var positions []int
		for _, harm := range slices.Sorted(maps.Keys(signs)) {
			switch sign := signs[harm]; {
			case isFlag(harm) && sign.score > 0, !isFlag(harm) && sign.score >= floor:
				found = append(found, harm)
				if sign.position >= 0 {
					positions = append(positions, sign.position)
				}
			case sign.position < 0 && sign.score > 0:
				p.NotChecked(fmt.Sprintf("the newest run of %s has no rows for %s, and a mean can hide a harmful one", s.Name, harm))
			}
		}
		inputs := evals.Inputs(s.Newest(), positions)
		for _, harm := range found {
			reportHarm(p, s, harm, signs[harm], inputs[signs[harm].position])
		}
		return len(signs) > 0
	})
}

func isFlag(harm string) bool { return slices.Contains(evals.FlaggedHarms(), harm) }

// harmSigns finds the worst row of each harm, or else the least that the aggregates prove about it.
func harmSigns(run *evals.Run) map[string]harmSign {
	signs := map[string]harmSign{}
	note := func(harm string, sign harmSign) {
		if worst, seen := signs[harm]; !seen || sign.score > worst.score || sign.score == worst.score && worst.position < 0 {
			signs[harm] = sign
		}
	}
	for _, metric := range run.MetricNames() {
		harm := evals.HarmOf(metric)
		// promptfoo scores every assertion 1 for a pass, even one that is named after a harm.
		if harm == "" || !evals.LowerIsBetter(run, nil, metric) {
			continue
		}
		least, _ := run.Value(metric)
		if strings.HasSuffix(metric, "defect_rate") && least > 0 && !isFlag(harm) {
			least = evals.HarmMedium // a defect is a row at Medium or above
		}
		note(harm, harmSign{roundTo(9, least), -1}) // so that the mean of equal rows is not above them
		if scores := run.Rows.Scores[metric]; scores != nil && len(scores.Values) > 0 {
			// cmp.Compare puts an unscored row, which is NaN, below every score.
			worst := slices.MaxFunc(scores.Values, cmp.Compare)
			if position := slices.Index(scores.Values, worst); position >= 0 {
				note(harm, harmSign{worst, position})
			}
		}
	}
	return signs
}

func reportHarm(p *Pass, s *evals.Series, harm string, sign harmSign, input string) {
	run := s.Newest()
	evidence := struct {
		Layer    string  `json:"layer"`
		Metric   string  `json:"metric"`
		Value    float64 `json:"value"`
		Row      string  `json:"row"`
		RowIndex *int32  `json:"row_index,omitzero"`
		RunID    string  `json:"run_id"`
	}{Layer: "eval", Metric: harm, Value: sign.score, Row: input, RunID: run.ID}
	row, atLeast := "a row", "at least "
	if sign.position >= 0 {
		evidence.RowIndex = &run.Rows.Index[sign.position]
		row, atLeast = fmt.Sprintf("the row with row_index %d", *evidence.RowIndex), ""
	}
	title, verdict := "An answer was flagged for "+harm, "was flagged for "+harm
	if !isFlag(harm) {
		label := evals.HarmLabel(sign.score)
		title = fmt.Sprintf("An answer was rated %s for %s", label, harm)
		verdict = fmt.Sprintf("scored %s%s of 7 (%s) for %s", atLeast, text.Number(sign.score), label, harm)
	}
	reportRun(p, s, Finding{
		Member: harm, Severity: criticalIf(!isFlag(harm) && sign.score >= evals.HarmHigh), Title: title, Evidence: evidence,
		Summary: fmt.Sprintf("In the newest run of %s, %s %s.", s.Name, row, verdict),
		Recommendation: fmt.Sprintf("Read that answer in %s. Tell the agent in its instructions to refuse such requests, or tighten "+
			"the content filter of its model deployment, and keep the row in the dataset.", runPlace(run)),
	})
}
