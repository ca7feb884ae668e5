package evals

import (
	"cmp"
	"math"
	"slices"
)

// Shortfall is what a committed baseline lists and a run does not account for.
type Shortfall struct {
	Cases, Absent int   // the baseline's cases, counted only if any is amiss, and how many did not run
	AbsentRows    []int // a row of the baseline for each absent case that can be named, ascending

	// Unscored counts the cases that ran without an error, and lack a score that they have in the baseline.
	Unscored        int
	UnscoredMetrics []string

	Metrics       []string // the quality metrics and harms that the run lacks
	AbsentMetrics []string // those that it lacks because none of their cases ran
	Rescaled      []ScaleChange
	Reversed      []string // the metrics for which the two files state opposite directions
}

// findShortfalls sets each current series beside its committed baseline.
func findShortfalls(all []*Series) {
	held := slices.DeleteFunc(slices.Clone(all), func(s *Series) bool { return !s.Current || s.Committed == nil })
	for _, s := range held {
		s.Shortfall = shortfallOf(s.Newest(), s.Committed)
	}
	taken := func(s *Series) takenBy { return takenBy{s.Committed, agentOf(s.Newest())} }
	for _, siblings := range groupBy(held, taken) {
		if len(siblings) > 1 {
			shareCases(siblings)
		}
	}
}

// shareCases is for one agent's parts of a suite that have names of their own, such as "Support 1/2" or a smoke test
// beside the whole. A case that any of them ran lately is not absent from the others.
func shareCases(siblings []*Series) {
	newest := slices.MaxFunc(siblings, func(a, b *Series) int { return byTime(a.Newest(), b.Newest()) }).Newest()
	var together Run
	for _, s := range siblings {
		if run := s.Newest(); newest.Time.Sub(run.Time) <= RetiredAfter {
			for position := range run.Rows.Len() {
				together.Rows.addCaseOf(&run.Rows, position)
			}
		}
	}
	cases := absentCases(&together, siblings[0].Committed)
	for _, s := range siblings {
		if s.Borrowed && cases.Absent < s.Shortfall.Absent {
			s.Shortfall.Absent, s.Shortfall.AbsentRows = cases.Absent, cases.AbsentRows
			s.Shortfall.AbsentMetrics = nil
		}
	}
}

func shortfallOf(run, baseline *Run) Shortfall {
	var s Shortfall
	hasSameRows := run.Rows.Len() > 0 && run.Rows.Len() == baseline.Rows.Len() && rowSum(run) == rowSum(baseline)
	if !hasSameRows { // pairing takes a sort, which the usual run is spared
		s = absentCases(run, baseline)
	}
	measured := map[string]bool{}
	for _, metric := range run.MetricNames() {
		measured[metric], measured[HarmOf(metric)] = true, true
	}
	var kept []string
	for _, metric := range baseline.MetricNames() {
		name := cmp.Or(HarmOf(metric), metric)
		switch {
		case KindOf(metric) == OtherMetric:
		case measured[name]:
			kept = append(kept, metric)
		case isOnlyOf(baseline, metric, s.AbsentRows):
			s.AbsentMetrics = append(s.AbsentMetrics, name)
		default:
			s.Metrics = append(s.Metrics, name)
		}
	}
	s.Metrics = slices.Compact(slices.Sorted(slices.Values(s.Metrics)))
	s.Unscored, s.UnscoredMetrics = unscoredCases(run, baseline, kept)
	if s.Unscored > 0 && hasSameRows {
		s.Cases = absentCases(run, baseline).Cases
	}
	s.compareScales(run, baseline, kept)
	return s
}

func (s *Shortfall) compareScales(run, baseline *Run, metrics []string) {
	for _, metric := range metrics {
		if change, changed := scaleChange(baseline, run, metric); changed {
			s.Rescaled = append(s.Rescaled, change)
		}
		if isReversed(baseline, run, metric) {
			s.Reversed = append(s.Reversed, metric)
		}
	}
}

