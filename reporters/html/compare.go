package html

import (
	"cmp"
	"slices"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/text"
)

// Comparison is two runs side by side, for the template "compare".
type Comparison struct {
	Choices []RunSummary // for either side
	Swap    string       // the address of the same two, the other way round

	Sides     []side
	Notices   []Item
	Explained explanation
	Changes   []changeView
	Slices    slicesView
	Cases     casesView
}

type side struct {
	Label, Parameter string
	RunSummary
}

type changeView struct {
	evals.MetricChange
	Standing Item
}

// NewComparison lays out a comparison. It is no check and has no findings, so its badges are its own readings.
func NewComparison(before, after RunSummary, found *analyzer.Investigation, page CasePage) Comparison {
	view := Comparison{
		Sides:   []side{{"Before", "before", before}, {"After", "after", after}},
		Notices: caveats(found.Comparison, before.Series != after.Series), Explained: newExplanation(found.Diagnosis),
		Cases: newCasesView(found.Cases, page),
	}
	view.Swap = Address{Path: "/compare", Query: page.Pager.Address.Query}.
		With("before", after.Handle).With("after", before.Handle).With("show", "").String()
	worstFirst := func(a, b evals.MetricChange) int {
		return cmp.Or(cmp.Compare(b.Level, a.Level), byKind(a.Metric, b.Metric))
	}
	for _, change := range slices.SortedStableFunc(slices.Values(found.Comparison.Changes), worstFirst) {
		view.Changes = append(view.Changes, changeView{change, movement(change)})
	}
	if len(view.Changes) > 0 && view.Changes[0].Level == evals.Severe { // a diagnosis of two runs only says "worse"
		view.Explained.Status.Tone = Critical
	}
	view.Slices = newSlicesView(found.Cases, found.Diagnosis, view.Explained.Status.Tone, page.Pager.Address)
	return view
}

func movement(change evals.MetricChange) Item {
	moved := change.Movement()
	label := Capital(string(moved))
	switch moved {
	case evals.CriticalRegression:
		return Item{Tone: Critical, Label: joined(": ", label, loss(&change))}
	case evals.Regression:
		return Item{Tone: Warning, Label: joined(": ", label, loss(&change))}
	case evals.Unsettled:
		return Item{Tone: Info, Label: joined(": ", label, loss(&change))}
	case evals.Better:
		return Item{Tone: Good, Label: text.Percent(-change.Drop) + " better"}
	case evals.Worse:
		return Item{Tone: Info, Label: loss(&change)}
	default:
		return Item{Tone: Unknown, Label: label}
	}
}

func caveats(c evals.Comparison, ofTwoSeries bool) []Item {
	var list []Item
	if ofTwoSeries {
		detail := "These runs share " + text.Count(c.SharedInputs, "input") + "."
		list = append(list, Item{Tone: Info, Label: "Two different series", Detail: detail})
	}
	if slices.ContainsFunc(c.Changes, func(change evals.MetricChange) bool { return change.SharedOnly }) {
		const detail = "Scores are those of the inputs that both runs scored."
		list = append(list, Item{Tone: Info, Label: "The inputs differ", Detail: detail})
	}
	if len(c.Lost) > 0 {
		list = append(list, Item{Tone: Warning, Label: "No longer measured", Detail: text.List(c.Lost)})
	}
	if len(c.Gained) > 0 {
		list = append(list, Item{Tone: Info, Label: "Newly measured", Detail: text.List(c.Gained)})
	}
	return list
}
