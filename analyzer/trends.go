package analyzer

import (
	"context"
	"slices"

	"github.com/agentops/agentops/analyzer/diagnosis"
	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/checkout"
	"github.com/agentops/agentops/rules"
	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/results"
)

// ChartedRuns is the most runs that a chart has.
const ChartedRuns = 30

// TrendScope says which runs to chart.
type TrendScope int

// The scopes.
const (
	NoTrends     TrendScope = iota
	RecentTrends            // the runs that the rules saw
	LongTrends              // up to ChartedRuns of each series, which may take a second read
)

// Trends is how each series has fared, run by run.
type Trends struct {
	Series     []Trend
	Baselines  []Point // the committed ones, which have no findings
	Unreadable []evals.UnreadableRun

	analysis *analysis
	result   *Result
	inputs   rules.Inputs
	depth    int // the most points that a series has
}

// Trend is the last runs of a series.
type Trend struct {
	*evals.Series
	Points []Point // oldest first
}

// HasOlder reports whether the series has runs before its first point.
func (t Trend) HasOlder() bool { return len(t.Runs) > len(t.Points) }

// Point is a run, and what the rules make of it.
type Point struct {
	Run    *evals.Run
	Series *evals.Series // as it stood after that run
	// Findings are worst first. Those of a current series' newest run are the Result's, followed by the waived ones.
	// Those of any other run are what the rules would report, under today's settings, if it were the newest.
	Findings []Finding
	Scores   []Score // by name

	Diagnosis  *diagnosis.Diagnosis // only for the newest run of a current series
	IsBaseline bool
}

// Score is one metric of a run, and what it is held to.
type Score struct {
	Metric        string
	Value         float64
	LowerIsBetter bool
	Change        *evals.MetricChange // nil without a baseline
	Threshold     *evals.Threshold    // the gate's, or else the run's own
	Findings      []Finding           // those of the run that are about this metric
}

// Score returns one metric of the run, and whether it has it.
func (p Point) Score(metric string) (Score, bool) {
	i := slices.IndexFunc(p.Scores, func(s Score) bool { return s.Metric == metric })
	if i < 0 {
		return Score{}, false
	}
	return p.Scores[i], true
}

func (a *analysis) trends(ctx context.Context, result *Result) (*Trends, error) {
	recent, lookback := a.signals.Evals, a.config.Sources.Results.LookbackRuns
	request := a.firstRead
	a.firstRead.Cache = nil // a later read would change runs that are in use
	mayHaveMore := slices.ContainsFunc(recent.Series, func(s *evals.Series) bool { return len(s.Runs) >= lookback })
	if a.options.Trends == RecentTrends || !mayHaveMore {
		return a.trendsOf(recent, result, ChartedRuns), nil
	}
	return a.readTrends(ctx, request, result, ChartedRuns)
}

// readTrends reads the runs again, as far back as gives each series some number of points.
func (a *analysis) readTrends(
	ctx context.Context, request results.Request, result *Result, depth int,
) (*Trends, error) {
	request.Hash = false
	request.Config.LookbackRuns += depth // the oldest run on a chart has a baseline too
	found, _, err := results.Read(ctx, request)
	if err != nil {
		return nil, err
	}
	recent := a.signals.Evals
	found.Baselines, found.Scope = recent.Baselines, recent.Scope
	found.Unreadable = append(found.Unreadable, slices.DeleteFunc(slices.Clone(recent.Unreadable), isNoBaseline)...)
	return a.trendsOf(a.comparable(found), result, depth), nil
}

func isNoBaseline(run evals.UnreadableRun) bool { return !run.IsBaseline }

// Deeper reads further back: each series gets several times as many points. It needs LongTrends and Options.Dir, and
// is for one caller at a time.
func (t *Trends) Deeper(ctx context.Context) (*Trends, error) {
	const factor = 4
	var own shared // the analysis has closed its repository
	defer own.close()
	dir := t.analysis.dir
	repository, err := own.repository(ctx, checkout.Root(dir.Path))
	if err != nil {
		return nil, err
	}
	request := t.analysis.firstRead
	request.Tree = checkout.Open(dir, repository)
	return t.analysis.readTrends(ctx, request, t.result, factor*t.depth)
}

