package evals

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"
)

func nameOf(run *Run) string {
	agent, suite := cmp.Or(agentOf(run), "the agent"), suiteOf(run)
	if suite == "" {
		return agent
	}
	return agent + " on " + suite
}

func suiteOf(run *Run) string {
	if isCloud(run) {
		return cmp.Or(run.CloudEvaluation.EvaluationName, run.Dataset)
	}
	return run.Dataset
}

// nameSeries makes the names unique, and gives each series a label.
func nameSeries(all []*Series) {
	for _, namesakes := range groupBy(all, func(s *Series) string { return s.Name }) {
		numberNamesakes(namesakes)
	}
	for title, alike := range groupBy(all, titleOfSeries) {
		current := slices.DeleteFunc(slices.Clone(alike), func(s *Series) bool { return !s.Current })
		labelApart(title, alike)
		labelApart(title, current) // a retired series is no reason to lengthen their labels
	}
}

// numberNamesakes tells apart the series that share a name. A waiver holds on to that name, so it must not depend on
// which suite ran first, nor go to a retired one.
func numberNamesakes(namesakes []*Series) {
	if len(namesakes) == 1 {
		return
	}
	ranks := map[*Series]uint64{}
	for _, s := range namesakes {
		ranks[s] = math.MaxUint64
		if inputs := s.Newest().Rows.Input; s.Current && len(inputs) > 0 {
			ranks[s] = slices.Min(inputs) // which few edits of a dataset change
		}
	}
	slices.SortStableFunc(namesakes, func(a, b *Series) int { return cmp.Compare(ranks[a], ranks[b]) })
	for i, s := range namesakes[1:] {
		s.Name = fmt.Sprintf("%s (%d)", s.Name, i+2)
	}
}

// titleOfSeries is a series' label, if no other has the same.
func titleOfSeries(s *Series) string {
	run := s.Newest()
	for _, earlier := range s.Runs {
		if run.Dataset == "" && earlier.Dataset != "" {
			run = earlier
		}
	}
	switch {
	case run.Target.Kind != "" || isCloud(run): // the team named that agent itself
		return s.Name
	case run.Dataset == "" && s.Committed != nil && !s.Borrowed:
		return titleOf(s.Committed)
	}
	return titleOf(run)
}

func titleOf(run *Run) string {
	switch {
	case run.Target.Kind != "":
		return nameOf(run)
	case run.Dataset != "":
		return run.Dataset
	}
	return "the " + cmp.Or(run.Runner, "eval") + " suite"
}

// labelApart adds to a title only what tells its series apart: the model, the prompt, both, or else the file.
func labelApart(title string, alike []*Series) {
	if len(alike) == 1 {
		alike[0].Label = title
		return
	}
	prompt := func(s *Series) string {
		before, _, _ := strings.Cut(agentOf(s.Newest()), " on ")
		return before
	}
	model := func(s *Series) string {
		_, after, _ := strings.Cut(agentOf(s.Newest()), " on ")
		return after
	}
	for _, detail := range []func(*Series) string{
		model, prompt,
		func(s *Series) string { return agentOf(s.Newest()) },
		func(s *Series) string { return path.Base(s.Newest().File) },
		func(s *Series) string { return s.Name },
	} {
		apart := groupBy(alike, detail)
		if len(apart) == len(alike) && apart[""] == nil {
			for _, s := range alike {
				s.Label = title + " (" + detail(s) + ")"
			}
			return
		}
	}
}

func groupBy[T any, K comparable](items []T, key func(T) K) map[K][]T {
	groups := map[K][]T{}
	for _, item := range items {
		k := key(item)
		groups[k] = append(groups[k], item)
	}
	return groups
}
