package html

import (
	"fmt"
	"math"

	"github.com/agentops/agentops/analyzer/caselist"
	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/text"
)

// Case is the page of one case, for the template "case".
type Case struct {
	Name   string
	Badges []Item
	Tags   []string

	// The caller knows the list that the case was opened from.
	Back           Item
	Position       string
	Previous, Next string

	Notices         []Item
	Input, Expected string
	Scores          []caselist.Score
	ToolChange      string
	Sides           []answerView // the earlier one first, if there is one
	OtherDraws      []answerView
	Charts          []chartView
}

// answerView is what the agent did with a case in one draw.
type answerView struct {
	caselist.Draw
	Label, Run string
	Badges     []Item
	IsEarlier  bool
	Pieces     []piece
	NoAnswer   string // why there is no text
}

// NewCase lays out a case that has been read.
func NewCase(list *caselist.List, c caselist.Whole) Case {
	view := Case{
		Name: c.Text.Name, Badges: stateBadges(c.Case), Tags: c.Text.Tags, Scores: list.Scores(c.Case),
		ToolChange: c.Text.ToolChange,
	}
	if len(c.Draws) == 0 {
		const detail = "The run has its scores, but its file holds no text for it."
		view.Notices = []Item{{Tone: Info, Label: "No text", Detail: detail}}
		return view
	}
	now := newAnswerView("Now", list.Run, c.Draws[0])
	view.Input, view.Expected = now.Input, now.Expected
	isCut := now.IsCut
	if c.Earlier != nil {
		before := newAnswerView("Before", list.Earlier, *c.Earlier)
		before.IsEarlier, isCut = true, isCut || before.IsCut
		before.Pieces, now.Pieces = markDifference(before.Answer, now.Answer)
		view.Sides = append(view.Sides, before)
	}
	view.Sides = append(view.Sides, now)
	for _, draw := range c.Draws[1:] {
		view.OtherDraws = append(view.OtherDraws, newAnswerView("Another draw", list.Run, draw))
	}
	if isCut {
		detail := "All of it is in " + list.Run.File + "."
		view.Notices = append(view.Notices, Item{Tone: Info, Label: "Some text is too long to show", Detail: detail})
	}
	if len(c.Rows) > len(c.Draws) {
		label := fmt.Sprintf("%d of the case's %d draws are shown", len(c.Draws), len(c.Rows))
		view.Notices = append(view.Notices, Item{Tone: Info, Label: label, Detail: "The scores are means of them all."})
	}
	return view
}

// Place links the case to its neighbours in a list, and to its page of that list.
func (c *Case) Place(selection caselist.Selection, own caselist.Case, list, run Address) {
	index := selection.Index(own)
	if index < 0 {
		return
	}
	c.Position = fmt.Sprintf("%d of %d", index+1, selection.Len())
	if index >= PageSize {
		c.Back.Href = Pager{Address: list}.To(index/PageSize + 1)
	}
	neighbour := func(step int) string {
		for i := index + step; i >= 0 && i < selection.Len(); i += step {
			if other := selection.At(i); !other.Is(caselist.Missing) {
				return caseAddress(run, other.Number()).String()
			}
		}
		return ""
	}
	c.Previous, c.Next = neighbour(-1), neighbour(1)
}

func newAnswerView(label string, run *evals.Run, draw caselist.Draw) answerView {
	view := answerView{Draw: draw, Label: label, Run: runName(run), NoAnswer: "The file has no answer for this case."}
	_, view.Pieces = markDifference("", draw.Answer)
	switch {
	case draw.Error != "":
		view.NoAnswer = "No answer."
	case isCommitted(run) && !run.KeepsAnswers:
		view.NoAnswer = "This baseline keeps no answers. To see them here, accept the next one with --answers."
	}
	if outcome := outcomeBadge(draw.Outcome); outcome.Label != "" {
		view.Badges = append(view.Badges, outcome)
	}
	if draw.Cached {
		view.Badges = append(view.Badges, Item{Tone: Unknown, Label: "Cached"})
	}
	return view
}

func outcomeBadge(outcome evals.Outcome) Item {
	return map[evals.Outcome]Item{
		evals.Passed: stateBadge(caselist.Passed), evals.Failed: stateBadge(caselist.Failed),
	}[outcome]
}

// Appearance is a case in one run of its series.
type Appearance struct {
	caselist.Appearance
	Run     *evals.Run
	RunHref string
	IsShown bool // the page is of this run
}

// DrawAcrossRuns adds a chart for each metric. The appearances are oldest first.
func (c *Case) DrawAcrossRuns(metrics []caselist.Metric, all []Appearance) {
	if len(all) < 2 {
		return
	}
	for _, metric := range metrics {
		chart, none := chartView{Metric: metric.Name, Value: "–"}, math.NaN()
		var samples []sample
		for _, in := range all {
			value := in.Means[metric.Name]
			if math.IsNaN(value) {
				continue
			}
			s := sample{
				Time: in.Run.Time, Version: versionOf(in.Run), Tone: Info,
				Value: value, Low: none, High: none, Baseline: none, Threshold: none,
				Href:  caseAddress(Address{Path: in.RunHref}, in.Number).String(),
				Title: joined(" · ", text.Number(value), outcomeBadge(in.Outcome).Label, runName(in.Run)),
			}
			if in.Outcome == evals.Failed {
				s.Tone = Critical
			}
			if in.IsShown {
				chart.Value = text.Number(value)
			}
			samples = append(samples, s)
		}
		if len(samples) > 0 {
			chart.Caption, chart.Plot = "in this run, of "+text.Count(len(samples), "run"), draw(samples)
			c.Charts = append(c.Charts, chart)
		}
	}
}

// optional is a score that may be absent.
func optional(value float64) string {
	if math.IsNaN(value) {
		return "–"
	}
	return text.Number(value)
}
