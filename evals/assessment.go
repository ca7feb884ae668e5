package evals

import "math"

// Assessment is how a run compares with its baselines.
type Assessment struct {
	Baselines []BaselineKind // those that could be used
	Changes   []MetricChange // one for each quality metric, by name, against the baseline that shows it worst
	Lost      []string       // the quality metrics and harms that a baseline has and the run has not
}

// Worst is the level of its worst change.
func (a Assessment) Worst() Level {
	worst := Fine
	for _, change := range a.Changes {
		worst = max(worst, change.Level)
	}
	return worst
}

// BaselineKind says where a baseline comes from.
type BaselineKind string

// The baselines.
const (
	CommittedBaseline BaselineKind = "committed"  // a file in .agentops/baseline/
	RollingBaseline   BaselineKind = "rolling"    // the mean of the series' earlier runs
	InRunBaseline     BaselineKind = "comparison" // the values that the runner stored in the run
)

// Level is how bad a drop or a gap in a run is.
type Level int

// The levels.
const (
	Fine Level = iota
	Mild
	Severe
)

// MetricChange is how one metric moved from a baseline to a run.
type MetricChange struct {
	Metric        string
	LowerIsBetter bool
	Baseline      BaselineKind
	BaselineRuns  int
	Before, After float64
	Drop          float64 // as a share of the baseline: positive is worse, whichever way the metric points
	Level         Level   // Mild is a warning and Severe a critical regression

	Pairs      int         // the inputs that both sides scored; 0 if the rows could not be paired
	SharedOnly bool        // Before and After are of the pairs, since the two sides did not score the same inputs
	Bars       *ErrorBars  // nil with too few pairs
	Rows       []RowChange // the worst, for a regression
}

// Movement is a change in a word or two.
type Movement string

// The movements.
const (
	CriticalRegression Movement = "critical regression"
	Regression         Movement = "regression"
	Worse              Movement = "worse"
	WithinNoise        Movement = "within noise"
	Same               Movement = "same"
	Better             Movement = "better"
)

// Movement calls a change better or worse only where its interval leaves out zero, or there is none to ask.
func (c MetricChange) Movement() Movement {
	const shown = 0.0005 // less than this rounds to nothing
	switch {
	case c.Level == Severe:
		return CriticalRegression
	case c.Level == Mild:
		return Regression
	case math.Abs(c.After-c.Before) < shown:
		return Same
	case c.Bars != nil && c.Bars.Low <= 0 && c.Bars.High >= 0:
		return WithinNoise
	case c.Drop > 0:
		return Worse
	}
	return Better
}

// Interval returns the two ends of the error bars, to four decimals, or nil if there are none.
func (c MetricChange) Interval() []float64 {
	if c.Bars == nil {
		return nil
	}
	return []float64{math.Round(c.Bars.Low*1e4) / 1e4, math.Round(c.Bars.High*1e4) / 1e4}
}

// ErrorBars say how far noise alone could have moved a metric.
type ErrorBars struct {
	Low, High   float64 // the 95% interval of After - Before
	P           float64 // one-sided: the chance that noise alone looks this much worse
	Significant bool    // P is at most 5%
	Detectable  float64 // the smallest Drop that these rows would show four times in five
}

// RowChange is how the score of one input moved. Repeats of an input are averaged.
type RowChange struct {
	Position int     `json:"-"` // in the run's Rows
	RowIndex int     `json:"row_index"`
	Before   float64 `json:"before"`
	After    float64 `json:"after"`
	Input    string  `json:"input"` // short and redacted
}
