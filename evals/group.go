package evals

import (
	"cmp"
	"slices"
	"time"
)

// RetiredAfter is how long before the newest run of all a series may last have run. An older one is retired, and must
// not block for ever, unless a committed baseline lists it.
const RetiredAfter = 24 * time.Hour

// Group sorts runs into series and finds each one's committed baseline. It leaves each file a run of its own.
func Group(results Results) []*Series {
	runs := slices.SortedStableFunc(slices.Values(results.Runs), byTime)
	g := newGrouping(results.Baselines)
	var unnamed []*Run
	for _, run := range runs {
		if run.Dataset == "" {
			unnamed = append(unnamed, run)
		} else {
			g.join(g.named(run), run)
		}
	}
	g.placeUnnamed(unnamed)
	for _, s := range g.all {
		slices.SortStableFunc(s.Runs, byTime)
	}
	g.lendBaselines()
	markCurrent(g.all, results.Scope)
	nameSeries(g.all)
	return g.all
}

// Assemble is Group, with the shards and partial reruns of each series made one run.
func Assemble(results Results) []*Series {
	all := Group(results)
	for _, s := range all {
		s.Runs = poolShards(s.Runs, s.Committed)
		s.uncut = s.Runs
	}
	return all
}

// byTime leaves runs of one time as their source ordered them: it knows that run-10 follows run-9.
func byTime(a, b *Run) int {
	// a fresh run is last, whatever the clocks say
	return cmp.Or(compareBools(a.Fresh, b.Fresh), a.Time.Compare(b.Time))
}

// grouping is the series so far.
type grouping struct {
	*baselines
	all     []*Series
	byKey   map[string]*Series
	byTaken map[takenBy]*Series
}

// takenBy is a baseline in the hands of one agent.
type takenBy struct {
	baseline *Run
	agent    string
}

func newGrouping(committed []*Run) *grouping {
	return &grouping{baselines: newBaselines(committed), byKey: map[string]*Series{}, byTaken: map[takenBy]*Series{}}
}

func (g *grouping) join(s *Series, run *Run) {
	if len(s.Runs) == 0 {
		s.Name = nameOf(run)
		g.all = append(g.all, s)
	} else if isCloud(run) && s.Name != nameOf(run) {
		s.Name = agentOf(run) // each run has an eval of its own, whose name would not last
	}
	s.Runs = append(s.Runs, run)
}

// named returns the series of a run's agent and dataset.
func (g *grouping) named(run *Run) *Series {
	key := Key(run)
	if g.byKey[key] == nil {
		g.byKey[key] = &Series{Committed: g.ownByKey[key]}
	}
	return g.byKey[key]
}

// placeUnnamed places the runs that name no dataset by their cases, oldest first.
func (g *grouping) placeUnnamed(runs []*Run) {
	byAgent := map[string]*holders[*Series]{}
	for _, run := range runs {
		byAgent[agentOf(run)] = cmp.Or(byAgent[agentOf(run)], newHolders[*Series]())
	}
	for _, s := range g.all {
		if own := byAgent[agentOf(s.Newest())]; own != nil && s.Newest().Rows.Len() > 0 {
			own.add(s, g.sets.of(s.Newest()))
		}
	}
	for _, run := range runs {
		own := byAgent[agentOf(run)]
		s := g.seriesFor(run, own)
		g.join(s, run)
		if len(runs) > 1 { // a lone run may be large, and nothing will ask for it
			own.add(s, g.sets.of(run))
		}
	}
}

// seriesFor goes by baselines first, since they list the whole suite, of which a shard has only a part.
func (g *grouping) seriesFor(run *Run, own *holders[*Series]) *Series {
	baseline := g.closestOwn(run)
	if baseline != nil && baseline.Dataset != "" {
		return g.named(baseline)
	}
	if baseline != nil {
		return g.taking(baseline, run, &Series{Committed: baseline})
	}
	if s := g.closestSeries(run, own); s != nil {
		return s
	}
	if lenders := g.lenders(run); len(lenders) > 0 {
		return g.taking(lenders[0].item, run, &Series{})
	}
	return &Series{}
}

// taking returns the series in which a run's agent takes a baseline, which is the one given if it has none yet.
func (g *grouping) taking(baseline, run *Run, first *Series) *Series {
	key := takenBy{baseline, agentOf(run)}
	g.byTaken[key] = cmp.Or(g.byTaken[key], first)
	return g.byTaken[key]
}

func (g *grouping) closestSeries(run *Run, own *holders[*Series]) (best *Series) {
	if len(own.items) == 0 {
		return nil
	}
	bestLikeness := 0.0
	for _, h := range own.sharing(g.sets.of(run)) {
		if h.likeness() > bestLikeness && !measuresOtherThings(run, h.item.Newest()) {
			best, bestLikeness = h.item, h.likeness()
		}
	}
	return best
}

// measuresOtherThings tells apart two evals that score one dataset for different things, such as quality and safety.
// Otherwise a pass of one would clear a failure of the other.
func measuresOtherThings(run, other *Run) bool {
	if isCloud(run) && isCloud(other) && run.CloudEvaluation.EvalID == other.CloudEvaluation.EvalID {
		return false
	}
	mine, theirs := evaluatorsOf(run), evaluatorsOf(other)
	isShared := func(metric string) bool { return slices.Contains(theirs, metric) }
	return len(mine) > 0 && len(theirs) > 0 && !slices.ContainsFunc(mine, isShared)
}

func evaluatorsOf(run *Run) (metrics []string) {
	isEvaluator := func(metric string) bool { return metric != PassRate && KindOf(metric) != OtherMetric }
	for metric := range run.Metrics {
		if isEvaluator(metric) {
			metrics = append(metrics, metric)
		}
	}
	return metrics
}

func markCurrent(all []*Series, scope Scope) {
	var newest time.Time
	anyFresh, lastUse := false, map[*Run]time.Time{}
	for _, s := range all {
		if run := s.Newest(); !run.IsAhead && run.Time.After(lastUse[s.Committed]) {
			lastUse[s.Committed] = run.Time
		}
		anyFresh = anyFresh || s.Newest().Fresh
		for _, run := range s.Runs {
			if !run.IsAhead && run.Time.After(newest) { // a clock that is ahead retires nothing
				newest = run.Time
			}
		}
	}
	isNamed := func(run *Run) bool { return slices.Contains(scope.Named, run.File) }
	for _, s := range all {
		isRecent := newest.Sub(s.Newest().Time) <= RetiredAfter
		// A model that was tried and given up must not block for ever on a baseline that another has taken since.
		isListed := s.Committed != nil && (!s.Borrowed || lastUse[s.Committed].Sub(s.Newest().Time) <= RetiredAfter)
		switch {
		case anyFresh && !s.Newest().Fresh:
			s.PassedOver = NotFresh
		case anyFresh, isRecent, isListed, slices.ContainsFunc(s.Runs, isNamed):
			s.Current = true
		default:
			s.PassedOver = Retired
		}
	}
}
