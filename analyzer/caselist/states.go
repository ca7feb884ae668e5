package caselist

import (
	"math/bits"
	"slices"

	"github.com/agentops/agentops/evals"
)

// State is what became of a case. A case is in several at once.
type State uint16

// The states, in the order in which cases are listed.
const (
	Broken  State = 1 << iota // as the comparison counted them
	Errored                   // the agent or an evaluator gave an error
	Fell                      // a score is worse than in the earlier run
	Failed                    // in any draw, by the marks that must-pass cases are held to
	Missing                   // only the earlier run has it
	Flaky                     // it both passed and failed in one run, or went back and forth between runs
	Fixed
	Rose  // a score is better, and none is worse
	Added // the earlier run lacks it
	Passed
)

// States lists them all.
func States() []State {
	return []State{Broken, Fixed, Failed, Errored, Flaky, Fell, Rose, Added, Missing, Passed}
}

// String is the name of a single state.
func (s State) String() string {
	names := []string{"broken", "errored", "fell", "failed", "missing", "flaky", "fixed", "rose", "new", "passed", ""}
	return names[min(s.rank(), len(names)-1)]
}

// StateNamed returns no state for a name that it does not know.
func StateNamed(name string) State {
	for _, state := range States() {
		if state.String() == name {
			return state
		}
	}
	return 0
}

func (s State) rank() int { return bits.TrailingZeros16(uint16(s)) }

// rowStates gives each row of the run the states that are known by row. Those of a case are on any one of its rows.
func (l *List) rowStates() []State {
	states := make([]State, l.Run.Rows.Len())
	for row, errored := range l.Run.ErroredRows() {
		if errored {
			states[row] = Errored
		}
	}
	var baseline []*evals.Run
	for _, change := range l.Changes {
		for _, row := range change.AllBroken {
			states[row] |= Broken
		}
		for _, row := range change.AllFixed {
			states[row] |= Fixed
		}
		for _, run := range change.Earlier {
			if run.Rows.Len() > 0 && !slices.Contains(baseline, run) {
				baseline = append(baseline, run)
			}
		}
	}
	slices.SortStableFunc(baseline, func(a, b *evals.Run) int { return a.Time.Compare(b.Time) })
	l.markFlaky(states, append(baseline, l.Run))
	return states
}

// markFlaky follows each case through some runs, oldest first. One turn is a break or a fix, and no flake.
func (l *List) markFlaky(states []State, runs []*evals.Run) {
	last, turns := make([]evals.Outcome, len(states)), make([]uint8, len(states))
	var ownCases [][]int32
	for rows := range evals.Pairs(l.Run, &evals.Run{}) {
		ownCases = append(ownCases, rows)
	}
	follow := func(run *evals.Run, row int32, draws []int32) {
		outcome, _ := l.Marks.OfCase(&run.Rows, draws)
		if outcome == evals.Unscored {
			return
		}
		if last[row] != evals.Unscored && last[row] != outcome {
			turns[row]++
		}
		last[row] = outcome
		passes := func(draw int32) bool {
			return !run.Rows.Cached.At(int(draw)) && l.Outcome(run, draw) == evals.Passed
		}
		if turns[row] > 1 || outcome == evals.Failed && slices.ContainsFunc(draws, passes) {
			states[row] |= Flaky
		}
	}
	for _, run := range runs {
		if slices.Equal(run.Rows.Input, l.Run.Rows.Input) && slices.Equal(run.Rows.ID, l.Run.Rows.ID) {
			for _, rows := range ownCases { // the usual run, which needs no pairing
				follow(run, rows[0], rows)
			}
			continue
		}
		for now, then := range evals.Pairs(l.Run, run) {
			if len(now) > 0 {
				follow(run, now[0], then)
			}
		}
	}
}
