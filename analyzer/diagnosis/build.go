package diagnosis

import (
	"cmp"
	"slices"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/rules"
)

// Finding is a finding about a series' newest run, and how much it counts.
type Finding struct {
	rules.Finding
	Blocks   bool
	SetAside bool // it was waived or excluded
}

// Draft is a diagnosis that still lacks the text of its cases.
type Draft struct {
	Details []rules.DetailRequest // to be filled before Finish

	diagnosis *Diagnosis
	run       *evals.Run
	earlier   *evals.Run // the newest run of the baseline; nil if there is none
	changes   []evals.MetricChange
	listed    map[int]*Case // those at fault, by their first row
	losses    []loss        // worst first
}

// loss is a finding that has cases to show, or a change that would be one.
type loss struct {
	status                    Status
	severity                  rules.Severity
	id, title, metric, advice string
	change                    *evals.MetricChange
	rows                      []int
}

// OfSeries starts the diagnosis of a current series.
func OfSeries(s *evals.Series, findings []Finding) *Draft {
	d := &Draft{run: s.Newest(), changes: slices.Concat(s.Changes, s.Costs)}
	for _, f := range findings {
		if f.Change != nil || len(f.Rows) > 0 && !f.SetAside {
			d.losses = append(d.losses, loss{
				statusOf(f), f.Severity, f.ID, f.Title, f.Metric, f.Recommendation, f.Change, f.Rows,
			})
		}
	}
	d.addChangesWithNoFinding(func(evals.MetricChange) Status { return SetAside })
	d.build(s.Name, s.Label)
	if len(d.losses) > 0 && d.losses[0].change != nil {
		d.diagnosis.Onset = findOnset(s, *d.losses[0].change)
	}
	d.requestOldAnswers(s)
	return d
}

// OfComparison starts the diagnosis of two runs side by side. Nothing is blocked there.
func OfComparison(c evals.Comparison) *Draft {
	d := &Draft{run: c.After, earlier: c.Before, changes: c.Changes}
	d.addChangesWithNoFinding(func(change evals.MetricChange) Status {
		if change.Unsettled {
			return Unsettled
		}
		return AtFault
	})
	d.build("", "")
	return d
}

func statusOf(f Finding) Status {
	switch {
	case f.SetAside:
		return SetAside
	case f.Blocks:
		return Blocked
	case f.Change != nil && f.Change.Unsettled:
		return Unsettled
	}
	return AtFault
}

func (d *Draft) addChangesWithNoFinding(status func(evals.MetricChange) Status) {
	for _, change := range d.changes {
		hasFinding := slices.ContainsFunc(d.losses, func(l loss) bool {
			return l.change != nil && l.metric == change.Metric
		})
		if change.Reported() && !hasFinding {
			d.losses = append(d.losses, loss{
				status: status(change), severity: rules.SeverityOf(change.Grade),
				metric: change.Metric, change: &change,
			})
		}
	}
}

func (d *Draft) build(series, label string) {
	slices.SortStableFunc(d.losses, byTelling)
	d.diagnosis = &Diagnosis{Series: series, Label: label, Run: refTo(d.run), Attempts: max(d.run.Attempts, 1)}
	d.findBaseline()
	d.diagnosis.Scores = d.scores()
	d.diagnosis.Slices = d.slices()
	d.chooseCases()
	d.writeHeadline()
}

// byTelling puts first, among losses that weigh the same, the one that is nearest to the cause. An agent that fails
// with errors loses on every metric, and a measured change says more than a line that it crossed.
func byTelling(a, b loss) int {
	rank := func(l loss) int {
		switch {
		case l.id == rules.MustPassID:
			return 4
		case l.metric == "":
			return 6
		case l.change == nil:
			return 5
		case l.metric == evals.Answered:
			return 0
		case evals.KindOf(l.metric) == evals.HarmMetric:
			return 1
		case evals.IsUsage(l.metric):
			return 3
		}
		return 2
	}
	drop := func(l loss) float64 { return cmp.Or(l.change, &evals.MetricChange{}).Drop }
	return cmp.Or(
		a.status.rank()-b.status.rank(), cmp.Compare(b.severity, a.severity),
		rank(a)-rank(b), cmp.Compare(drop(b), drop(a)),
	)
}

// findBaseline takes the baseline of the worst change, and with no loss the committed one if any metric has it.
func (d *Draft) findBaseline() {
	if len(d.changes) == 0 {
		return
	}
	isCommitted := func(c evals.MetricChange) bool { return c.Baseline == evals.CommittedBaseline }
	change := d.changes[max(0, slices.IndexFunc(d.changes, isCommitted))]
	if i := slices.IndexFunc(d.losses, func(l loss) bool { return l.change != nil }); i >= 0 {
		change = *d.losses[i].change
	}
	d.earlier = change.Earlier[len(change.Earlier)-1]
	name := map[evals.BaselineKind]string{
		evals.CommittedBaseline: "the committed baseline",
		evals.RollingBaseline:   text.Count(change.BaselineRuns, "earlier run"),
		evals.InRunBaseline:     "the baseline in the run's own file",
	}[change.Baseline]
	name = cmp.Or(name, "the earlier run")
	if change.SharedOnly {
		name += " (on the " + text.Count(change.Pairs, "case") + " that both scored)"
	}
	d.diagnosis.Baseline = &Baseline{change.Baseline, name, refTo(d.earlier)}
}

// Sides returns the runs whose set-ups are to be compared. The earlier is nil if there is no baseline.
func (d *Draft) Sides() (earlier, run *evals.Run) { return d.earlier, d.run }

// ShowsCases reports whether anything got worse, if only a single case.
func (d *Draft) ShowsCases() bool { return d.diagnosis.HasLoss() || len(d.diagnosis.Cases) > 0 }

// Finish completes the diagnosis, once its Details are filled.
func (d *Draft) Finish(prompts Prompts) *Diagnosis {
	for _, c := range slices.Concat(d.diagnosis.Cases, d.diagnosis.Fixed, d.diagnosis.MoreBroken) {
		c.finish()
	}
	d.nameMustPassCase()
	if d.earlier != nil {
		d.diagnosis.Differences = d.differences(prompts)
	}
	return d.diagnosis
}
