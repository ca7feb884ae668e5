package evals

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"
	"time"
)

// RetiredAfter is how long before the newest run of all a series may last have run. An older one is retired, and must
// not block for ever.
const RetiredAfter = 24 * time.Hour

// group sorts runs into series, oldest series first, and finds each one's committed baseline.
func (j *comparer) group(results Results) []*Series {
	runs := slices.SortedStableFunc(slices.Values(results.Runs), byTime)
	var all []*Series
	byKey := map[string]*Series{}
	for _, run := range runs {
		if key := Key(run); datasetOf(run) != "" {
			if byKey[key] == nil {
				byKey[key] = &Series{Name: nameOf(run)}
				all = append(all, byKey[key])
			}
			byKey[key].Runs = append(byKey[key].Runs, run)
		}
	}
	all = j.joinByInputs(all, slices.DeleteFunc(slices.Clone(runs), func(run *Run) bool { return datasetOf(run) != "" }))
	for _, s := range all {
		s.Current = runs[len(runs)-1].Time.Sub(s.Newest().Time) <= RetiredAfter
	}
	for _, s := range all {
		if s.Current && isSuperseded(s.Newest(), all) {
			s.Current, s.Superseded = false, true
		}
	}
	numberNamesakes(all)
	j.matchBaselines(all, results.Baselines)
	return all
}

// isSuperseded is for a run that broke before it showed a dataset, an input or a score. No later run can join its series,
// so it would block for a day however well the next try went.
func isSuperseded(run *Run, all []*Series) bool {
	if datasetOf(run) != "" || len(run.MetricNames()) > 0 || slices.ContainsFunc(run.Rows.Input, func(input uint64) bool { return input != 0 }) {
		return false
	}
	others := slices.DeleteFunc(slices.Clone(all), func(s *Series) bool {
		return !s.Current || s.Newest() == run || agentOf(s.Newest()) != agentOf(run)
	})
	return len(others) > 0 && !slices.ContainsFunc(others, func(s *Series) bool { return !s.Newest().Time.After(run.Time) })
}

// numberNamesakes tells apart the series that share a name. A waiver holds on to that name, so it must not depend on
// which suite ran first, nor go to a retired one.
func numberNamesakes(all []*Series) {
	byName := map[string][]*Series{}
	for _, s := range all {
		byName[s.Name] = append(byName[s.Name], s)
	}
	rank := func(s *Series) uint64 {
		if inputs := s.Newest().Rows.Input; s.Current && len(inputs) > 0 {
			return slices.Min(inputs) // which few edits of a dataset change
		}
		return math.MaxUint64
	}
	for _, namesakes := range byName {
		slices.SortStableFunc(namesakes, func(a, b *Series) int { return cmp.Compare(rank(a), rank(b)) })
		for i, s := range namesakes[1:] {
			s.Name = fmt.Sprintf("%s (%d)", s.Name, i+2)
		}
	}
}

// byTime leaves runs of one time as their source ordered them: it knows that run-10 follows run-9.
func byTime(a, b *Run) int { return a.Time.Compare(b.Time) }

func nameOf(run *Run) string {
	dataset := datasetOf(run)
	if isCloud(run) {
		dataset = cmp.Or(run.CloudEvaluation.EvaluationName, dataset)
	}
	agent := cmp.Or(agentOf(run), "the agent")
	if dataset == "" {
		return agent
	}
	return agent + " on " + dataset
}

// joinByInputs places the runs that name no dataset, oldest first.
func (j *comparer) joinByInputs(all []*Series, runs []*Run) []*Series {
	// Where every run samples new inputs, each is a series of its own, and trying them all would take quadratic time.
	const mostTried = 64
	recent := map[string][]*Series{} // by agent, the last to be joined at the end
	for _, s := range all {
		agent := agentOf(s.Newest())
		recent[agent] = append(recent[agent], s)
	}
	for _, run := range runs {
		agent := agentOf(run)
		tried := recent[agent][max(0, len(recent[agent])-mostTried):]
		s := j.closest(tried, run)
		if s == nil {
			s = &Series{Name: nameOf(run)}
			all = append(all, s)
		} else if isCloud(run) && s.Name != nameOf(run) {
			s.Name = agent // each run has an eval of its own, whose name would not last
		}
		recent[agent] = append(slices.DeleteFunc(tried, func(other *Series) bool { return other == s }), s)
		position := sort.Search(len(s.Runs), func(i int) bool { return s.Runs[i].Time.After(run.Time) })
		s.Runs = slices.Insert(s.Runs, position, run)
	}
	return all
}

// closest finds the series that shares most of a run's inputs. Runs that show neither a dataset nor inputs stay together.
func (j *comparer) closest(candidates []*Series, run *Run) (best *Series) {
	bestLikeness := 0.0
	for _, s := range candidates {
		o := j.view(run).overlap(j.view(s.Newest()))
		if o.mine+o.theirs == 0 && datasetOf(s.Newest()) == "" {
			return s
		}
		if o.mostOfEither() && o.likeness() > bestLikeness && !isOtherCloudSuite(run, s.Newest()) {
			best, bestLikeness = s, o.likeness()
		}
	}
	return best
}
