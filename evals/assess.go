package evals

import (
	"cmp"
	"slices"
)

// slack absorbs rounding, so that 5 to 4 reaches a threshold of 20%.
const slack = 1e-9

// comparer holds the settings, and what is known of each run so far.
type comparer struct {
	policy     Policy
	thresholds []Threshold
	lookback   int
	committed  []*Run // of every series
	views      map[*Run]*view

	lastIndexed *view
	means       []caseMeans // a buffer that each contrast uses in turn
}

func newComparer(results Results, thresholds []Threshold, policy Policy, lookback int) *comparer {
	return &comparer{
		policy: policy, thresholds: thresholds, lookback: lookback, committed: results.Baselines,
		views: map[*Run]*view{},
	}
}

// baseline is the runs that another is held to, oldest first.
type baseline struct {
	kind BaselineKind
	runs []*view
}

// trial is a run beside its baselines. Trials that are graded together share one budget of false alarms.
type trial struct {
	run       *view
	baselines []baseline
	scores    [][]*contrast // for each metric, one for each baseline that has it
	costs     [][]*contrast
	mustPass  MustPass
}

func (cr *comparer) newTrial(run *view, baselines []baseline) *trial {
	t := &trial{run: run, baselines: baselines}
	for _, metric := range metricsToCompare(run, baselines) {
		if !cr.isGraded(metric) {
			continue
		}
		var contrasts []*contrast
		for _, b := range baselines {
			if c := cr.newContrast(run, b, metric); c != nil {
				contrasts = append(contrasts, c)
			}
		}
		switch {
		case len(contrasts) == 0:
		case IsUsage(metric):
			t.costs = append(t.costs, contrasts)
		default:
			t.scores = append(t.scores, contrasts)
		}
	}
	return t
}

// metricsToCompare leaves out Answered while there is no error to speak of.
func metricsToCompare(run *view, baselines []baseline) []string {
	hasErrors := func(v *view) bool { return slices.Contains(v.Rows.Errored, true) }
	anyErrors := hasErrors(run)
	for _, b := range baselines {
		anyErrors = anyErrors || slices.ContainsFunc(b.runs, hasErrors)
	}
	if !anyErrors || slices.Contains(run.metrics, Answered) {
		return run.metrics
	}
	return append(slices.Clip(run.metrics), Answered)
}

// IsUsage reports whether a metric is the tokens or the money that a case takes.
func IsUsage(metric string) bool { return metric == Tokens || metric == Cost }

// isGraded holds for what can become a finding. The setting that picks metrics picks only among those of quality.
func (cr *comparer) isGraded(metric string) bool {
	kind := KindOf(metric)
	if kind == QualityMetric {
		return metric == Answered || cr.policy.Watches(metric)
	}
	return kind == HarmMetric || IsUsage(metric)
}

// reaches reports whether an earlier run, by itself, has a change of some level. Few have a loss large enough to need
// a test, and fewer need all of them.
func (t *trial) reaches(level Level) bool {
	suspects := slices.DeleteFunc(t.contrasts(), func(c *contrast) bool {
		return c.policy.Grade(c.ifCertain()).Level < level || c.gradedAlone(1).Level < level
	})
	if len(suspects) == 0 {
		return false
	}
	b := budgetOf(t)
	return slices.ContainsFunc(suspects, func(c *contrast) bool { return c.gradedAlone(b.of(c)).Level >= level })
}

func (t *trial) contrasts() []*contrast { return slices.Concat(slices.Concat(t.scores, t.costs)...) }

func (t *trial) follow(previous *trial) {
	for _, c := range t.contrasts() {
		c.previous = previous
	}
}

func (t *trial) assess(b budget) Assessment {
	a := Assessment{MustPass: t.mustPass}
	a.Baselines, a.Lost = t.coverage()
	for _, contrasts := range t.scores {
		worst, first := worstOf(contrasts, b.scores), contrasts[0]
		a.Changes = append(a.Changes, worst)
		switch {
		case first.Baseline != CommittedBaseline || first.Drop >= -slack:
		case worst.Baseline == CommittedBaseline:
			a.Gains = append(a.Gains, worst)
		default:
			a.Gains = append(a.Gains, first.withGain(first.graded(b.scores), b.scores))
		}
	}
	for _, contrasts := range t.costs {
		a.Costs = append(a.Costs, worstOf(contrasts, b.costs))
	}
	return a
}

// coverage finds the baselines that have a metric in common with the run, and the metrics that it has lost.
func (t *trial) coverage() (usable []BaselineKind, lost []string) {
	for _, b := range t.baselines {
		shared := false
		for _, earlier := range b.runs {
			for _, metric := range earlier.checked {
				if slices.Contains(t.run.checked, metric) {
					shared = true
				} else {
					lost = append(lost, metric)
				}
			}
		}
		if shared {
			usable = append(usable, b.kind)
		}
	}
	slices.Sort(lost)
	return usable, slices.Compact(lost)
}

// worstOf picks the baseline that shows a metric worst. A doubt about any of them is a doubt about the metric.
func worstOf(contrasts []*contrast, shares int) MetricChange {
	var worst MetricChange
	var chosen *contrast
	inDoubt := false
	for _, c := range contrasts {
		change := c.graded(shares)
		inDoubt = inDoubt || change.InDoubt
		if chosen == nil || worse(change, worst) > 0 {
			worst, chosen = change, c
		}
	}
	worst = chosen.withGain(worst, shares)
	worst.InDoubt = inDoubt
	worst.Broken, worst.Fixed = chosen.brokenAndFixed()
	if worst.Reported() {
		worst.Rows = chosen.worstCases()
	}
	return worst
}

// worse orders changes by their grades, and then by drop. Drops that only rounding tells apart are equal, so that the
// first baseline is named.
func worse(a, b MetricChange) int {
	rank := func(is bool) int {
		if is {
			return 1
		}
		return 0
	}
	return cmp.Or(
		cmp.Compare(a.Level, b.Level),
		rank(a.Unsettled)-rank(b.Unsettled),
		rank(a.InDoubt)-rank(b.InDoubt),
		cmp.Compare(a.Drop, b.Drop+slack),
	)
}
