package diagnosis

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/evals/noise"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/rules"
)

// smallDrop is the fall of an average below which it would understate the cases that broke.
const smallDrop = 0.05

func (d *Draft) writeHeadline() {
	out := d.diagnosis
	for _, l := range d.losses {
		if l.id != "" && !slices.Contains(out.Findings, l.id) {
			out.Findings = append(out.Findings, l.id)
		}
	}
	switch {
	case len(d.losses) > 0:
		worst := d.losses[0]
		out.Status, out.Headline = worst.status, worst.title
		if worst.status != SetAside {
			out.NextStep = worst.advice
		}
		if change := worst.change; change != nil {
			out.Headline, out.Certainty, out.Attempts = headlineOf(*change), certaintyOf(*change), change.Attempts
		}
	case out.Baseline == nil:
		out.Status, out.Headline = NotCompared, "No baseline to compare with"
	default:
		out.Status, out.Headline = NoRegression, "No regression against "+out.Baseline.Name
		out.NextStep = rules.LoneCaseAdvice(d.changes)
	}
}

// nameMustPassCase puts a case in place of the finding's title, once the cases have their names.
func (d *Draft) nameMustPassCase() {
	out := d.diagnosis
	failed := slices.DeleteFunc(slices.Clone(out.Cases), func(c *Case) bool { return !c.MustPass })
	switch {
	case len(failed) == 0 || d.losses[0].id != rules.MustPassID:
	case len(failed) == 1:
		out.Headline = "the must-pass case " + failed[0].Name + " failed"
	default:
		out.Headline = "must-pass cases failed, among them " + failed[0].Name + " and " + failed[1].Name
	}
}

func headlineOf(c evals.MetricChange) string {
	slice, isLocal := mainSlice(c)
	switch {
	case evals.IsUsage(c.Metric):
		return fmt.Sprintf("%s per case %s, or by %s",
			c.Metric, rules.Move(c.Before, c.After), text.Percent(c.After/c.Before-1))
	case c.Metric == evals.Answered:
		where, before, after := "", c.Before, c.After
		if isLocal {
			where, before, after = " of "+slice.Name, slice.Before, slice.After
		}
		return fmt.Sprintf("the agent gave an error on %s of the cases%s, up from %s",
			text.Percent(1-after), where, text.Percent(1-before))
	case isLocal:
		return sliceHeadline(c.Metric, slice)
	case c.BrokenCount > 0 && c.Drop < smallDrop:
		return fmt.Sprintf("%d of %d cases broke on %s", c.BrokenCount, c.Pairs, c.Metric)
	}
	return c.Metric + " " + rules.Move(c.Before, c.After)
}

func sliceHeadline(metric string, slice evals.SliceChange) string {
	cases := float64(slice.Cases)
	before, after := slice.Before*cases, slice.After*cases
	isWhole := func(count float64) bool { return math.Abs(count-math.Round(count)) < 1e-6 }
	if metric != evals.PassRate || !isWhole(before) || !isWhole(after) {
		return fmt.Sprintf("%s got worse, from %s to %s on %s",
			slice.Name, text.Number(slice.Before), text.Number(slice.After), metric)
	}
	verb := "got worse"
	if slice.After == 0 {
		verb = "stopped working"
	}
	return fmt.Sprintf("%s %s, from %.0f of %d passing to %.0f", slice.Name, verb, before, slice.Cases, after)
}

func certaintyOf(c evals.MetricChange) string {
	after := " after " + text.Count(c.Attempts, "attempt")
	switch {
	case !c.Tested() && c.Pairs > 0 && c.Pairs < evals.MinPairs:
		return "too few cases to test for noise"
	case !c.Tested():
		return "not tested for noise"
	case !c.Unsettled:
		return "sure" + after
	case c.Level != evals.Fine:
		return "likely, but not sure" + after
	}
	return "may be noise" + after
}

// standOut returns the slices that fell much further than the other cases did. Where all of a suite falls, each of
// its slices does, and none is the cause.
func standOut(c evals.MetricChange) []evals.SliceChange {
	found := slices.DeleteFunc(slices.Clone(c.Slices), func(s evals.SliceChange) bool {
		if s.Cases >= c.Pairs || s.Certainty < noise.Likely && !holdsMostOfLoss(c, s) {
			return true
		}
		ofOthers := (totalLoss(c) - sliceLoss(s)) / float64(c.Pairs-s.Cases)
		return math.Abs(s.After-s.Before) < 2*ofOthers
	})
	slices.SortStableFunc(found, func(a, b evals.SliceChange) int {
		return cmp.Or(cmp.Compare(b.Drop, a.Drop), b.Cases-a.Cases)
	})
	return found
}

// mainSlice is the steepest one that holds most of the loss, if any does.
func mainSlice(c evals.MetricChange) (evals.SliceChange, bool) {
	for _, slice := range standOut(c) {
		if holdsMostOfLoss(c, slice) {
			return slice, true
		}
	}
	return evals.SliceChange{}, false
}

func holdsMostOfLoss(c evals.MetricChange, s evals.SliceChange) bool {
	return sliceLoss(s) >= totalLoss(c)*2/3
}

func sliceLoss(s evals.SliceChange) float64 { return math.Abs(s.After-s.Before) * float64(s.Cases) }

// totalLoss is negative for a gain.
func totalLoss(c evals.MetricChange) float64 {
	return math.Copysign(c.After-c.Before, c.Drop) * float64(c.Pairs)
}

// slices names each slice once, by the worst metric that fell on it.
func (d *Draft) slices() (found []Slice) {
	const most = 20
	for i, l := range d.losses {
		if l.change == nil {
			continue
		}
		main, _ := mainSlice(*l.change)
		for _, slice := range standOut(*l.change) {
			if len(found) < most && !slices.ContainsFunc(found, func(s Slice) bool { return s.Tag == slice.Tag }) {
				found = append(found, Slice{l.metric, slice, i == 0 && slice.Tag == main.Tag})
			}
		}
	}
	return found
}
