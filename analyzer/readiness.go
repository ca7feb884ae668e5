package analyzer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/rules"
	"github.com/agentops/agentops/sources"
)

// ReleaseStatus is the answer of a release check, or of all together.
type ReleaseStatus string

// The statuses. A release is Ready, ReadyWithWarnings or Blocked. A check is any but ReadyWithWarnings.
const (
	Ready             ReleaseStatus = "ready"
	ReadyWithWarnings ReleaseStatus = "ready_with_warnings"
	Warning           ReleaseStatus = "warning"
	Blocked           ReleaseStatus = "blocked"
	Unknown           ReleaseStatus = "unknown" // the project opted out, or never opted in; it weighs nothing
)

// Readiness is the answer to "may this be released?". It weighs findings whatever the floor and their standing: a
// release ships old debt too.
type Readiness struct {
	Status ReleaseStatus  `json:"status"`
	Checks []ReleaseCheck `json:"checks"`
}

// ReleaseCheck is how one of a reviewer's questions came out. Only a source that was not read lowers one that rests on
// no finding.
type ReleaseCheck struct {
	Name       string        `json:"name"`
	Status     ReleaseStatus `json:"status"`
	Summary    string        `json:"summary"`
	FindingIDs []string      `json:"findings"`

	Key      rules.CheckKey `json:"-"`
	Findings []Finding      `json:"-"` // those that it rests on, worst first
}

// Check returns the answer to one question.
func (r *Readiness) Check(key rules.CheckKey) ReleaseCheck {
	return r.Checks[slices.IndexFunc(r.Checks, func(c ReleaseCheck) bool { return c.Key == key })]
}

// Summaries lists what the checks of one status say.
func (r *Readiness) Summaries(status ReleaseStatus) []string {
	var list []string
	for _, check := range r.Checks {
		if check.Status == status {
			list = append(list, check.Summary)
		}
	}
	return list
}

// DecideReadiness weighs a result's findings. It is nil if the analysis looked at only some categories.
func DecideReadiness(r *Result) *Readiness {
	if len(r.Options.Categories) > 0 {
		return nil
	}
	readiness := &Readiness{Status: Ready}
	questions := rules.ReleaseChecks()
	for _, question := range questions {
		var check ReleaseCheck
		if question.Key == rules.DoctorCheck {
			check = r.weighAll(questions)
		} else {
			check = r.answer(question)
		}
		check.Key, check.Name, check.FindingIDs = question.Key, question.Name, distinctIDs(check.Findings)
		if r.Signals.Status[question.Source].State != sources.OK {
			check.Name = cmp.Or(question.UnreadName, question.Name)
		}
		readiness.Checks = append(readiness.Checks, check)
	}
	switch {
	case len(readiness.Summaries(Blocked)) > 0:
		readiness.Status = Blocked
	case len(readiness.Summaries(Warning)) > 0:
		readiness.Status = ReadyWithWarnings
	}
	return readiness
}

func (r *Result) answer(question rules.ReleaseCheck) ReleaseCheck {
	lowers := func(f Finding) bool { return f.Effect() != rules.NoEffect && question.Includes(f.Finding) }
	inForce, setAside := Where(r.Findings, lowers), Where(slices.Concat(r.Waived, r.Excluded), lowers)
	if question.Unwaivable {
		inForce = append(inForce, Where(setAside, blocksRelease)...)
	}
	slices.SortStableFunc(inForce, func(a, b Finding) int { return cmp.Compare(b.Effect(), a.Effect()) })

	source := r.Signals.Status[question.Source]
	cause := text.Sentence(source.Detail)
	switch {
	case source.State == sources.Disabled:
		return ReleaseCheck{Status: Unknown, Summary: fmt.Sprintf("The project has switched off %s.", question.Source)}
	case source.State == sources.Failed:
		summary := fmt.Sprintf("Reading %s failed: %s", question.Source, cause)
		return ReleaseCheck{Status: Blocked, Summary: summary, Findings: inForce}
	case len(inForce) > 0 && blocksRelease(inForce[0]):
		return ReleaseCheck{Status: Blocked, Summary: summarize(Where(inForce, blocksRelease)), Findings: inForce}
	case len(inForce) > 0:
		return ReleaseCheck{Status: Warning, Summary: summarize(inForce), Findings: inForce}
	case len(setAside) > 0 && setAside[0].Waiver != nil:
		return ReleaseCheck{Status: Unknown, Summary: setAside[0].Summary + " This is waived.", Findings: setAside}
	case len(setAside) > 0:
		summary := setAside[0].Summary + " The project excludes this rule."
		return ReleaseCheck{Status: Unknown, Summary: summary, Findings: setAside}
	case source.State == sources.Skipped:
		check := ReleaseCheck{Status: Unknown, Summary: fmt.Sprintf("Doctor skipped %s: %s", question.Source, cause)}
		if source.Offline {
			check.Status = Warning
		}
		return check
	}
	summary, inUse := question.Describe(r.Signals)
	if slices.Contains(r.Recalled, question.Source) {
		summary, inUse = r.Options.Recall.describe(question)
	}
	if !inUse {
		return ReleaseCheck{Status: Unknown, Summary: summary}
	}
	return ReleaseCheck{Status: Ready, Summary: summary}
}

