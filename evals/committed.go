package evals

import (
	"cmp"
	"slices"
)

// matchBaselines gives each series its committed baseline. One that matches by name beats one that matches by inputs,
// and a newer one beats an older.
func (j *comparer) matchBaselines(all []*Series, baselines []*Run) {
	baselines = slices.SortedStableFunc(slices.Values(baselines), byTime)
	type claim struct {
		baseline *Run
		fit      float64
	}
	claims := map[*Series][]claim{}
	for _, baseline := range baselines {
		fits := j.candidates(all, baseline)
		for s, fit := range fits {
			if len(fits) == 1 || agentOf(s.Newest()) == agentOf(baseline) {
				claims[s] = append(claims[s], claim{baseline, fit})
			}
		}
	}
	for s, claimed := range claims {
		// Another agent's baseline is taken for this one's under a new name, unless there is a choice of agents.
		agent := agentOf(s.Newest())
		own := slices.DeleteFunc(slices.Clone(claimed), func(c claim) bool { return agentOf(c.baseline) != agent })
		if len(own) > 0 {
			claimed = own
		} else if slices.ContainsFunc(claimed, func(c claim) bool { return agentOf(c.baseline) != agentOf(claimed[0].baseline) }) {
			continue
		}
		slices.Reverse(claimed)
		s.Committed = slices.MaxFunc(claimed, func(a, b claim) int { return cmp.Compare(a.fit, b.fit) }).baseline
	}
}

// candidates finds the series on a baseline's dataset, and how well each fits: by name or, if no judged series has that
// name, by still having most of its inputs. A renamed dataset thus keeps its baseline while its old runs are still about.
func (j *comparer) candidates(all []*Series, baseline *Run) map[*Series]float64 {
	const byName = 2 // above any likeness of inputs
	fits, inUse := map[*Series]float64{}, false
	for _, s := range all {
		if baseline.Dataset != "" && slices.ContainsFunc(s.Runs, func(run *Run) bool { return run.Dataset == baseline.Dataset }) {
			fits[s], inUse = byName, inUse || s.Current
		}
	}
	if inUse {
		return fits
	}
	for _, s := range all {
		o := j.view(s.Newest()).overlap(j.view(baseline))
		if 2*o.shared > o.theirs || o.mine+o.theirs == 0 && Key(s.Newest()) == Key(baseline) {
			fits[s] = max(fits[s], o.likeness())
		}
	}
	return fits
}
