package history

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/reporters/summary"
	"github.com/agentops/agentops/rules"
)

// Changes is how an analysis differs from an earlier check.
type Changes struct {
	Since    time.Time // of that check; zero if there is none
	Findings map[Kind][]analyzer.Finding
	Damage

	Ages map[string]Age // by fingerprint, for the findings that some check has seen
}

// Kind is what happened to a finding.
type Kind string

// The kinds. A finding that is fixed or not checked is as the earlier check had it.
const (
	NewFinding Kind = "new"
	Worse      Kind = "worse" // its severity rose
	Returned   Kind = "back"  // the earlier check waived it, or did not look
	Milder     Kind = "milder"
	Fixed      Kind = "fixed" // the analysis looked for it and found nothing
	Waived     Kind = "waived"
	NotChecked Kind = "not checked"
)

// Kinds lists them, the worst news first.
func Kinds() []Kind { return []Kind{NewFinding, Worse, Returned, NotChecked, Waived, Milder, Fixed} }

// Age is how long a finding has been open.
type Age struct {
	Since   time.Time
	AtLeast bool // the oldest check that was read has it, and there are older ones
}

// Changes compares an analysis with the last check.
func (l *Log) Changes(r *analyzer.Result) *Changes { return l.changesSince(l.last, l.checks-1, r) }

// LatestChanges is for an analysis that is not itself a check. While it finds just what the last check did, the news is
// how that one differed from the one before.
func (l *Log) LatestChanges(r *analyzer.Result) *Changes {
	if l.last != nil && maps.Equal(severities(l.Last.Findings), severities(r.Findings)) {
		return l.changesSince(l.previous, l.checks-2, r)
	}
	return l.Changes(r)
}

// severities goes by identity.
func severities(findings []analyzer.Finding) map[string]rules.Severity {
	all := map[string]rules.Severity{}
	for _, f := range findings {
		all[cmp.Or(f.Fingerprint, f.ID)] = f.Severity
	}
	return all
}

// changesSince takes a check and its position in the log.
func (l *Log) changesSince(earlier *check, position int, r *analyzer.Result) *Changes {
	changes := &Changes{Damage: l.Damage, Ages: map[string]Age{}, Findings: map[Kind][]analyzer.Finding{}}
	for _, f := range slices.Concat(r.Findings, r.Waived) {
		if open := l.openAs(f); open != nil {
			changes.Ages[f.Fingerprint] = Age{open.since, l.isTail && open.first == 0}
		}
	}
	if earlier == nil {
		return changes
	}
	changes.Since = earlier.Timestamp.Time
	before := severities(earlier.Findings)
	for _, f := range r.Findings {
		was, open := cmp.Or(before[f.Fingerprint], before[f.ID]), l.openAs(f)
		switch {
		case was == 0 && (open == nil || open.first > position):
			changes.add(NewFinding, f)
		case was == 0:
			changes.add(Returned, f)
		case f.Severity > was:
			changes.add(Worse, f)
		case f.Severity < was:
			changes.add(Milder, f)
		}
	}
	changes.addGone(earlier, r)
	return changes
}

func (l *Log) openAs(f analyzer.Finding) *openFinding {
	return cmp.Or(l.open[f.Fingerprint], l.open[f.ID])
}

func (c *Changes) add(kind Kind, f analyzer.Finding) { c.Findings[kind] = append(c.Findings[kind], f) }

// addGone accounts for the findings of the earlier check that the analysis lacks.
func (c *Changes) addGone(earlier *check, r *analyzer.Result) {
	byIdentity := func(findings []analyzer.Finding) map[string]*analyzer.Finding {
		all := map[string]*analyzer.Finding{}
		for i, f := range findings {
			all[f.ID], all[f.Fingerprint] = &findings[i], &findings[i]
		}
		return all
	}
	present, waived := byIdentity(r.Findings), byIdentity(r.Waived)
	now := entry{
		Categories: r.Options.Categories, Exclusions: r.Exclusions, NotChecked: summary.NotChecked(r),
		Runs: checkedRuns(r),
	}
	for i, f := range earlier.Findings {
		switch key := earlier.entry.Findings[i]; {
		case present[key.identity()] != nil:
		case waived[key.identity()] != nil:
			c.add(Waived, *waived[key.identity()])
		case gaveWay(f, r):
		case now.lookedFor(key):
			c.add(Fixed, f)
		default:
			c.add(NotChecked, f)
		}
	}
}

// gaveWay reports whether a gap in the release evidence is gone only because another finding now lowers its check.
func gaveWay(gap analyzer.Finding, r *analyzer.Result) bool {
	if gap.Origin != rules.FromRelease || r.Readiness == nil {
		return false
	}
	return slices.ContainsFunc(r.Readiness.Checks, func(check analyzer.ReleaseCheck) bool {
		return check.Name == gap.Subject && (check.Status == analyzer.Warning || check.Status == analyzer.Blocked)
	})
}
