package formats

import (
	"slices"

	"github.com/agentops/agentops/evals"
)

// maskedCase is a case by its text with secrets masked, and the hashes by which it is known.
type maskedCase struct {
	input, id         string
	inputHash, idHash uint64
}

// PairMasked gives the baselines' cases whose inputs held secrets the hashes that those cases have in the runs, so that
// they pair. A baseline keeps no such hash, so they are matched by their masked text. Newer runs come last, and win.
func PairMasked(baselines, runs []*evals.Run) {
	baselines = slices.DeleteFunc(slices.Clone(baselines), func(run *evals.Run) bool { return len(run.Masked) == 0 })
	if len(baselines) == 0 {
		return
	}
	masked := make([][]maskedCase, len(baselines))
	for i, baseline := range baselines {
		masked[i] = readMasked(baseline, baseline.Masked)
	}
	candidates := maskedInRuns(slices.Concat(masked...), baselines, runs)
	for i, baseline := range baselines {
		matches := matchMasked(masked[i], candidates)
		for position, input := range baseline.Rows.Input {
			if match, found := matches[input]; found {
				baseline.Rows.Input[position] = match.inputHash
				baseline.Rows.ID.Set(position, match.idHash)
			}
		}
	}
}

func readMasked(run *evals.Run, positions []int) (cases []maskedCase) {
	for position, detail := range run.Details(positions) {
		cases = append(cases, maskedCase{
			publicText(detail.Input), publicText(detail.ID), run.Rows.Input[position], run.Rows.ID.At(position),
		})
	}
	return cases
}

// maskedInRuns reads once each case that no baseline has in the clear, and returns them by their masked input.
func maskedInRuns(masked []maskedCase, baselines, runs []*evals.Run) map[string][]maskedCase {
	known, wanted := map[uint64]bool{0: true}, map[string]bool{}
	for _, baseline := range baselines {
		for _, input := range baseline.Rows.Input {
			known[input] = true
		}
	}
	for _, c := range masked {
		wanted[c.input] = true
		delete(known, c.inputHash)
	}
	byInput := map[string][]maskedCase{}
	for _, run := range slices.Backward(runs) {
		var unknown []int
		for position, input := range run.Rows.Input {
			if !known[input] {
				known[input] = true
				unknown = append(unknown, position)
			}
		}
		for _, found := range readMasked(run, unknown) {
			if wanted[found.input] {
				byInput[found.input] = append(byInput[found.input], found)
			}
		}
	}
	return byInput
}

// matchMasked pairs the cases of one masked input by id, and those that are left in their order.
func matchMasked(cases []maskedCase, candidates map[string][]maskedCase) map[uint64]maskedCase {
	matches, taken := map[uint64]maskedCase{}, map[uint64]bool{}
	for _, byID := range []bool{true, false} {
		keyOf := func(c maskedCase) [2]string {
			if byID {
				return [2]string{c.input, c.id}
			}
			return [2]string{c.input}
		}
		waiting := map[[2]string][]maskedCase{}
		for _, alike := range candidates {
			for _, candidate := range alike {
				if !taken[candidate.inputHash] {
					waiting[keyOf(candidate)] = append(waiting[keyOf(candidate)], candidate)
				}
			}
		}
		for _, c := range cases {
			_, matched := matches[c.inputHash]
			if queue := waiting[keyOf(c)]; !matched && len(queue) > 0 {
				matches[c.inputHash], waiting[keyOf(c)] = queue[0], queue[1:]
				taken[queue[0].inputHash] = true
			}
		}
	}
	return matches
}
