package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/sources"
)

// Finding is one fault of one subject. Its id and subject identify it across runs; its line never does.
type Finding struct {
	ID       string   `json:"id"`
	Severity Severity `json:"severity"` // the rule's, unless the check sets it
	Category Category `json:"category"`
	Title    string   `json:"title"` // the rule's, unless the check sets it

	// Summary says what is wrong, and Recommendation what to change and where, for this project. Both are plain text
	// of a sentence or two, never Markdown: reporters escape them.
	Summary        string   `json:"summary"`
	Recommendation string   `json:"recommendation"`
	Fixes          []string `json:"suggested_fixes,omitempty"` // the judge's

	Source   string           `json:"source"`
	Origin   Origin           `json:"origin"`  // the rule's, unless the check sets it
	Subject  string           `json:"subject"` // never a run id, a time, a line or a measurement
	At       sources.Location `json:"location,omitzero"`
	Evidence any              `json:"evidence"` // a struct with json tags

	Rule    string  `json:"rule"`             // the id of the rule, with no family member
	Release Release `json:"release,omitzero"` // the rule's, unless the check sets it
	Member  string  `json:"-"`                // the last part of the id, for a rule that is a family

	// StandsFor is the rule, or prefix, in whose place a gap is reported. Excluding that excludes the gap too.
	StandsFor string `json:"-"`

	// Reporters print Evidence and never look into it. What they need of a finding about a run is here.
	Metric string              `json:"-"` // the metric that it is about; Member, unless the check sets it
	Change *evals.MetricChange `json:"-"` // how that moved from the baseline
	Series *evals.Series       `json:"-"` // whose newest run it is about
	Rows   []int               `json:"-"` // the positions in that run of the rows at fault, if Change lists none

	Details []DetailRequest `json:"-"`
	Reword  func() string   `json:"-"` // if set, gives the Summary anew once the Details are filled
}

// DetailRequest asks for the text of a row, which takes a read of its file. The analyzer calls Fill after the rules
// have run, unless the file has gone.
type DetailRequest struct {
	Run      *evals.Run
	Position int // in the run's Rows
	Fill     func(evals.Detail)
}

// Release is what a finding means for a release.
type Release int

// The effects, mildest first.
const (
	NoEffect      Release = iota
	HoldsRelease          // it is ready with warnings at best
	BlocksRelease         // it is blocked
)

var releaseNames = [...]string{NoEffect: "none", HoldsRelease: "holds", BlocksRelease: "blocks"}

// MarshalText writes the name.
func (r Release) MarshalText() ([]byte, error) { return []byte(releaseNames[r]), nil }

// UnmarshalText reads a name.
func (r *Release) UnmarshalText(name []byte) error {
	i := slices.Index(releaseNames[:], string(name))
	if i < 0 {
		return fmt.Errorf("%q is not one of %s", name, strings.Join(releaseNames[:], ", "))
	}
	*r = Release(i)
	return nil
}

// Effect is what the finding does to a release: a critical one blocks it, a warning holds it back, and Release may say
// more.
func (f Finding) Effect() Release {
	switch f.Severity {
	case Critical:
		return BlocksRelease
	case Warning:
		return max(HoldsRelease, f.Release)
	}
	return f.Release
}

// Severity orders findings.
type Severity int

// The severities, and Never, which is a floor that no finding reaches.
const (
	Info Severity = iota + 1
	Warning
	Critical
	Never
)

var severityNames = [...]string{Info: "info", Warning: "warning", Critical: "critical", Never: "none"}

func (s Severity) String() string { return severityNames[s] }

// MarshalText writes the name.
func (s Severity) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads a name in any case.
func (s *Severity) UnmarshalText(name []byte) error {
	i := slices.Index(severityNames[:], strings.ToLower(strings.TrimSpace(string(name))))
	if i < int(Info) {
		return fmt.Errorf("%q is not one of %s", name, strings.Join(severityNames[Info:], ", "))
	}
	*s = Severity(i)
	return nil
}

// Category is a pillar of the Well-Architected Framework for AI.
type Category string

// The categories.
const (
	Quality               Category = "quality"
	Performance           Category = "performance"
	Reliability           Category = "reliability"
	OperationalExcellence Category = "operational_excellence"
	Security              Category = "security"
	ResponsibleAI         Category = "responsible_ai"
)

// Categories lists them in the order of the report.
func Categories() []Category {
	return []Category{Quality, Performance, Reliability, OperationalExcellence, Security, ResponsibleAI}
}

// Label is the category as a heading.
func (c Category) Label() string {
	return map[Category]string{
		Quality: "Quality", Performance: "Performance Efficiency", Reliability: "Reliability",
		OperationalExcellence: "Operational Excellence", Security: "Security", ResponsibleAI: "Responsible AI",
	}[c]
}

// Origin is what a finding is about. It decides whether the finding can block a pull request.
type Origin string

// The origins.
const (
	FromRepository Origin = "repository" // blocks a pull request unless its base has it too
	FromRuns       Origin = "runs"       // always blocks
	FromCloud      Origin = "cloud"      // never blocks a pull request, so that a hotfix can merge
	FromJudge      Origin = "judge"      // never blocks
	FromRelease    Origin = "release"    // a gap in the release evidence; never changes the exit code
)
