package analyzer

import (
	"context"
	"slices"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/rules"
	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/results"
)

// ChartedRuns is the most runs that a trend has.
const ChartedRuns = 30

// TrendScope says which runs to chart.
type TrendScope int

// The scopes.
const (
	NoTrends     TrendScope = iota
	RecentTrends            // the runs that the rules saw
	LongTrends              // up to ChartedRuns of each series, which takes a second read
)

// Trends is how each series has fared, run by run.
type Trends struct {
	Series []Trend
	Runs   []*evals.Run // all that were read for it, oldest first

	inputs     rules.Inputs
	exclusions []string
}

// Trend is the last runs of a series.
type Trend struct {
	*evals.Series
	Points []Point // oldest first
}

// Point is a run, and what the rules make of it.
type Point struct {
	Run *evals.Run
	// Findings are worst first. Those of a current series' newest run are the Result's, followed by the waived ones.
	// Those of any other run are what the rules would report, under today's settings, if it were the newest.
	Findings []Finding
	Scores   []Score // by name
	Charted  bool    // if not, it was compared with no baseline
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
	found, err := a.runsToChart(ctx)
	if err != nil {
		return nil, err
	}
	t := &Trends{Runs: found.Runs, inputs: a.inputs(a.signals), exclusions: result.Exclusions}
	policy, lookback := a.config.Checks.Rules.Policy(), a.config.Sources.Results.LookbackRuns
	for _, assessed := range evals.Trends(found, a.signals.Gate.Thresholds, policy, lookback) {
		t.Series = append(t.Series, t.trend(assessed, result))
	}
	return t, nil
}

func (a *analysis) runsToChart(ctx context.Context) (evals.Results, error) {
	recent := a.signals.Evals
	if a.options.Trends == RecentTrends || len(recent.Runs) == 0 {
		return recent, nil
	}
	request, err := a.resultsRequest()
	if err != nil {
		return recent, err
	}
	request.Config.LookbackRuns += ChartedRuns // the oldest run on a chart has a baseline too
	longer, _, err := results.Read(ctx, request)
	longer.Baselines, longer.Scope = recent.Baselines, recent.Scope
	return a.comparable(longer), err
}

func (t *Trends) trend(assessed evals.Trend, result *Result) Trend {
	trend := Trend{Series: assessed.Series}
	current := result.Signals.Evals.Current()
	checked := slices.IndexFunc(current, func(s *evals.Series) bool { return s.Name == trend.Name })
	last := len(trend.Runs) - 1
	for i := max(0, last+1-ChartedRuns); i <= last; i++ {
		series := new(*trend.Series) // as it stood after that run
		series.Runs, series.Assessment, series.Shortfall = trend.Runs[:i+1], assessed.Points[i], evals.Shortfall{}
		var findings []Finding
		if i == last && checked >= 0 {
			series.Assessment = current[checked].Assessment
			findings = Where(slices.Concat(result.Findings, result.Waived), func(f Finding) bool {
				return f.Origin == rules.FromRuns && f.Subject == trend.Name
			})
		} else {
			findings = t.check(series)
		}
		point := t.point(series, findings)
		point.Charted = true
		trend.Points = append(trend.Points, point)
	}
	return trend
}

// Point returns a run's place on its chart. A run that is on none is checked by itself.
func (t *Trends) Point(run *evals.Run) Point {
	key := evals.Key(run)
	for _, trend := range t.Series {
		for _, point := range trend.Points {
			// A run that is pooled from several files has the name of one, and the rows of all.
			if point.Run.File == run.File && point.Run.Rows.Len() == run.Rows.Len() && evals.Key(point.Run) == key {
				return point
			}
		}
	}
	alone := &evals.Series{Name: run.ID, Label: run.ID, Runs: []*evals.Run{run}}
	return t.point(alone, t.check(alone))
}

// Compare sets two runs side by side, under the settings of the analysis.
func (t *Trends) Compare(before, after *evals.Run) evals.Comparison {
	return evals.Compare(before, after, t.inputs.Gate.Thresholds, t.inputs.Config.Policy())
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
			if f.Subject == series.Name && !isExcluded(t.exclusions, f.ID) {
				findings = append(findings, Finding{Finding: f, Standing: Counts})
			}
		}
	}
	slices.SortStableFunc(findings, byRank)
	return findings
}

func (t *Trends) point(series *evals.Series, findings []Finding) Point {
	run, gate := series.Newest(), t.inputs.Gate.Thresholds
	point := Point{Run: run, Findings: findings}
	changes, thresholds := slices.Concat(series.Changes, series.Costs), slices.Concat(gate, run.Thresholds)
	for _, metric := range run.MetricNames() {
		score := Score{Metric: metric}
		score.LowerIsBetter = evals.LowerIsBetter(run, gate, t.inputs.Config.Regression, metric)
		score.Value, _ = run.Value(metric)
		score.Findings = Where(findings, func(f Finding) bool { return f.Metric == metric })
		if i := slices.IndexFunc(changes, func(c evals.MetricChange) bool { return c.Metric == metric }); i >= 0 {
			score.Change = &changes[i]
		}
		bounds := func(t evals.Threshold) bool { return evals.MetricName(t.Metric) == metric }
		if i := slices.IndexFunc(thresholds, bounds); i >= 0 {
			score.Threshold = &thresholds[i]
		}
		point.Scores = append(point.Scores, score)
	}
	return point
}
