package cockpit

import (
	"cmp"
	"slices"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/text"
)

type compareView struct {
	Picker  *picker
	Sides   []side
	Notices []item
	Changes []changeView
	Moved   []evals.MetricChange
}

type side struct {
	Label string
	runSummary
}

type changeView struct {
	evals.MetricChange
	Standing item
}

func (s snapshot) compare(first, second listed) (compareView, error) {
	before, err := first.Load()
	if err != nil {
		return compareView{}, err
	}
	after, err := second.Load()
	if err != nil {
		return compareView{}, err
	}
	set := s.runs()
	comparison := evals.Compare(before, after, set.project.Thresholds, set.regression)
	view := compareView{
		Picker:  s.listing().picker(first, second),
		Sides:   []side{{"Before", summaryOf(before, first.Handle)}, {"After", summaryOf(after, second.Handle)}},
		Notices: caveats(comparison),
	}
	slices.SortStableFunc(comparison.Changes, func(a, b evals.MetricChange) int {
		return cmp.Or(cmp.Compare(b.Level, a.Level), byKind(a.Metric, b.Metric))
	})
	view.Sides[0].Outcome, view.Sides[1].Outcome = set.outcome(before, outcomeOf(before)), set.outcome(after, outcomeOf(after))
	for _, change := range comparison.Changes {
		view.Changes = append(view.Changes, changeView{change, movement(change)})
		if len(change.Rows) > 0 {
			view.Moved = append(view.Moved, change)
		}
	}
	return view, nil
}

func movement(change evals.MetricChange) item {
	switch moved := change.Movement(); moved {
	case evals.CriticalRegression, evals.Regression:
		return standingOf(change)
	case evals.Better:
		return item{Tone: good, Label: text.Percent(-change.Drop) + " better"}
	case evals.Worse:
		return item{Tone: info, Label: text.Percent(change.Drop) + " worse"}
	default:
		return item{Tone: unknown, Label: capital(string(moved))}
	}
}

func caveats(c evals.Comparison) []item {
	var list []item
	if evals.Key(c.Before) != evals.Key(c.After) {
		list = append(list, item{Tone: info, Label: "Two different series", Detail: "These runs share " + text.Count(c.SharedInputs, "input") + "."})
	}
	if slices.ContainsFunc(c.Changes, func(change evals.MetricChange) bool { return change.SharedOnly }) {
		list = append(list, item{Tone: info, Label: "The inputs differ", Detail: "Scores are those of the inputs that both runs scored."})
	}
	if len(c.Lost) > 0 {
		list = append(list, item{Tone: warning, Label: "No longer measured", Detail: text.List(c.Lost)})
	}
	if len(c.Gained) > 0 {
		list = append(list, item{Tone: info, Label: "Newly measured", Detail: text.List(c.Gained)})
	}
	return list
}
