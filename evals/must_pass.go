package evals

import (
	"slices"
	"strings"
)

// EverySteadyCase is the entry of must_pass for each case that passes throughout the baseline.
const EverySteadyCase = "*"

// MustPass is how the must-pass cases of a series did in a run.
type MustPass struct {
	Baseline *Run            // the committed one, else the rolling one as a single run, else empty
	Matched  map[string]bool // the entries that name a case of the run or of its baseline
	// Failed and Unscored have a row of each case in the run, and Missing one in the baseline.
	Failed, Unscored, Missing []int
}

// CheckMustPass finds the cases that the settings name. What the runs of a baseline say of a case counts too.
func CheckMustPass(run *Run, earlier []*Run, thresholds []Threshold, config Config) MustPass {
	if len(config.MustPass) == 0 {
		return MustPass{}
	}
	baseline := &Run{}
	if len(earlier) > 0 {
		baseline = Pool(earlier)
	}
	result := MustPass{Baseline: baseline, Matched: map[string]bool{}}
	marks := NewPassMarks(run, baseline, thresholds, config)
	marksBefore := NewPassMarks(baseline, run, thresholds, config)
	named := namedRows(&run.Rows, config.MustPass, result.Matched)
	namedBefore := namedRows(&baseline.Rows, config.MustPass, result.Matched)
	everySteady := slices.Contains(config.MustPass, EverySteadyCase)

	for now, before := range Pairs(run, baseline) {
		if len(before) < len(earlier) { // runs that each take a sample of the cases promise none of them
			before = nil
		}
		must := anyRow(named, now) || anyRow(namedBefore, before)
		if everySteady && len(before) > 0 {
			if outcome, _ := marksBefore.OfCase(&baseline.Rows, before); outcome == Passed {
				must, result.Matched[EverySteadyCase] = true, true
			}
		}
		if !must {
			continue
		}
		switch outcome, position := marks.OfCase(&run.Rows, now); {
		case len(now) == 0:
			result.Missing = append(result.Missing, int(before[0]))
		case outcome == Failed:
			result.Failed = append(result.Failed, position)
		case outcome == Unscored:
			result.Unscored = append(result.Unscored, position)
		}
	}
	slices.Sort(result.Failed)
	slices.Sort(result.Unscored)
	slices.Sort(result.Missing)
	return result
}

func anyRow(flags []bool, positions []int32) bool {
	return slices.ContainsFunc(positions, func(position int32) bool { return flags[position] })
}

// namedRows flags the rows whose tag, id or input is an entry, and notes the entries that name any.
func namedRows(rows *Rows, entries []string, matched map[string]bool) []bool {
	named := make([]bool, rows.Len())
	byHash, byTag := map[uint64]string{}, map[Tag][]string{}
	for _, entry := range entries {
		byHash[InputHash([]byte(entry))] = entry
		if key, value, isTag := strings.Cut(entry, "="); isTag {
			tag := looseTag(Tag{key, value})
			byTag[tag] = append(byTag[tag], entry)
		}
	}
	delete(byHash, 0)
	for tag, positions := range rows.Tags {
		for _, entry := range byTag[looseTag(tag)] {
			matched[entry] = true
			for _, position := range positions {
				named[position] = true
			}
		}
	}
	for position, input := range rows.Input {
		for _, hash := range [...]uint64{rows.ID.At(position), input} {
			if entry, found := byHash[hash]; found {
				named[position], matched[entry] = true, true
			}
		}
	}
	return named
}

func looseTag(tag Tag) Tag {
	return Tag{strings.ToLower(strings.TrimSpace(tag.Key)), strings.ToLower(strings.TrimSpace(tag.Value))}
}