func blocksRelease(f Finding) bool { return f.Effect() == rules.BlocksRelease }

// summarize gives the first few findings in their own words.
func summarize(findings []Finding) string {
	const most = 2
	var sentences []string
	for _, f := range findings[:min(len(findings), most)] {
		sentences = append(sentences, f.Summary)
	}
	if more := len(findings) - most; more > 0 {
		sentences = append(sentences, fmt.Sprintf("The report has %d more.", more))
	}
	return strings.Join(sentences, " ")
}

// weighAll goes by severity. It also heeds what a finding says of the release, if no other check does.
func (r *Result) weighAll(questions []rules.ReleaseCheck) ReleaseCheck {
	var check ReleaseCheck
	var blockers, warnings []string
	add := func(sentences *[]string, opening, noun string, findings []Finding) {
		if len(findings) > 0 {
			*sentences = append(*sentences, opening+" "+text.Count(len(findings), noun)+": "+listIDs(findings)+".")
			check.Findings = append(check.Findings, findings...)
		}
	}
	withEffect := func(findings []Finding, effect rules.Release, severity rules.Severity) []Finding {
		return Where(findings, func(f Finding) bool {
			if slices.ContainsFunc(questions, func(q rules.ReleaseCheck) bool { return q.Includes(f.Finding) }) {
				f.Release = rules.NoEffect
			}
			return f.Effect() == effect && f.Severity == severity
		})
	}

	for _, id := range r.FailedSources() {
		blockers = append(blockers, fmt.Sprintf("The analysis is incomplete: %s could not be read.", id))
	}
	add(&blockers, "Doctor has", "critical finding", withEffect(r.Findings, rules.BlocksRelease, rules.Critical))
	add(&blockers, "The release is blocked by", "finding", slices.Concat(
		withEffect(r.Findings, rules.BlocksRelease, rules.Warning),
		withEffect(r.Findings, rules.BlocksRelease, rules.Info)))
	add(&warnings, "A waiver or an exclusion sets aside", "critical finding",
		withEffect(slices.Concat(r.Waived, r.Excluded), rules.BlocksRelease, rules.Critical))
	add(&warnings, "Doctor has", "warning", withEffect(r.Findings, rules.HoldsRelease, rules.Warning))
	add(&warnings, "The release is held back by", "info finding",
		withEffect(r.Findings, rules.HoldsRelease, rules.Info))
	switch {
	case r.Options.Recall == nil && r.Options.Offline:
		warnings = append(warnings, "Doctor ran with --offline, so nothing in the cloud was checked.")
	case r.SkippedCloud():
		warnings = append(warnings, "No check has read the cloud yet.")
	}

	switch {
	case len(blockers) > 0:
		check.Status, check.Summary = Blocked, strings.Join(blockers, " ")
	case len(warnings) > 0:
		check.Status, check.Summary = Warning, strings.Join(warnings, " ")
	default:
		check.Status, check.Summary = Ready, "Doctor found nothing above info in the rules that it checked."
	}
	return check
}

// listIDs names findings by id. Any but a warning, of which there may be many, also gets its title.
func listIDs(findings []Finding) string {
	var names []string
	for _, group := range ByID(findings) {
		name := group[0].ID
		if group[0].Severity != rules.Warning {
			name += " (" + group[0].Title + ")"
		}
		names = append(names, name)
	}
	return text.List(names)
}

func distinctIDs(findings []Finding) []string {
	var ids []string
	for _, group := range ByID(findings) {
		ids = append(ids, group[0].ID)
	}
	return ids
}
