package evals

import (
	"cmp"
	"slices"
	"strings"
)

const (
	// A drop under the threshold is reported from this size on, if noise would give it less often than smallDropAlpha.
	smallDrop      = 0.03
	smallDropAlpha = 0.01
	// slack absorbs rounding, so that 5 to 4 reaches a threshold of 20%.
	slack = 1e-9
)

// comparer holds the settings, and what is known of each run so far.
type comparer struct {
	config     Config
	thresholds []Threshold
	lookback   int
	committed  []*Run // of every series
	views      map[*Run]*view
	lastInputs *inputs
	quantiles  map[[2]float64]float64
}

func newComparer(results Results, thresholds []Threshold, config Config, lookback int) *comparer {
	return &comparer{
		config: config, thresholds: thresholds, lookback: lookback, committed: results.Baselines,
		views: map[*Run]*view{}, quantiles: map[[2]float64]float64{},
	}
}

// baseline is the runs that another is held to.
type baseline struct {
	kind BaselineKind
	runs []*view
}

// assessNewest compares the last run of a window with each of its baselines.
func (j *comparer) assessNewest(runs []*Run, committed *Run) Assessment {
	run := j.view(runs[len(runs)-1])
	baselines := j.baselines(runs, committed)
	var a Assessment
	for _, b := range baselines {
		usable := false
		for _, earlier := range b.runs {
			for _, metric := range earlier.checked {
				if slices.Contains(run.checked, metric) {
					usable = true
				} else {
					a.Lost = append(a.Lost, metric)
				}
			}
		}
		if usable {
			a.Baselines = append(a.Baselines, b.kind)
		}
	}
	slices.Sort(a.Lost)
	a.Lost = slices.Compact(a.Lost)

	byMetric := j.contrasts(run, baselines)
	alpha := alphaOf(byMetric)
	for _, contrasts := range byMetric {
		var changes []MetricChange
		for _, c := range contrasts {
			changes = append(changes, j.grade(c, alpha))
			c.pairs = nil // megabytes for a large run
		}
		a.Changes = append(a.Changes, slices.MaxFunc(changes, worse))
	}
	return a
}

// worse orders changes by level, then by drop. Drops that only rounding tells apart are equal, so that the first
// baseline is named.
func worse(a, b MetricChange) int {
	if a.Level != b.Level {
		return cmp.Compare(a.Level, b.Level)
	}
	return cmp.Compare(a.Drop, b.Drop+slack)
}

// baselines returns those of the last run of a window. It walks the window, since a run that was a critical regression
// must not pull the mean down: running a bad agent again would turn it green.
func (j *comparer) baselines(runs []*Run, committed *Run) []baseline {
	var rolling []*view
	// The runs at the start of a full window had earlier ones of their own, which count towards min_runs.
	full := len(runs) >= max(j.lookback, j.config.MinRuns)
	baselinesOf := func(position int) (all []baseline) {
		if committed != nil && committed.Unfinished == "" {
			all = append(all, baseline{CommittedBaseline, []*view{j.view(committed)}})
		}
		if full || position+1 >= j.config.MinRuns {
			all = append(all, baseline{RollingBaseline, rolling})
		}
		if run := runs[position]; committed == nil && j.hasOwnComparison(run) {
			all = append(all, baseline{InRunBaseline, []*view{j.newView(&Run{Metrics: run.Comparison})}})
		}
		return all
	}
	last := len(runs) - 1
	for position, run := range runs[:last] {
		if !predates(run, committed) && j.view(run).sound && !j.isCritical(j.view(run), baselinesOf(position)) {
			rolling = append(rolling, j.view(run))
		}
	}
	return baselinesOf(last)
}

// hasOwnComparison is for a series with no committed baseline. A pipeline may hand one series' file to every eval.
func (j *comparer) hasOwnComparison(run *Run) bool {
	return len(run.Comparison) > 0 &&
		!slices.ContainsFunc(j.committed, func(other *Run) bool { return strings.HasSuffix(run.ComparedWith, other.File) })
}

func (j *comparer) isCritical(run *view, baselines []baseline) bool {
	byMetric := j.contrasts(run, baselines)
	return slices.ContainsFunc(slices.Concat(byMetric...), func(c *contrast) bool {
		// The drop comes first, since it seldom needs the rows and the error bars always do.
		return c.Drop+slack >= j.config.CriticalDrop() && j.grade(c, alphaOf(byMetric)).Level == Severe
	})
}

// contrasts sets each watched metric of a run against each baseline that has it, grouped by metric.
func (j *comparer) contrasts(run *view, baselines []baseline) (byMetric [][]*contrast) {
	for _, metric := range run.quality {
		if !j.config.Watches(metric) {
			continue
		}
		var contrasts []*contrast
		for _, b := range baselines {
			if c := newContrast(run, b, metric, run.lowerIsBetter[metric]); c != nil {
				contrasts = append(contrasts, c)
			}
		}
		if len(contrasts) > 0 {
			byMetric = append(byMetric, contrasts)
		}
	}
	return byMetric
}

// alphaOf shares the chance of a false alarm among the tests of a run: one for each metric and baseline with paired rows.
func alphaOf(byMetric [][]*contrast) float64 {
	tests := slices.DeleteFunc(slices.Concat(byMetric...), func(c *contrast) bool { return len(c.partners) == 0 })
	return smallDropAlpha / float64(max(1, len(tests)))
}

// grade adds the error bars and the level to a change. A small drop must be significant at alpha.
func (j *comparer) grade(c *contrast, alpha float64) MetricChange {
	change := j.withBars(c, alpha)
	reaches := func(threshold float64) bool { return change.Drop > slack && change.Drop+slack >= threshold }
	switch bars := change.Bars; {
	case reaches(j.config.CriticalDrop()) && (bars == nil || bars.Significant):
		change.Level = Severe
	case reaches(j.config.ThresholdDrop), reaches(smallDrop) && bars != nil && bars.P <= alpha:
		change.Level = Mild
	default:
		return change
	}
	change.Rows = c.worstRows()
	return change
}
