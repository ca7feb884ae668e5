// Package summary has the counts, groups and sentences that several outputs share, so that all say the same. Its
// strings are plain text, not yet redacted.
package summary

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/rules"
	"github.com/agentops/agentops/sources"
)

// Counts is the number of findings of each severity.
type Counts struct {
	Critical int `json:"critical"`
	Warning  int `json:"warning"`
	Info     int `json:"info"`
}

// Count counts findings by severity.
func Count(findings []analyzer.Finding) Counts {
	var of [rules.Never]int
	for _, f := range findings {
		of[f.Severity]++
	}
	return Counts{Critical: of[rules.Critical], Warning: of[rules.Warning], Info: of[rules.Info]}
}

// Max is the highest severity, or nil with no findings.
func (c Counts) Max() *rules.Severity {
	switch {
	case c.Critical > 0:
		return new(rules.Critical)
	case c.Warning > 0:
		return new(rules.Warning)
	case c.Info > 0:
		return new(rules.Info)
	}
	return nil
}

// String gives "3 (1 critical, 2 warning, 0 info)".
func (c Counts) String() string {
	total := c.Critical + c.Warning + c.Info
	if total == 0 {
		return "0"
	}
	return fmt.Sprintf("%d (%d critical, %d warning, %d info)", total, c.Critical, c.Warning, c.Info)
}

// Standing says in a few words why a finding cannot fail the run. It is empty for one that can.
func Standing(f analyzer.Finding) string {
	if f.Waiver != nil {
		return "waived"
	}
	switch f.Standing {
	case analyzer.Existing:
		return "existing, does not block"
	case analyzer.Outside:
		return "outside this change, does not block"
	case analyzer.Advisory:
		return "advisory, does not block"
	}
	return ""
}

// Verdict is the verdict in a few words, such as "Pass, with warnings".
func Verdict(r *analyzer.Result) string {
	switch counts, verdict := Count(r.Findings), r.Verdict(); {
	case verdict == analyzer.Pass && counts.Critical > 0:
		return "Pass, with critical findings"
	case verdict == analyzer.Pass && counts.Warning > 0:
		return "Pass, with warnings"
	default:
		return Word(verdict)
	}
}

// Reason explains the verdict, and says where it covers less than a reader would assume.
func Reason(r *analyzer.Result) string {
	var reasons []string
	if failed := r.FailedSources(); len(failed) > 0 {
		reasons = append(reasons, "Doctor could not read "+list(failed)+".")
	}
	floor := r.Options.Floor
	reaching := len(analyzer.Where(r.Findings, func(f analyzer.Finding) bool { return f.Severity >= floor }))
	switch blocking := len(analyzer.Where(r.Findings, r.Blocks)); {
	case blocking > 0:
		reasons = append(reasons, fmt.Sprintf("%s at or above the %s floor.", text.Count(blocking, "finding"), floor))
	case len(reasons) > 0: // what was not read may hide findings, so there is no all-clear to give
	case len(r.Findings) == 0:
		reasons = append(reasons, "No findings in what was checked.")
	case floor == rules.Never:
		reasons = append(reasons, "With --severity-fail none, no finding fails the run.")
	case reaching > 0:
		reasons = append(reasons, fmt.Sprintf("No finding that counts reaches the %s floor.", floor))
	default:
		reasons = append(reasons, fmt.Sprintf("No finding reaches the %s floor.", floor))
	}
	if unsettled := analyzer.Where(r.Findings, isUnsettled); len(unsettled) > 0 {
		reasons = append(reasons, "A change in "+unsettled[0].Metric+" is not settled, since it may be noise.")
	}
	if len(r.Signals.Evals.Current()) == 0 && !slices.Contains(r.Recalled, sources.ResultsID) {
		reasons = append(reasons, "The agent was not evaluated: Doctor had no eval run to judge.")
	}
	if only := r.Options.Categories; len(only) > 0 {
		reasons = append(reasons, "Doctor looked only at "+list(only)+".")
	}
	return strings.Join(reasons, " ")
}

func isUnsettled(f analyzer.Finding) bool { return f.Change != nil && f.Change.Unsettled }

func list[T ~string](items []T) string {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = string(item)
	}
	return text.List(names)
}
