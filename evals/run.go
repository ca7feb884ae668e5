package evals

import (
	"time"
)

// Verdict is a run's own result.
type Verdict int

// The verdicts. SomeRowsFailed is derived, for a runner that stores no verdict.
const (
	VerdictUnknown Verdict = iota
	VerdictPassed
	VerdictSomeRowsFailed
	VerdictFailed
)

// Run is one eval of one agent on one dataset, whichever runner wrote it.
type Run struct {
	ID         string
	File       string // a slash path from the workspace; empty for a cloud run
	SHA256     string // of File; set for the runs that may be judged
	Runner     string // such as agentops-local, agentops-cloud, promptfoo
	Time       time.Time
	TimeFrom   string    // where Time came from, if not from inside the run
	WrittenAt  time.Time // of File
	IsAhead    bool      // Time is later than the file can have been written, so some clock was ahead
	MayBeLater bool      // Time is a bare day in a name, which may as well be the release date of a model
	StartedAt  string    // as the runner wrote it
	Target     Target
	Dataset    string // the dataset's name with no folder; empty if the run names none
	// DatasetPath is as the runner wrote it, where that file may have ids and tags that the rows lack.
	DatasetPath string
	Verdict     Verdict
	// VerdictFromRows says that the runner gave no verdict, so that it comes from the share of rows that passed.
	VerdictFromRows bool
	Unfinished      string // the runner's word that the run did not finish

	ItemsTotal, ItemsPassed int

	// Metrics has the aggregates by name, prefixes such as "builtin." stripped. One that is not a number is left out.
	Metrics       map[string]float64
	LowerIsBetter map[string]bool // directions that the file itself shows
	Thresholds    []Threshold
	Comparison    map[string]float64 // the baseline values that the runner stored; nil if none
	ComparedWith  string             // the file that those came from, as a slash path
	Rows          Rows

	CloudEvaluation, AzdEvaluation *Evaluation

	// Parts are the files that a pooled run was made of, without their rows. A run of one file has none.
	Parts []*Run
	// Attempts is how often the eval was executed for this run, and 0 means once.
	Attempts int
	Setup    Setup
	ReadAs   string // how the columns of a table were taken; empty for a runner's own file
	Stamp    Stamp
	// Fresh says that this very check made the run, with --eval or --pool. No other file is part of it.
	Fresh bool
	// Replaces are the runner's files that Doctor made a stored run of. They are no runs beside it.
	Replaces []FileMark
	// AcceptedFrom is the name of the file that a committed baseline was made of, if the run names no dataset.
	AcceptedFrom string
	// KeepsAnswers is set on a committed baseline that was accepted with them.
	KeepsAnswers bool
	// Masked has the first row of each case of a committed baseline whose input held a secret, and so has no hash.
	Masked []int

	details DetailReader
}

// Setup is what a run's file says of how the agent and its evaluator were set up. Any of it may be empty.
type Setup struct {
	Model          string `json:"model,omitempty"`
	Prompt         string `json:"prompt,omitempty"` // may hold a secret
	EvaluatorModel string `json:"evaluator_model,omitempty"`
}

// Stamp says which code a run evaluated. Either part may be empty.
type Stamp struct {
	Commit     string `json:"commit,omitempty"`
	CodeDigest string `json:"code_digest,omitempty"`
	// Written are the files that the eval or Doctor wrote, which are not the code.
	Written []WrittenFile `json:"written,omitempty"`
}

// WrittenFile is a path from the repository's root. With neither hash, it is left out of the digest whatever it holds,
// as is all that is under it. Otherwise the eval changed the file, and either content is the code that was evaluated.
type WrittenFile struct {
	Path   string `json:"path"`
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"` // empty if the eval deleted it
}

// FileMark is enough to know a file again, wherever it has been copied to.
type FileMark struct {
	Name     string    `json:"name"`
	Size     int64     `json:"size"`
	Modified time.Time `json:"modified"`
	SHA256   string    `json:"sha256"`
}

// Evaluation is what a run records of its twin in Foundry.
type Evaluation struct {
	Mode           string `json:"mode,omitempty"`
	EvaluationName string `json:"evaluation_name,omitempty"`
	RecipePath     string `json:"recipe_path,omitempty"`
	EvalID         string `json:"eval_id,omitempty"`
	RunID          string `json:"run_id,omitempty"`
	Status         string `json:"status,omitempty"`
	ReportURL      string `json:"report_url,omitempty"`
}
