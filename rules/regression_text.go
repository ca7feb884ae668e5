package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/evals/noise"
	"github.com/agentops/agentops/internal/text"
)

const mustPassAdvice = "If a case must never fail, list it under checks.regression.must_pass."

const recordAdvice = "A baseline of one run cannot show which cases are flaky: " +
	`record one of several with 'agentops baseline record --eval "COMMAND"'.`

// regressionTitle leads with the loss that gave the finding its level, since the average may not have fallen at all.
func regressionTitle(config Config, c evals.MetricChange) string {
	switch {
	case evals.Reaches(c.Drop, config.Regression.ThresholdDrop):
		return metricMove(c)
	case len(c.Slices) > 0 && c.Slices[0].Certainty >= noise.Likely:
		return sliceMove(c, c.Slices[0])
	case c.BrokenCount > 0 && c.Breaks >= noise.Likely:
		return casesBroke(c)
	}
	return metricMove(c)
}

// doubtedLoss names the loss that another attempt would confirm or clear.
func doubtedLoss(c evals.MetricChange) string {
	switch {
	case c.BrokenCount > 0 && c.Breaks > noise.Noise:
		return casesBroke(c)
	case len(c.Slices) > 0:
		return sliceMove(c, c.Slices[0])
	}
	return metricMove(c)
}

func metricMove(c evals.MetricChange) string { return c.Metric + " " + Move(c.Before, c.After) }

func sliceMove(c evals.MetricChange, slice evals.SliceChange) string {
	return fmt.Sprintf("%s %s for %s", c.Metric, Move(slice.Before, slice.After), slice.Name)
}

func casesBroke(c evals.MetricChange) string {
	return fmt.Sprintf("%s broke on %s", text.Count(c.BrokenCount, "case"), c.Metric)
}

// Move gives "fell from 5 to 4".
func Move(before, after float64) string {
	verb := "fell"
	if after > before {
		verb = "rose"
	}
	return fmt.Sprintf("%s from %s to %s", verb, text.Number(before), text.Number(after))
}

func regressionSummary(s *evals.Series, c evals.MetricChange) string {
	standing := "no worse on average"
	if evals.Reaches(c.Drop, 0) {
		standing = text.Percent(c.Drop) + " worse"
	}
	sentences := []string{
		fmt.Sprintf("For %s, %s is %s than %s%s.", s.Label, c.Metric, standing, baselineName(s, c), measuredOn(c)),
	}
	if len(c.Slices) > 0 && c.Slices[0].Certainty >= noise.Likely {
		slice := c.Slices[0]
		sentences = append(sentences, fmt.Sprintf("On the %s of %s, it %s.",
			text.Count(slice.Cases, "case"), slice.Name, Move(slice.Before, slice.After)))
	}
	if c.BrokenCount > 0 {
		sentences = append(sentences, fmt.Sprintf("%s broke, and %s fixed.",
			text.Count(c.BrokenCount, "case"), howManyWere(c.FixedCount)))
	}
	return strings.Join(append(sentences, certainty(s.Newest(), c)), " ")
}

func howManyWere(count int) string {
	switch count {
	case 0:
		return "none was"
	case 1:
		return "1 was"
	}
	return fmt.Sprintf("%d were", count)
}

func measuredOn(c evals.MetricChange) string {
	if !c.SharedOnly {
		return ""
	}
	return ", on the " + text.Count(c.Pairs, "case") + " that both scored"
}

func baselineName(s *evals.Series, c evals.MetricChange) string {
	switch c.Baseline {
	case evals.CommittedBaseline:
		return "the committed baseline " + s.Committed.File
	case evals.RollingBaseline:
		return "the rolling baseline of " + text.Count(c.BaselineRuns, "earlier run")
	default:
		return "the baseline in the run's own comparison"
	}
}

func certainty(run *evals.Run, c evals.MetricChange) string {
	after := "After " + text.Count(c.Attempts, "attempt")
	if c.Attempts < run.Attempts && c.Pairs > 0 {
		after += " (cached answers and copies do not count)"
	}
	rows := max(run.Rows.Len(), run.ItemsTotal)
	switch {
	case !c.Tested() && (c.Pairs >= evals.MinPairs || c.Pairs == 0 && (rows == 0 || rows >= evals.MinPairs)):
		return "There are no rows behind the change to test, so the thresholds alone decide."
	case !c.Tested():
		return fmt.Sprintf("With under %d cases and one attempt, it cannot be told from noise, "+
			"so the thresholds alone decide.", evals.MinPairs)
	case !c.Unsettled:
		return after + ", that is more than noise explains."
	case c.AwaitsNextRun:
		return after + ", that is about as much as luck does once in many runs. It counts if the next shows it too."
	case c.Level != evals.Fine:
		return after + ", that is likely to be real, but not sure."
	}
	return after + ", that may well be noise."
}

// settleAdvice is for a loss that may be noise.
func settleAdvice(c evals.MetricChange) string {
	advice := `To settle it, run 'agentops doctor --eval "COMMAND"', which repeats the eval while there is a doubt.`
	switch {
	case c.Attempts > 1 && c.InDoubt:
		advice = "To settle it, allow more attempts with --attempts."
	case c.Attempts > 1:
		advice = "More attempts are unlikely to settle it: add cases, or make the flaky ones steadier."
	}
	if c.OneDraw {
		advice += " " + recordAdvice
	}
	return advice
}

func regressionAdvice(p *Pass, s *evals.Series, c evals.MetricChange) string {
	switch {
	case c.Unsettled && c.Level != evals.Fine && c.BrokenCount > 0:
		return settleAdvice(c) + " " + mustPassAdvice
	case c.Unsettled:
		return settleAdvice(c)
	case c.Metric == evals.Answered:
		return "Fix the cause of the agent's errors, and run the eval again."
	}
	return "Fix the agent or, if the drop is intended, " + acceptStep(p, s.Newest()) + "."
}

// LoneCaseAdvice is for cases that broke, and are too few for a finding. It is empty if there are no such cases.
func LoneCaseAdvice(changes []evals.MetricChange) string {
	const few = 3 // among more, no case stands out
	if len(changes) == 0 || slices.ContainsFunc(changes, evals.MetricChange.Reported) {
		return ""
	}
	c := mostBroken(changes)
	advice := "So few cases cannot be told from a rare flake. " + mustPassAdvice
	switch {
	case c.BrokenCount == 0:
		return ""
	case c.OneDraw && c.BrokenCount > few:
		return recordAdvice
	case c.OneDraw:
		return advice + " " + recordAdvice
	case c.BrokenCount > few:
		return ""
	}
	return advice
}

func mostBroken(changes []evals.MetricChange) evals.MetricChange {
	return slices.MaxFunc(changes, func(a, b evals.MetricChange) int { return a.BrokenCount - b.BrokenCount })
}
