package results

import (
	"errors"
	"math"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/sources/results/formats"
)

// isFromRunner is true of a runner's own file, as opposed to a table, a JUnit report or a file of no known format.
func (f *file) isFromRunner() bool {
	return f.format != nil && len(f.runs) > 0 && f.runs[0].Runner != formats.TableRunner &&
		f.runs[0].Runner != formats.JUnitRunner && !errors.As(f.err, new(formats.UnplacedError))
}

// detailRank orders the files that one run may be saved as. The lowest says most about it.
func (f *file) detailRank() int {
	ranks := []string{".json", ".yaml", ".yml", ".jsonl", ".csv"}
	switch {
	case !f.isFromRunner():
		return len(ranks)
	case f.runs[0].Runner == "promptfoo":
		return max(0, slices.Index(ranks, strings.ToLower(path.Ext(f.name))))
	}
	return 0
}

// withoutExports drops the files that repeat a runner's file beside them, as `promptfoo eval -o a.json -o a.csv`
// writes.
func withoutExports(all []*file) []*file {
	originals := map[string][]*file{}
	for _, f := range only(all, (*file).isFromRunner) {
		originals[path.Dir(f.shown)] = append(originals[path.Dir(f.shown)], f)
	}
	times := map[*file]time.Time{}
	modified := func(f *file) time.Time {
		if times[f].IsZero() {
			times[f] = f.modified()
		}
		return times[f]
	}
	return only(all, func(f *file) bool {
		rank := f.detailRank()
		return rank == 0 || !slices.ContainsFunc(originals[path.Dir(f.shown)], func(original *file) bool {
			return original.detailRank() < rank && f.isExportOf(original, modified(f).Sub(modified(original)))
		})
	})
}

// isExportOf goes by the name, unless the rows show another run; and by the rows, where the names differ.
func (f *file) isExportOf(original *file, writtenLater time.Duration) bool {
	const longestExport = 10 * time.Minute
	if writtenLater > longestExport {
		return false
	}
	hasSameStem := stemOf(f.base()) == stemOf(original.base())
	if hasSameStem && f.whole && !original.whole && original.err == nil {
		original.read(false)
	}
	comparable := f.whole && original.whole
	if hasSameStem {
		isOtherJSON := path.Ext(f.name) == ".json" && !comparable // more likely a run that was cut short
		return !isOtherJSON && (!comparable || hasRowsFor(f.runs, original.runs))
	}
	return comparable && -writtenLater <= longestExport && !slices.ContainsFunc(f.runs, func(run *evals.Run) bool {
		return !slices.ContainsFunc(original.runs, func(other *evals.Run) bool { return repeats(run, other) })
	})
}

// stemOf is the same for a.json and a.junit.xml.
func stemOf(name string) string {
	return strings.TrimSuffix(strings.TrimSuffix(name, path.Ext(name)), ".junit")
}

// hasRowsFor allows for an export that has a row for each case, or one for each case and series.
func hasRowsFor(export, original []*evals.Run) bool {
	total := func(runs []*evals.Run) (rows int) {
		for _, run := range runs {
			rows += run.Rows.Len()
		}
		return rows
	}
	return total(export) == total(original) || total(export) == original[0].Rows.Len()
}

// repeats reports whether a run has the cases of another, and no score that the other lacks or disagrees with.
func repeats(run, other *evals.Run) bool {
	if run.Rows.Len() != other.Rows.Len() {
		return false
	}
	for _, metric := range run.MetricNames() {
		const rounding = 0.01
		value, _ := run.Value(metric)
		same, has := other.Value(metric)
		if evals.KindOf(metric) != evals.OtherMetric && (!has || math.Abs(value-same) > rounding) {
			return false
		}
	}
	if run.Runner == formats.JUnitRunner { // which names its cases in a way of its own
		return run.ItemsPassed == other.ItemsPassed
	}
	for mine, theirs := range evals.Pairs(run, other) {
		if len(mine) == 0 || len(theirs) == 0 {
			return false
		}
	}
	return true
}
