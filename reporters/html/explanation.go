package html

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/analyzer/caselist"
	"github.com/agentops/agentops/analyzer/diagnosis"
	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/reporters/summary"
)

// How much of a diagnosis is open to view, and how much more is folded away.
const (
	openCases, mostCases = 3, 25
	openDiffLines        = 4
	mostNames            = 30
	openExplanations     = 3
	mostExplanations     = 30
)

// explanation is a diagnosis, laid out.
type explanation struct {
	Series    string
	Status    Item
	Headline  string
	Notes     []string
	NextStep  string
	Open      bool
	Qualified bool // the headline tells of a loss that does not count as one, so the status has to be read too

	Changed   string
	Diff      []diffLine
	MoreDiff  []diffLine // folded away
	MoreLines int        // left out

	Slices           []sliceRow
	Cases, MoreCases []caseRow
	Named            []summary.CaseList
	Links            []Item
}

type diffLine struct {
	IsNew  bool
	Pieces []piece
}

// newExplanation leaves out the cases, which a page may list in its own way.
func newExplanation(d *diagnosis.Diagnosis) explanation {
	e := explanation{Series: d.Label, Status: statusBadge(d), Headline: d.Headline, NextStep: d.NextStep}
	e.Notes = slices.DeleteFunc([]string{summary.Tally(d), summary.OnsetOf(d)}, func(s string) bool { return s == "" })
	e.Qualified = d.Status == diagnosis.SetAside || d.Status == diagnosis.Unsettled
	var prompt diagnosis.Difference
	e.Changed, prompt = summary.Differences(d)
	e.Diff, e.MoreLines = markLines(prompt.Diff), prompt.MoreLines
	if len(e.Diff) > openDiffLines {
		e.Diff, e.MoreDiff = e.Diff[:openDiffLines], e.Diff[openDiffLines:]
	}
	return e
}

func statusBadge(d *diagnosis.Diagnosis) Item {
	badge := map[diagnosis.Status]Item{
		diagnosis.Blocked:      {Tone: Critical, Label: "Blocks"},
		diagnosis.AtFault:      {Tone: Warning, Label: "At fault"},
		diagnosis.Unsettled:    {Tone: Info, Label: "Unsettled"},
		diagnosis.SetAside:     {Tone: Unknown, Label: "Set aside"},
		diagnosis.NoRegression: {Tone: Good, Label: "No regression"},
		diagnosis.NotCompared:  {Tone: Unknown, Label: "Not compared"},
	}[d.Status]
	if d.Certainty != "" {
		badge.Detail = text.Sentence(Capital(d.Certainty))
	}
	return badge
}

// markLines marks the words that differ where one line took the place of one other.
func markLines(diff []diagnosis.DiffLine) []diffLine {
	lines := make([]diffLine, len(diff))
	var signs strings.Builder
	for i, line := range diff {
		lines[i] = diffLine{line.Sign == "+", []piece{{Text: line.Text}}}
		signs.WriteString(line.Sign)
	}
	padded := "+" + signs.String() + "-"
	for i := range diff {
		if strings.HasPrefix(padded[i:], "+-+-") {
			lines[i].Pieces, lines[i+1].Pieces = markDifference(diff[i].Text, diff[i+1].Text)
		}
	}
	return lines
}

// explain lays out the diagnosis of a series, with its cases.
func (a Analysis) explain(d *diagnosis.Diagnosis) explanation {
	e, run := newExplanation(d), Address{Path: a.newestHref(d.Series)}
	for _, c := range d.Cases[:min(len(d.Cases), mostCases)] {
		row := newCaseRow(c, true)
		row.Badges = diagnosedBadges(c)
		if run.Path != "" {
			row.Href = caseAddress(run, c.Position+1).String()
		}
		e.Cases = append(e.Cases, row)
	}
	e.Named = summary.OtherCases(d, len(e.Cases), mostNames)
	if len(e.Cases) > openCases {
		e.Cases, e.MoreCases = e.Cases[:openCases], e.Cases[openCases:]
	}
	var fallen []caselist.Slice
	for _, s := range d.Slices[:min(len(d.Slices), openCases)] {
		score := caselist.Score{Metric: s.Metric, Before: s.Before, After: s.After}
		fallen = append(fallen, caselist.Slice{Score: score, Tag: s.Tag, Cases: s.Cases})
	}
	run.Anchor = casesAnchor
	e.Slices = sliceRows(fallen, d, e.Status.Tone, run)
	if run.Path == "" {
		return e
	}
	if d.BrokenCount > 0 {
		label := "See the " + text.Count(d.BrokenCount, "broken case")
		e.Links = append(e.Links, Item{Label: label, Href: run.With("show", caselist.Broken.String()).String()})
	}
	e.Links = append(e.Links, Item{Label: "Open the run", Href: run.Path})
	return e
}

func diagnosedBadges(c *diagnosis.Case) (badges []Item) {
	isFailure := func(s diagnosis.CaseScore) bool { return s.Metric == evals.PassRate && s.After < 1 }
	switch {
	case c.Broke:
		badges = append(badges, stateBadge(caselist.Broken))
	case c.After.Error != "":
		badges = append(badges, stateBadge(caselist.Errored))
	case slices.ContainsFunc(c.Scores, isFailure):
		badges = append(badges, stateBadge(caselist.Failed))
	}
	if c.MustPass {
		badges = append(badges, Item{Tone: Info, Label: "Must pass"})
	}
	return badges
}

func (a Analysis) newestHref(series string) string {
	for _, s := range a.Signals.Evals.Current() {
		if s.Name == series && a.RunHref != nil {
			return a.RunHref(s.Newest())
		}
	}
	return ""
}

// leadingDiagnosis is the one that the verdict rests on. It is nil if something else decides.
func (a Analysis) leadingDiagnosis() *diagnosis.Diagnosis {
	if len(a.Diagnoses) == 0 || len(a.FailedSources()) > 0 {
		return nil
	}
	d := a.Diagnoses[0]
	blocking := analyzer.Where(a.Findings, a.blocks)
	if len(blocking) > 0 && !slices.ContainsFunc(blocking, func(f analyzer.Finding) bool { return explains(d, f) }) {
		return nil
	}
	return d
}

func explains(d *diagnosis.Diagnosis, f analyzer.Finding) bool {
	return d != nil && f.Series != nil && f.Series.Name == d.Series && slices.Contains(d.Findings, f.ID)
}

// otherExplanations are of the series that the verdict's card does not tell of, and have something to tell.
func (a Analysis) otherExplanations() (all []explanation, more string) {
	leading := a.leadingDiagnosis()
	others := slices.DeleteFunc(slices.Clone(a.Diagnoses), func(d *diagnosis.Diagnosis) bool {
		return d == leading || !d.HasLoss() && len(d.Cases)+len(d.Fixed) == 0
	})
	for i, d := range others[:min(len(others), mostExplanations)] {
		e := a.explain(d)
		e.Open = i < openExplanations && d.HasLoss()
		all = append(all, e)
	}
	if left := len(others) - len(all); left > 0 {
		more = fmt.Sprintf("%d more series are among the findings and the charts.", left)
	}
	return all, more
}
