package rules

import (
	"fmt"
	"slices"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/evals/noise"
)

// smallDrop is the least fall of an average that is worth a warning, however real.
const smallDrop = 0.03

// Policy is what package evals needs in order to compare runs as the rules do.
func (c Config) Policy() evals.Policy { return evals.Policy{Config: c.Regression, Grade: c.grade} }

// grade is the one place where a change gets its level.
func (c Config) grade(change evals.MetricChange) evals.Grade {
	if evals.IsUsage(change.Metric) {
		return c.Cost.grade(change)
	}
	threshold := c.Regression.ThresholdDrop
	if !change.Tested() {
		return gradeBySize(change, threshold, max(2*threshold, 0.20))
	}
	fell := max(change.Average, change.Breaks)
	// These are how certain it is that there was a loss that blocks, and one that warns.
	var severe, mild noise.Certainty
	if evals.Reaches(change.Drop, threshold) || change.IsDefect && evals.Reaches(change.Drop, 0) {
		severe = fell
	}
	if change.BrokenCount > 2*change.FixedCount {
		severe = max(severe, change.Breaks)
	}
	for _, slice := range change.Slices {
		severe = max(severe, slice.Certainty)
	}
	if evals.Reaches(change.Drop, smallDrop) {
		mild = fell
	}
	if change.BrokenCount > 0 {
		mild = max(mild, change.Breaks)
	}
	grade := gradeByCertainty(change, severe, mild, evals.Reaches(change.Drop, threshold))
	// A drop that is real may still be larger than this attempt made it look.
	mayBeLarge := grade.Level == evals.Mild && evals.Reaches(change.Drop+change.Bars.Margin, threshold)
	grade.InDoubt = grade.InDoubt || mayBeLarge
	return grade
}

// gradeByCertainty takes the certainty of a loss that blocks and of one that warns. A large loss is told in any case.
func gradeByCertainty(change evals.MetricChange, severe, mild noise.Certainty, isLarge bool) evals.Grade {
	var grade evals.Grade
	switch {
	case severe >= noise.Sure:
		grade.Level = evals.Severe
	case mild >= noise.Sure:
		grade.Level = evals.Mild
	case severe == noise.Likely:
		grade.Level, grade.Unsettled = evals.Mild, true
	default:
		grade.Unsettled = isLarge
	}
	isOpen := func(certainty noise.Certainty) bool { return certainty > noise.Noise && certainty < noise.Certain }
	// A large loss gets a second look even if it is plain noise, since that is the way to be rid of it.
	secondLook := grade.Unsettled && change.Attempts == 1
	grade.InDoubt = severe < noise.Certain && (isOpen(severe) || isOpen(mild) || secondLook)
	return grade
}

// gradeBySize is for a change that cannot be tested. Where its few cases pair, a second attempt makes that possible.
func gradeBySize(change evals.MetricChange, warning, critical float64) evals.Grade {
	var grade evals.Grade
	switch {
	case evals.Reaches(change.Drop, critical):
		grade.Level = evals.Severe
	case evals.Reaches(change.Drop, warning):
		grade.Level = evals.Mild
	}
	grade.InDoubt = grade.Level != evals.Fine && change.Pairs > 0 && change.Pairs < evals.MinPairs
	return grade
}

// SeverityOf is that of the finding for a change.
func SeverityOf(grade evals.Grade) Severity {
	if grade.Level == evals.Fine {
		return Info
	}
	return criticalIf(grade.Level == evals.Severe)
}

// Doubt says why another attempt of the eval is worth making, and is empty if none is. The findings are those that
// count, after waivers and exclusions: once one of them is a regression beyond doubt, the verdict is known.
func Doubt(results evals.Results, findings []Finding) string {
	var reason string
	for _, s := range results.Current() {
		if len(s.MustPass.Unscored) > 0 && reason == "" {
			reason = fmt.Sprintf("%s of %s got no score", unscoredMustPass(s), s.Label)
		}
		for _, c := range slices.Concat(s.Changes, s.Costs) {
			isItsFinding := func(f Finding) bool { return f.Subject == s.Name && f.ID == findingID(c) }
			if c.Level == evals.Severe && !c.InDoubt && slices.ContainsFunc(findings, isItsFinding) {
				return ""
			}
			if c.InDoubt && reason == "" {
				reason = fmt.Sprintf("%s in %s, which may be noise", doubtedLoss(c), s.Label)
			}
		}
	}
	return reason
}

func findingID(c evals.MetricChange) string {
	if evals.IsUsage(c.Metric) {
		return costRule.ID + "." + costMember(c.Metric)
	}
	return regression.ID + "." + c.Metric
}