// rollingShortfall is for a series with no committed baseline. Earlier runs promise no cases, but a metric that has
// changed its scale or direction since the oldest of them is not really compared.
func (t *trial) rollingShortfall() (s Shortfall) {
	for _, b := range t.baselines {
		if b.kind == RollingBaseline && len(b.runs) > 0 {
			oldest := b.runs[0].Run
			isLost := func(metric string) bool { return !slices.Contains(t.run.metrics, metric) }
			s.compareScales(t.run.Run, oldest, slices.DeleteFunc(oldest.MetricNames(), isLost))
		}
	}
	return s
}

// absentCases goes by counts for the rows that have neither an input nor an id, and for a side that has no rows.
func absentCases(run, baseline *Run) (s Shortfall) {
	if run.Rows.Len() == 0 && run.ItemsTotal == 0 && len(run.Metrics) > 0 { // aggregates of an unknown number of cases
		return s
	}
	unnamed, spare := unnamedCases(baseline), unnamedCases(run)
	s.Cases = unnamed
	for mine, theirs := range Pairs(run, baseline) {
		switch {
		case len(theirs) == 0:
			if unnamed > 0 && run.Rows.isNamed(int(mine[0])) {
				spare++
			}
		case !baseline.Rows.isNamed(int(theirs[0])):
		case len(mine) == 0:
			s.Cases++
			s.AbsentRows = append(s.AbsentRows, int(theirs[0]))
		default:
			s.Cases++
		}
	}
	s.Absent = max(0, len(s.AbsentRows)+unnamed-spare)
	if spare > 0 {
		s.AbsentRows = nil
	}
	slices.Sort(s.AbsentRows)
	return s
}

func unnamedCases(run *Run) (rows int) {
	if run.Rows.Len() == 0 {
		rows = run.ItemsTotal
	}
	for position := range run.Rows.Len() {
		if !run.Rows.isNamed(position) {
			rows++
		}
	}
	return rows / max(run.Attempts, 1)
}

// isOnlyOf reports whether a metric scores only the cases of some rows.
func isOnlyOf(baseline *Run, metric string, rows []int) bool {
	column := baseline.Rows.Scores[metric]
	if column == nil || len(rows) == 0 {
		return false
	}
	cases := map[caseKey]bool{}
	for _, position := range rows {
		cases[baseline.Rows.keyAt(int32(position))] = true
	}
	for position, score := range column.Values {
		if !math.IsNaN(score) && !cases[baseline.Rows.keyAt(int32(position))] {
			return false
		}
	}
	return true
}

// unscoredCases finds what an empty cell of a table hides: it is no error, yet the mean leaves its case out.
func unscoredCases(run, baseline *Run, metrics []string) (count int, unscored []string) {
	metrics = slices.DeleteFunc(slices.Clone(metrics), func(metric string) bool {
		now := run.Rows.Scores[metric]
		return now == nil || baseline.Rows.Scores[metric] == nil || !slices.ContainsFunc(now.Values, math.IsNaN)
	})
	if len(metrics) == 0 {
		return 0, nil
	}
	isScored := func(r *Run, metric string, rows []int32) bool {
		scores := r.Rows.Scores[metric].Values
		return slices.ContainsFunc(rows, func(position int32) bool { return !math.IsNaN(scores[position]) })
	}
	errored := run.ErroredRows()
	hasError := func(position int32) bool { return errored[position] }
	lost := map[string]bool{}
	for mine, theirs := range Pairs(run, baseline) {
		if len(mine) == 0 || slices.ContainsFunc(mine, hasError) {
			continue
		}
		lacks := false
		for _, metric := range metrics {
			if isScored(baseline, metric, theirs) && !isScored(run, metric, mine) {
				lacks, lost[metric] = true, true
			}
		}
		if lacks {
			count++
		}
	}
	return count, slices.DeleteFunc(metrics, func(metric string) bool { return !lost[metric] })
}
