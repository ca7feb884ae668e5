package evals

// Series is the runs of one agent on one dataset.
type Series struct {
	Name    string // for people, and stable across runs and agent versions: findings take it as their subject
	Runs    []*Run // oldest first
	Current bool   // it is still in use: see RetiredAfter
	// Superseded says that it is not judged because its runs are blank, and every suite of its agent has run since.
	Superseded bool

	Committed  *Run // its committed baseline, if any
	Assessment      // of its newest run; empty unless Current
}

// Newest returns the series' last run.
func (s *Series) Newest() *Run { return s.Runs[len(s.Runs)-1] }