func (a *analysis) trendsOf(found evals.Results, result *Result, depth int) *Trends {
	t := &Trends{Unreadable: found.Unreadable, analysis: a, result: result, depth: depth, inputs: a.inputs(a.signals)}
	policy, lookback := a.config.Checks.Rules.Policy(), a.config.Sources.Results.LookbackRuns
	for _, assessed := range evals.Trends(found, a.signals.Gate.Thresholds, policy, lookback, depth) {
		t.Series = append(t.Series, t.trend(assessed))
	}
	for _, run := range found.Baselines {
		alone := &evals.Series{Name: run.File, Label: run.File, Runs: []*evals.Run{run}}
		takesIt := func(trend Trend) bool { return trend.Committed == run }
		if i := slices.IndexFunc(t.Series, takesIt); i >= 0 {
			alone.Name, alone.Label = t.Series[i].Name, t.Series[i].Label
		}
		point := t.point(alone, nil)
		point.IsBaseline = true
		t.Baselines = append(t.Baselines, point)
	}
	return t
}

func (t *Trends) trend(assessed evals.Trend) Trend {
	trend := Trend{Series: assessed.Series}
	current := t.result.Signals.Evals.Current()
	checked := slices.IndexFunc(current, func(s *evals.Series) bool { return s.Name == trend.Name })
	last := len(trend.Runs) - 1
	for i := max(0, last+1-t.depth); i <= last; i++ {
		if i == last && checked >= 0 {
			trend.Points = append(trend.Points, t.checkedPoint(current[checked]))
			break
		}
		series := new(*trend.Series) // as it stood after that run
		series.Runs, series.Assessment, series.Shortfall = trend.Runs[:i+1], assessed.Points[i], evals.Shortfall{}
		trend.Points = append(trend.Points, t.point(series, t.check(series)))
	}
	return trend
}

// checkedPoint is the newest run of a current series, as the analysis itself found it.
func (t *Trends) checkedPoint(series *evals.Series) Point {
	r := t.result
	point := t.point(series, Where(slices.Concat(r.Findings, r.Waived), func(f Finding) bool {
		return f.Origin == rules.FromRuns && f.Series == series
	}))
	for _, d := range r.Diagnoses {
		if d.Series == series.Name {
			point.Diagnosis = d
		}
	}
	return point
}

// check runs the rules about one run on the last of a series.
func (t *Trends) check(series *evals.Series) []Finding {
	series.Current = true
	in := t.inputs
	in.Signals = &sources.Signals{
		Status:    map[sources.ID]sources.Status{sources.ResultsID: {State: sources.OK}},
		Evals:     evals.Results{Runs: series.Runs, Series: []*evals.Series{series}},
		Workspace: in.Workspace, Gate: in.Gate,
	}
	var findings []Finding
	for _, rule := range rules.OfOneRun() {
		for _, f := range rule.Run(in).Findings {
			if f.Series == series && !isExcluded(t.result.Exclusions, f.ID) {
				findings = append(findings, Finding{Finding: f, Standing: Counts})
			}
		}
	}
	slices.SortStableFunc(findings, byRank)
	return findings
}

func (t *Trends) point(series *evals.Series, findings []Finding) Point {
	run, gate := series.Newest(), t.inputs.Gate.Thresholds
	point := Point{Run: run, Series: series, Findings: findings}
	changes, thresholds := slices.Concat(series.Changes, series.Costs), slices.Concat(gate, run.Thresholds)
	for _, metric := range run.MetricNames() {
		score := Score{Metric: metric}
		score.LowerIsBetter = evals.LowerIsBetter(run, gate, t.inputs.Config.Regression, metric)
		score.Value, _ = run.Value(metric)
		score.Findings = Where(findings, func(f Finding) bool { return f.Metric == metric })
		if i := slices.IndexFunc(changes, func(c evals.MetricChange) bool { return c.Metric == metric }); i >= 0 {
			score.Change = &changes[i]
		}
		bounds := func(t evals.Threshold) bool { return t.Bounds(metric) }
		if i := slices.IndexFunc(thresholds, bounds); i >= 0 {
			score.Threshold = &thresholds[i]
		}
		point.Scores = append(point.Scores, score)
	}
	return point
}
