package sources

import (
	"fmt"
	"time"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/text"
)

// Provenance says exactly what an analysis looked at.
type Provenance struct {
	ToolVersion  string       `json:"tool_version"`
	Commit       string       `json:"commit"` // empty outside Git
	CommitUnread string       `json:"commit_unread,omitempty"`
	Files        []HashedFile `json:"files"`

	Code *RecordedCode `json:"code,omitempty"` // nil in the packs of the first release
	CI   *CIRun        `json:"ci,omitempty"`

	// What --results and --config named: from the workspace, or absolute if outside the repository.
	Results    []string `json:"results,omitempty"`
	ConfigFile string   `json:"config_file,omitempty"`
}

// RecordedCode is the code that a pack is about. Its paths are from the repository's root.
type RecordedCode struct {
	Digest string `json:"digest"`
	// Uncommitted has the first of the files in which the code differs from the commit. They have no hashes, from which
	// a short secret could be guessed.
	Uncommitted      []string `json:"uncommitted"`
	UncommittedTotal int      `json:"uncommitted_total"`

	Written     []evals.WrittenFile `json:"written,omitempty"`      // by Doctor or an eval, and so no code
	ResultPaths []string            `json:"result_paths,omitempty"` // nor is what lies untracked under these
}

// ListUncommitted names those files for people.
func (c *RecordedCode) ListUncommitted() string {
	if c.UncommittedTotal > len(c.Uncommitted) && len(c.Uncommitted) > 0 {
		return fmt.Sprintf("%s and %d more", c.Uncommitted[0], c.UncommittedTotal-1)
	}
	return text.List(c.Uncommitted)
}

// CIRun is the CI run that made a pack, by the word of its environment.
type CIRun struct {
	System string `json:"system"`
	ID     string `json:"id"`
	URL    string `json:"url,omitempty"`
}

// CurrentRun is what the newest run of a current series is about.
type CurrentRun struct {
	Suite    string    `json:"suite"`
	Label    string    `json:"label"`
	Runner   string    `json:"runner"`
	RanAt    time.Time `json:"ran_at"`
	Attempts int       `json:"attempts"`
	InCloud  bool      `json:"in_cloud,omitzero"`
	MadeOf   []string  `json:"made_of,omitempty"` // the SHA-256 of each file that Doctor pooled into it

	Target         string `json:"target,omitempty"`
	Model          string `json:"model,omitempty"`
	EvaluatorModel string `json:"evaluator_model,omitempty"`
	Dataset        string `json:"dataset,omitempty"`

	Code       EvaluatedCode `json:"code"`
	Commit     string        `json:"commit,omitempty"`
	CodeDigest string        `json:"code_digest,omitempty"`

	Rows         int           `json:"rows"`
	FailingTotal int           `json:"failing_total"`
	Failing      []FailingCase `json:"failing"` // the first of them
}

// EvaluatedCode says whether a run evaluated the code that a pack is about.
type EvaluatedCode string

// Only a stamped run says which code it evaluated.
const (
	ThisCode    EvaluatedCode = "same"
	OtherCode   EvaluatedCode = "other"
	UnknownCode EvaluatedCode = "unknown"
)

// FailingCase names a case that failed in any draw. It never holds the answer.
type FailingCase struct {
	ID      string `json:"id,omitempty"`
	Input   string `json:"input,omitempty"`
	Row     int    `json:"row"`
	Errored bool   `json:"errored,omitzero"`
}

// HashedFile is a file that an evidence pack vouches for.
type HashedFile struct {
	Path   string   `json:"path"` // a slash path from the workspace, unless a flag named a file elsewhere
	Role   FileRole `json:"role"`
	SHA256 string   `json:"sha256,omitempty"` // empty if the file was absent or unread
	Unread string   `json:"unread,omitempty"`
}

// FileRole is what a file is to an analysis.
type FileRole string

// The roles.
const (
	ConfigRole     FileRole = "config"
	PromptRole     FileRole = "prompt"
	DatasetRole    FileRole = "dataset"
	BaselineRole   FileRole = "baseline"
	RunRole        FileRole = "run"
	GovernanceRole FileRole = "governance"
)
