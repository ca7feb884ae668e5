package html

import (
	"cmp"
	"slices"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/text"
)

// Comparison is two runs side by side, for the template "compare".
type Comparison struct {
	Picker  *Picker
	Sides   []side
	Notices []Item
	Changes []changeView
	Moved   []evals.MetricChange
}

type side struct {
	Label string
	RunSummary
}

type changeView struct {
	evals.MetricChange
	Standing Item
}

// NewComparison lays out a comparison. It is no check and has no findings, so its badges are its own readings.
func NewComparison(comparison evals.Comparison, before, after RunSummary) Comparison {
	view := Comparison{Sides: []side{{"Before", before}, {"After", after}}, Notices: caveats(comparison)}
	worstFirst := func(a, b evals.MetricChange) int {
		return cmp.Or(cmp.Compare(b.Level, a.Level), byKind(a.Metric, b.Metric))
	}
	for _, change := range slices.SortedStableFunc(slices.Values(comparison.Changes), worstFirst) {
		view.Changes = append(view.Changes, changeView{change, movement(change)})
		if len(change.Rows) > 0 {
			view.Moved = append(view.Moved, change)
		}
	}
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

func caveats(c evals.Comparison) []Item {
	var list []Item
	if evals.Key(c.Before) != evals.Key(c.After) {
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
