package rules

import (
	"strings"
	"testing"
	"time"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/sources"
)

func waiver(daysLeft int, needed bool) given {
	return func(_ *testing.T, in *Inputs) {
		w := &sources.Waiver{
			Rule: "regression", Reason: "known", At: sources.Location{File: "waivers.yaml", Line: 2},
			Expires: today.Truncate(24*time.Hour).AddDate(0, 0, daysLeft),
		}
		in.Gate.Waivers, in.NeededWaivers = append(in.Gate.Waivers, w), map[*sources.Waiver]bool{w: needed}
	}
}

func (tables) WaiverExpired() (Rule, []example) {
	return waiverExpired, []example{
		{"none", all(), notApplicable},
		{"its last day", waiver(0, true), passes},
		{"the day after", waiver(-1, true), fires(Warning).at("waivers.yaml", 2)},
		{"typed twice", all(waiver(-1, true), waiver(-2, true)), fires(Warning)},
	}
}

func (tables) WaiverUnused() (Rule, []example) {
	return waiverUnused, []example{
		{"needed", waiver(5, true), passes},
		{"matches nothing", waiver(5, false), fires(Info)},
		{"expired is the other rule's", waiver(-1, false), passes},
	}
}

func (tables) GateChanged() (Rule, []example) {
	base := func(accepted bool, changes ...sources.GateChange) given {
		return func(_ *testing.T, in *Inputs) {
			in.Gate.Base = &sources.Base{Ref: "main", Accepted: accepted, Changes: changes}
		}
	}
	baseline := &evals.Run{File: "baseline.json", Metrics: map[string]float64{"fluency": 4, "groundedness": 5}}
	baseline.Rows.Input = []uint64{1, 2, 3, 4}
	run := func(committed *evals.Run, metrics map[string]float64) given {
		return func(_ *testing.T, in *Inputs) {
			in.Evals.Baselines = []*evals.Run{baseline}
			in.Evals.Series = []*evals.Series{{Name: "bot", Current: true, Committed: committed,
				Runs: []*evals.Run{{Metrics: metrics}}}}
		}
	}
	asks := func(inputs ...uint64) given {
		return func(_ *testing.T, in *Inputs) { in.Evals.Series[0].Newest().Rows.Input = inputs }
	}
	secondBaseline := func(_ *testing.T, in *Inputs) {
		in.Evals.Baselines = append(in.Evals.Baselines, &evals.Run{File: "hard.json"})
	}
	secondRun := func(_ *testing.T, in *Inputs) {
		in.Evals.Series = append(in.Evals.Series, &evals.Series{Name: "easy", Current: true, Runs: []*evals.Run{{}}})
	}
	healthy := all(base(false), run(baseline, baseline.Metrics))
	change := func(file, what string) sources.GateChange {
		return sources.GateChange{At: sources.Location{File: file, Line: 3}, What: what}
	}
	return gateChanged, []example{
		{"no base", all(), notApplicable},
		{"nothing changes", healthy, passes},
		{"a new dataset", all(healthy, secondRun), passes},
		{"one of two datasets is not run", all(healthy, secondBaseline), notChecked},
		{"one of two datasets is swapped", all(healthy, secondBaseline, secondRun), fires(Critical).at("hard.json", 0)},
		{"questions are added and repeated", all(healthy, asks(4, 3, 2, 1, 1, 5)), passes},
		{"a question is taken out", all(healthy, asks(1, 2, 3)), fires(Info)},
		{"the questions are replaced", all(healthy, asks(1, 2, 7, 8)), fires(Critical)},
		{"a finding for each file", base(false, change("a", "adds x"), change("a", "adds y"), change("b", "adds z")),
			fires(Info, Info).at("a", 3).with("both changes",
				func(f Finding) bool { return strings.Contains(f.Summary, "adds x and adds y") })},
		{"an evaluator is dropped", all(base(false), run(baseline, map[string]float64{"fluency": 4})), fires(Critical)},
		{"the dataset is swapped", all(base(false), run(nil, baseline.Metrics)), fires(Critical)},
		{"a maintainer accepted it", all(base(true), run(nil, baseline.Metrics)), fires(Info)},
	}
}
