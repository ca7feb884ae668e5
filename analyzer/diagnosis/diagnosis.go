// Package diagnosis explains how a run differs from its baseline: which cases broke, what they answer now, and what
// changed in between. It reads no file: it asks for the text of the cases that it shows.
package diagnosis

import (
	"cmp"
	"slices"
	"time"

	"github.com/agentops/agentops/evals"
)

// Diagnosis is the one explanation of a series' newest run, however many findings it has. The text of its cases and
// of its prompt is redacted and bounded, and may span lines. Its other text is not redacted yet.
type Diagnosis struct {
	Series string `json:"series"` // the subject of its findings
	Label  string `json:"label"`  // what people call it
	Run    RunRef `json:"run"`

	Status    Status   `json:"status"`
	Headline  string   `json:"headline"`            // with no full stop
	Certainty string   `json:"certainty,omitempty"` // such as "sure after 1 attempt"
	Attempts  int      `json:"attempts"`
	Findings  []string `json:"findings"`            // the ids of those that it explains; the headline is of the first
	NextStep  string   `json:"next_step,omitempty"` // that finding's recommendation

	Baseline    *Baseline    `json:"baseline,omitempty"` // nil if the run was compared with none
	Scores      []Score      `json:"scores"`             // those that got worse first; cost, tokens and latency last
	Slices      []Slice      `json:"slices"`             // those that fell further than the rest of the suite
	Differences []Difference `json:"differences"`
	Onset       *Onset       `json:"onset,omitempty"` // only for a drop in a series with earlier runs

	// The counts are of cases, on whichever metrics they moved. The lists stop at some hundreds.
	BrokenCount int     `json:"broken_count"`
	FixedCount  int     `json:"fixed_count"`
	Cases       []*Case `json:"cases"` // those that broke or that a finding is about, the most telling first
	Fixed       []*Case `json:"fixed"`

	// MoreBroken are all those that found no room in Cases, with less text. See Draft.ListAllBroken.
	MoreBroken []*Case `json:"more_broken,omitempty"`
}

// Status is what the comparison and the hard lines made of a run. Other findings may block it too.
type Status string

// The statuses, worst first.
const (
	Blocked      Status = "blocked"
	AtFault      Status = "at_fault"  // a finding is against it, and does not block
	Unsettled    Status = "unsettled" // the loss may be noise
	SetAside     Status = "set_aside" // it is worse, and that was waived, excluded or not asked about
	NoRegression Status = "no_regression"
	NotCompared  Status = "not_compared"
)

func (s Status) rank() int {
	return slices.Index([]Status{Blocked, AtFault, Unsettled, SetAside, NoRegression, NotCompared}, s)
}

// WorstFirst orders diagnoses by their status, and then by the cases that broke.
func WorstFirst(a, b *Diagnosis) int {
	return cmp.Or(a.Status.rank()-b.Status.rank(), b.BrokenCount-a.BrokenCount)
}

// HasLoss reports whether there is something to explain.
func (d *Diagnosis) HasLoss() bool { return d.Status != NoRegression && d.Status != NotCompared }

// Broken returns the listed cases that broke.
func (d *Diagnosis) Broken() (broken []*Case) {
	for _, c := range d.Cases {
		if c.Broke {
			broken = append(broken, c)
		}
	}
	return broken
}

// RunRef says which run is meant.
type RunRef struct {
	ID     string    `json:"run_id"`
	File   string    `json:"file,omitempty"`
	Time   time.Time `json:"timestamp,omitzero"`
	Commit string    `json:"commit,omitempty"`
}

func refTo(run *evals.Run) RunRef { return RunRef{run.ID, run.File, run.Time.UTC(), run.Stamp.Commit} }

// Baseline is what the headline measures against.
type Baseline struct {
	Kind   evals.BaselineKind `json:"kind,omitempty"` // empty where two runs were set side by side
	Name   string             `json:"name"`           // such as "the committed baseline"
	Newest RunRef             `json:"newest_run"`
}

