package evals

import (
	"math"

	"github.com/agentops/agentops/evals/noise"
)

// Answered is the share of rows that the agent answered without an error. It is compared like a runner's metric.
const Answered = "answered"

// MinPairs is the fewest cases that can be tested if neither side shows any noise of its own.
const MinPairs = 10

// Assessment is how a run compares with its baselines.
type Assessment struct {
	Baselines []BaselineKind // those that could be used
	// Changes has each quality metric and harm by name, and then Answered if a row on either side has an error.
	// Each is measured against the baseline that shows it worst.
	Changes []MetricChange
	Costs   []MetricChange // the same for Cost and Tokens
	Gains   []MetricChange // those metrics of Changes that are higher against the committed baseline, if only by luck
	Lost    []string       // the quality metrics and harms that a baseline has and the run has not

	MustPass MustPass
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
	RollingBaseline   BaselineKind = "rolling"    // the series' earlier sound runs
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

// Grade is what the rules make of a change.
type Grade struct {
	Level     Level // Mild is a warning and Severe is critical
	Unsettled bool  // the loss is large enough to block, and may be noise
	InDoubt   bool  // another attempt could change the level
	// AwaitsNextRun says that the loss is unsettled only because the run before did not show one.
	AwaitsNextRun bool
}

// Reported says whether the change is a finding. One that is Fine but Unsettled is information.
func (g Grade) Reported() bool { return g.Level != Fine || g.Unsettled }

// MetricChange is how one metric moved from a baseline to a run.
type MetricChange struct {
	Grade
	Metric        string
	LowerIsBetter bool
	IsDefect      bool // it is a harm, or counts answers that have some fault
	Baseline      BaselineKind
	BaselineRuns  int
	Earlier       []*Run // the baseline's runs that have the metric, oldest first
	Before, After float64
	Drop          float64 // as a share of the baseline: positive is worse, whichever way the metric points

	Pairs      int  // the cases that both sides scored; 0 if the rows could not be paired
	SharedOnly bool // Before and After are of the pairs, since the two sides did not score the same cases
	Attempts   int  // of the run, without those that only repeated cached answers
	OneDraw    bool // the baseline has one score for each case, so it cannot show which are flaky

	// Bars is nil if nothing could be tested, and then the certainties say nothing.
	Bars                  *ErrorBars
	Average, Breaks, Gain noise.Certainty // that the average fell, that steady cases broke, that the metric rose
	Slices                []SliceChange   // those that collapsed, or may have; the surest first

	// A case broke if it was steady in the baseline and is down by half the scale, or failed, in every attempt.
	// Fixed is the mirror. The lists are cut short where there are hundreds.
	BrokenCount, FixedCount int
	Broken, Fixed           []CaseChange
	AllBroken, AllFixed     []int32      // the FirstRow of every one
	Rows                    []CaseChange // the worst few, if the change is Reported
}

// Tested says whether there were rows enough to tell a change from noise.
func (c MetricChange) Tested() bool { return c.Bars != nil }

// Movement is a change in a word or two.
type Movement string

// The movements.
const (
	CriticalRegression Movement = "critical regression"
	Regression         Movement = "regression"
	Unsettled          Movement = "unsettled"
	Worse              Movement = "worse"
	WithinNoise        Movement = "within noise"
	Same               Movement = "same"
	Better             Movement = "better"
)

// Movement calls a change better or worse only where it is likely to be real, or there is no way to tell.
func (c MetricChange) Movement() Movement {
	const shown = 0.0005 // a share less than this rounds to nothing
	switch {
	case c.Level == Severe:
		return CriticalRegression
	case c.Level == Mild:
		return Regression
	case c.Unsettled:
		return Unsettled
	case math.Abs(c.Drop) < shown:
		return Same
	case c.Drop > 0 && (!c.Tested() || max(c.Average, c.Breaks) >= noise.Likely):
		return Worse
	case c.Drop < 0 && (!c.Tested() || c.Gain >= noise.Likely):
		return Better
	}
	return WithinNoise
}

// Interval returns the two ends of the error bars, or nil if there are none. They have four decimals, or more for a
// metric as small as a price.
func (c MetricChange) Interval() []float64 {
	if c.Bars == nil {
		return nil
	}
	shift := 1e4
	if c.Metric == Cost {
		shift = 1e9
	}
	return []float64{math.Round(c.Bars.Low*shift) / shift, math.Round(c.Bars.High*shift) / shift}
}

// ErrorBars say how far noise alone could have moved a metric's average.
type ErrorBars struct {
	Low, High  float64 // the 95% interval of After - Before
	Margin     float64 // half of that interval, as a Drop
	Detectable float64 // about the smallest Drop that these rows would show four times in five
}

// SliceChange is how a metric moved on the cases that share a tag.
type SliceChange struct {
	Name      string          `json:"name"` // key=value
	Cases     int             `json:"cases"`
	Before    float64         `json:"before"`
	After     float64         `json:"after"`
	Tag       Tag             `json:"-"`
	Drop      float64         `json:"-"`
	Certainty noise.Certainty `json:"-"`
}

// CaseChange is how the mean score of one case moved.
type CaseChange struct {
	ID       string  `json:"id"`    // short and redacted, and empty until the case is named
	Input    string  `json:"input"` // likewise
	RowIndex int     `json:"row_index"`
	Before   float64 `json:"before"`
	After    float64 `json:"after"`

	FirstRow        int  `json:"-"` // the position of the case's first row, which is the same for every metric
	Position        int  `json:"-"` // of the case's worst row in the run
	Earlier         *Run `json:"-"` // the newest run of the baseline that scored the case
	EarlierPosition int  `json:"-"` // of the case's best row there
}
