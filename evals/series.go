package evals

// Series is the runs of one agent on one suite.
type Series struct {
	Name    string // stable across runs and agent versions: findings take it as their subject
	Label   string // what its owner calls it, for any text that people read
	Runs    []*Run // oldest first
	Current bool   // its newest run counts
	// PassedOver is set on a series that stops at a run which is not the newest, and on one that is not current.
	PassedOver Cause
	Whole      *Series // the one that it stops short of, if any
	// Faults are the ids of the critical findings that a series which is not current would have.
	Faults []string

	Committed *Run // its committed baseline, if any
	Borrowed  bool // that baseline was accepted for another agent, or under another name

	// Both are of its newest run, and empty unless it is current.
	Assessment
	Shortfall Shortfall

	uncut []*Run // Runs, before they are cut to the lookback
}

// Newest returns the series' last run.
func (s *Series) Newest() *Run { return s.Runs[len(s.Runs)-1] }