// Score is a row of the table of scores.
type Score struct {
	Metric string   `json:"metric"`
	Before *float64 `json:"before"` // nil if no baseline has the metric
	After  float64  `json:"after"`
	// Change is for people: "-0.18", or "+400%" for cost, tokens and latency. It is empty for none.
	Change   string             `json:"change,omitempty"`
	Reading  evals.Movement     `json:"reading,omitempty"`  // empty if the change is not tested, as latency's is not
	Baseline evals.BaselineKind `json:"baseline,omitempty"` // each metric takes the one that shows it worst
}

// Slice is how a metric moved on the cases that share a tag.
type Slice struct {
	Metric string `json:"metric"`
	evals.SliceChange
	InHeadline bool `json:"-"`
}

// Difference is one thing that is not the same on the two sides.
type Difference struct {
	Kind    DifferenceKind `json:"kind"`
	Summary string         `json:"summary"` // such as "the model, from small to large"
	Before  string         `json:"before,omitempty"`
	After   string         `json:"after,omitempty"`

	// Only for the prompt.
	Diff      []DiffLine `json:"diff,omitempty"` // the lines that went and came
	MoreLines int        `json:"more_lines,omitzero"`
}

// DifferenceKind is what differs.
type DifferenceKind string

// The kinds of difference.
const (
	Prompt         DifferenceKind = "prompt"
	Model          DifferenceKind = "model"
	AgentVersion   DifferenceKind = "agent_version"
	EvaluatorModel DifferenceKind = "evaluator_model"
	Commits        DifferenceKind = "commits"
)

// DiffLine is a line of a prompt. A long one is cut down to the place where it changed.
type DiffLine struct {
	Sign string `json:"sign"` // "-" or "+"
	Text string `json:"text"`
}

// Onset is where a drop began.
type Onset struct {
	FirstBad RunRef  `json:"first_bad_run"`
	LastGood *RunRef `json:"last_good_run,omitempty"` // nil if the drop may be older than the runs that were read
	BadRuns  int     `json:"bad_runs"`                // in a row, the newest among them
}

// Case is one case on both sides.
type Case struct {
	Name     string   `json:"name"` // for people: its id, else the start of its input, else its place in the run
	ID       string   `json:"id,omitempty"`
	Input    string   `json:"input"`
	Expected string   `json:"expected,omitempty"`
	Tags     []string `json:"tags,omitempty"`

	Broke    bool        `json:"broke"`
	MustPass bool        `json:"must_pass,omitzero"`
	Findings []string    `json:"findings,omitempty"` // the ids of those that are about it
	Scores   []CaseScore `json:"scores,omitempty"`   // those that moved or are at fault

	Before     *Answer `json:"before,omitempty"` // nil if it was not read, or the baseline keeps nothing of it
	After      Answer  `json:"after"`
	Why        string  `json:"why,omitempty"`         // the error, or the reason that bears most on the scores
	ToolChange string  `json:"tool_change,omitempty"` // such as "no longer calls check_policy"

	Position int `json:"-"` // of the row in the run

	oldAnswer *Answer // from a run on disk, for a baseline that keeps none
}

// CaseScore is a case's mean score on both sides.
type CaseScore struct {
	Metric string   `json:"metric"`
	Before *float64 `json:"before,omitempty"`
	After  float64  `json:"after"`
}

// Answer is what the agent did with a case in one run.
type Answer struct {
	Text    string   `json:"answer,omitempty"`
	Error   string   `json:"error,omitempty"`
	Reasons []Reason `json:"reasons,omitempty"`
	// ToolCalls is nil if the file does not record calls, and empty if the agent made none.
	ToolCalls []ToolCall `json:"tool_calls,omitzero"`

	toolNames []string // of all calls, where ToolCalls is cut short
}

// Reason is what an evaluator or an assertion said.
type Reason struct {
	Metric string `json:"metric,omitempty"`
	Text   string `json:"text"`
	Failed bool   `json:"failed,omitzero"`

	isOfScore bool // Metric is a score of the run, and not a column's name or a kind of check
}

// ToolCall is one use of a tool.
type ToolCall struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments,omitempty"`
}
