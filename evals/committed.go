package evals

import (
	"cmp"
	"slices"
	"strings"
)

// baselines finds the committed baselines that fit a run.
type baselines struct {
	sets     caseSets
	inForce  []*Run          // newest first, less those that a newer one of the same name outranks
	ownByKey map[string]*Run // of those that name a dataset

	// These are filled on first use. The baselines of a matrix of models have the same cases, which are indexed once.
	index   *holders[uint64]
	bySum   map[uint64][]*Run
	answers map[uint64][]holder[*Run]
}

func newBaselines(committed []*Run) *baselines {
	b := &baselines{sets: caseSets{}, ownByKey: map[string]*Run{}}
	for _, baseline := range slices.Backward(slices.SortedStableFunc(slices.Values(committed), byTime)) {
		if baseline.Dataset != "" {
			if b.ownByKey[Key(baseline)] != nil {
				continue
			}
			b.ownByKey[Key(baseline)] = baseline
		}
		b.inForce = append(b.inForce, baseline)
	}
	return b
}

// sharing returns the baselines whose cases a run shares, the most alike first and then the newest.
func (b *baselines) sharing(run *Run) []holder[*Run] {
	if len(b.inForce) == 0 {
		return nil
	}
	if b.index == nil {
		b.index, b.bySum, b.answers = newHolders[uint64](), map[uint64][]*Run{}, map[uint64][]holder[*Run]{}
		for _, baseline := range b.inForce {
			set := b.sets.of(baseline)
			b.index.add(set.sum, set)
			b.bySum[set.sum] = append(b.bySum[set.sum], baseline)
		}
	}
	set := b.sets.of(run)
	found, known := b.answers[set.sum]
	if known {
		return found
	}
	for _, h := range b.index.sharing(set) {
		for _, baseline := range b.bySum[h.item] {
			found = append(found, holder[*Run]{baseline, h.overlap})
		}
	}
	slices.SortStableFunc(found, func(x, y holder[*Run]) int {
		return cmp.Or(cmp.Compare(y.likeness(), x.likeness()), byTime(y.item, x.item))
	})
	b.answers[set.sum] = found
	return found
}

// closestOwn is for a run that names no dataset. Of its agent's baselines, it prefers one that measures the same
// things.
func (b *baselines) closestOwn(run *Run) (closest *Run) {
	agent := agentOf(run)
	for _, h := range b.sharing(run) {
		switch {
		case agentOf(h.item) != agent, h.mine == 0 && h.item.Dataset != "":
		case !measuresOtherThings(run, h.item):
			return h.item
		case closest == nil && !isCloud(run):
			closest = h.item
		}
	}
	return closest
}

// lenders returns the baselines that a run could take if it has none of its own, the most alike first.
func (b *baselines) lenders(run *Run) []holder[*Run] {
	found := slices.DeleteFunc(slices.Clone(b.sharing(run)), func(h holder[*Run]) bool {
		return h.mine == 0 || h.item.Runner != run.Runner && measuresOtherThings(run, h.item)
	})
	if len(found) > 0 || run.Dataset == "" {
		return found
	}
	for _, baseline := range b.inForce { // where either side has no cases, the name is all there is to go by
		if baseline.Dataset == run.Dataset && min(len(b.sets.of(run).keys), len(b.sets.of(baseline).keys)) == 0 {
			found = append(found, holder[*Run]{item: baseline})
		}
	}
	return found
}

// lendBaselines gives a series with no baseline of its own the one whose cases it shares: swapping the model or
// renaming the suite must not escape the comparison.
func (g *grouping) lendBaselines() {
	owners, inUse := map[*Run]*Series{}, map[*Run]bool{}
	for _, s := range g.all {
		if s.Committed != nil {
			owners[s.Committed], inUse[s.Committed] = s, true
		}
	}
	words := agentWords{}
	for _, s := range g.all {
		if s.Committed != nil {
			continue
		}
		run := s.Newest()
		lenders := slices.DeleteFunc(g.lenders(run), func(h holder[*Run]) bool {
			return owners[h.item] != nil && keepsItsBaseline(owners[h.item].Newest(), run)
		})
		if len(lenders) == 0 {
			continue
		}
		// Each prompt of a matrix takes the baseline of that prompt.
		best := slices.MaxFunc(lenders, func(a, b holder[*Run]) int {
			return cmp.Or(
				cmp.Compare(a.likeness(), b.likeness()),
				cmp.Compare(words.shared(run, a.item), words.shared(run, b.item)),
				compareBools(inUse[b.item], inUse[a.item]),
			)
		})
		s.Committed, s.Borrowed, inUse[best.item] = best.item, true, true
	}
	g.lendByIDs(inUse)
}

// lendByIDs is for a table that records the whole prompt as its input, so that an edit of the prompt changes them all.
func (g *grouping) lendByIDs(inUse map[*Run]bool) {
	spare := map[uint64]*Run{}
	for _, baseline := range g.inForce {
		if !inUse[baseline] && baseline.Dataset == "" {
			spare[idSum(baseline)] = baseline
		}
	}
	delete(spare, 0)
	for _, s := range g.all {
		if s.Committed != nil || len(spare) == 0 {
			continue
		}
		run := s.Newest()
		baseline := spare[idSum(run)]
		if baseline != nil && baseline.Runner == run.Runner && !measuresOtherThings(run, baseline) {
			s.Committed, s.Borrowed = baseline, agentOf(baseline) != agentOf(run)
		}
	}
}

// idSum is the same for two runs with the same ids. It is 0 where those are row numbers, which any suite may have.
func idSum(run *Run) (sum uint64) {
	if slices.Contains(run.Rows.ID, InputHash([]byte("1"))) {
		return 0
	}
	for _, id := range slices.Compact(slices.Sorted(slices.Values(run.Rows.ID))) {
		sum += id
	}
	return sum
}

// keepsItsBaseline is true of an agent that is still being run beside the other, or after it.
func keepsItsBaseline(own, other *Run) bool {
	if own.Fresh != other.Fresh {
		return own.Fresh
	}
	return own.File != "" && own.File == other.File || !own.IsAhead && own.Time.After(other.Time)
}

// agentWords has the words of each run's agent.
type agentWords map[*Run][]string

func (known agentWords) shared(a, b *Run) (count int) {
	for _, run := range [...]*Run{a, b} {
		if known[run] == nil {
			known[run] = strings.Fields(agentOf(run))
		}
	}
	for _, word := range known[a] {
		if slices.Contains(known[b], word) {
			count++
		}
	}
	return count
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}
