package analyzer

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"time"

	"github.com/agentops/agentops/analyzer/diagnosis"
	"github.com/agentops/agentops/knowledge"
	"github.com/agentops/agentops/rules"
	"github.com/agentops/agentops/sources"
)

// Result is one analysis. Every output is rendered from it, so no two can disagree. Its text is not yet redacted or
// escaped: reporters do both.
type Result struct {
	GeneratedAt time.Time
	Duration    time.Duration
	Workspace   string // absolute
	RepoPrefix  string // the workspace's slash path in its repository; "." at the root or outside Git
	Options     Options
	Config      Config
	Signals     *sources.Signals

	// What --results and --config named: slash paths from the workspace, or else absolute.
	ResultsPaths []string
	ConfigFile   string

	Recalled []sources.ID // their status and findings are those of Options.Recall

	Findings []Finding // worst first, and those that count before those that do not
	Waived   []Finding
	Excluded []Finding

	Readiness *Readiness // nil if the analysis looked at only some categories, or the workspace is gone
	Trends    *Trends    // nil unless Options.Trends asks for them

	Diagnoses []*diagnosis.Diagnosis // one for each current series, worst first

	Exclusions []string // the ids and prefixes that were excluded
	Rules      []RuleOutcome
	Notes      []string // context that is no finding

	// These are only for an evidence pack.
	Provenance sources.Provenance
	Runs       []sources.CurrentRun
}

// Finding is what a rule found, and how much it counts.
type Finding struct {
	rules.Finding

	Fingerprint string          `json:"fingerprint"` // of id and subject, so the same in every check
	Standing    Standing        `json:"standing"`
	Waiver      *sources.Waiver `json:"waiver,omitempty"`
	WAF         knowledge.Item  `json:"waf"`
	Recalled    bool            `json:"-"` // from Options.Recall
}

// Standing says whether a finding counts towards the exit code.
type Standing string

// The standings. Only the first counts.
const (
	Counts   Standing = "counts"
	Existing Standing = "existing"       // the base revision has it too
	Outside  Standing = "outside_change" // about production or Azure, in a pull request
	Advisory Standing = "advisory"       // from the judge, or a gap in the release evidence
)

// RuleOutcome is how one rule ended.
type RuleOutcome struct {
	Rule     rules.Rule
	Outcome  rules.Outcome
	Reason   string // why it was not applicable, or was not checked in whole or part
	Excluded bool
}

// Verdict is the answer to "may this merge or ship?".
type Verdict string

// The verdicts.
const (
	Pass       Verdict = "pass"       // exit 0: nothing that counts reaches the floor
	Fail       Verdict = "fail"       // exit 2
	Incomplete Verdict = "incomplete" // exit 1: a source could not be read
)

// Blocks reports whether a finding fails the check.
func (r *Result) Blocks(f Finding) bool { return f.Standing == Counts && f.Severity >= r.Options.Floor }

// FailedSources lists the sources that make the analysis incomplete. The judge is advisory, so it is never one.
func (r *Result) FailedSources() []sources.ID {
	strict := []sources.ID{sources.MonitorID, sources.FoundryID, sources.ResourcesID, sources.M365ID}
	var failed []sources.ID
	for _, id := range sources.IDs() {
		status := r.Signals.Status[id]
		required := r.Options.StrictPreflight && slices.Contains(strict, id) && !status.Unused
		unread := status.State == sources.Failed || status.State == sources.Skipped && required
		if unread && id != sources.JudgeID {
			failed = append(failed, id)
		}
	}
	return failed
}

// Verdict weighs sources and findings.
func (r *Result) Verdict() Verdict {
	switch {
	case len(r.FailedSources()) > 0:
		return Incomplete
	case slices.ContainsFunc(r.Findings, r.Blocks):
		return Fail
	}
	return Pass
}

// ExitCode is the verdict as CI sees it.
func (v Verdict) ExitCode() int { return map[Verdict]int{Pass: 0, Incomplete: 1, Fail: 2}[v] }

func fingerprint(f rules.Finding) string {
	sum := sha256.Sum256([]byte(f.ID + "\x00" + f.Subject))
	return hex.EncodeToString(sum[:16])
}

// AllFindings returns what the rules found, whether or not it was then waived or excluded.
func (r *Result) AllFindings() []Finding { return slices.Concat(r.Findings, r.Waived, r.Excluded) }

// Where returns the findings that pass a test.
func Where(findings []Finding, test func(Finding) bool) []Finding {
	var passing []Finding
	for _, f := range findings {
		if test(f) {
			passing = append(passing, f)
		}
	}
	return passing
}

// ByID groups findings by id, in the order in which the ids first appear.
func ByID(findings []Finding) [][]Finding {
	var groups [][]Finding
	position := map[string]int{}
	for _, f := range findings {
		i, seen := position[f.ID]
		if !seen {
			i, position[f.ID] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], f)
	}
	return groups
}
