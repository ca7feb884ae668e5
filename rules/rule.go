// Package rules turns signals into findings. A rule is a pure function: it reads no file, clock or network, and
// changes no signal.
package rules

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/agentops/agentops/sources"
)

// Rule is one check. Its explanation and its WAF row are in package knowledge, under the same id.
type Rule struct {
	ID       string
	Family   string   // such as "<metric>", when each finding's id is ID, a dot and a member
	Members  []string // the family's members, if they are a closed set
	Title    string
	Category Category
	Severity Severity // of a finding that sets none
	Release  Release  // what its findings mean for a release, if that is more than their severity says
	Origin   Origin
	Source   string       // the source field of its findings
	Needs    []sources.ID // unless all are ok, Check does not run
	Check    func(*Pass)
}

// Inputs is all that a rule may know.
type Inputs struct {
	*sources.Signals
	Config       Config
	Now          time.Time
	LookbackDays int
	RequireEval  bool

	// The last rules of the list speak of what the others concluded.
	Earlier       map[string]Conclusion    // by rule id
	NeededWaivers map[*sources.Waiver]bool // they cover a finding, or a rule that was not checked
}

// Outcome is how a rule ended.
type Outcome string

// The outcomes.
const (
	Passed        Outcome = "passed"
	Fired         Outcome = "fired"
	NotApplicable Outcome = "not_applicable"
	NotChecked    Outcome = "not_checked"
)

// Conclusion is how one rule ended, and what it found.
type Conclusion struct {
	Outcome Outcome
	// Reason says why the rule was not applicable or not checked. With Fired, it says what part was not checked.
	Reason   string
	Findings []Finding
	Notes    []string
}

// Pass is one run of one rule. A check that calls none of its methods has passed.
type Pass struct {
	Inputs
	rule                      Rule
	findings                  []Finding
	notes                     []string
	notApplicable, notChecked string
}

// Report adds a finding, and fills in what the rule already says.
func (p *Pass) Report(f Finding) {
	f.ID, f.Rule, f.Category, f.Source = p.rule.ID, p.rule.ID, p.rule.Category, p.rule.Source
	if f.Member != "" {
		f.ID += "." + f.Member
	}
	f.Severity = cmp.Or(f.Severity, p.rule.Severity)
	f.Release = cmp.Or(f.Release, p.rule.Release)
	f.Metric = cmp.Or(f.Metric, f.Member)
	f.Title = cmp.Or(f.Title, p.rule.Title)
	f.Origin = cmp.Or(f.Origin, p.rule.Origin)
	if f.Evidence == nil {
		f.Evidence = struct{}{}
	}
	p.findings = append(p.findings, f)
	if f.Series != nil && f.Series.Whole != nil {
		p.keepWorseTwin()
	}
}

// keepWorseTwin is for the finding just made of an earlier run, which has the subject of its series. Id and subject
// identify a finding, so it stands only in place of a milder one.
func (p *Pass) keepWorseTwin() {
	last := len(p.findings) - 1
	f := p.findings[last]
	isTwin := func(other Finding) bool { return other.ID == f.ID && other.Subject == f.Subject }
	twin := slices.IndexFunc(p.findings, isTwin)
	if twin == last {
		return
	}
	if f.Severity > p.findings[twin].Severity {
		p.findings[twin] = f
	}
	p.findings = p.findings[:last]
}

// NotApplicable says that the project has nothing for this rule to look at.
func (p *Pass) NotApplicable(reason string) { p.notApplicable = cmp.Or(p.notApplicable, reason) }

// NotChecked says that something the rule should have looked at could not be read.
func (p *Pass) NotChecked(reason string) { p.notChecked = cmp.Or(p.notChecked, reason) }

// Note adds context that is no finding, such as the smallest drop that a dataset can show.
func (p *Pass) Note(format string, args ...any) {
	p.notes = append(p.notes, fmt.Sprintf(format, args...))
}

// known returns the value of a side read, or marks the rule as not checked.
func known[T any](p *Pass, read sources.Read[T]) (T, bool) {
	if read.Unread != "" {
		p.NotChecked(read.Unread)
	}
	return read.Value, read.Unread == ""
}

// Run checks the inputs.
func (r Rule) Run(in Inputs) Conclusion {
	for _, id := range r.Needs {
		switch status := in.Status[id]; {
		case status.State == sources.OK:
		case status.Unused:
			return Conclusion{Outcome: NotApplicable, Reason: status.Detail}
		default:
			return Conclusion{Outcome: NotChecked, Reason: whyUnavailable(id, status)}
		}
	}
	p := Pass{Inputs: in, rule: r}
	r.Check(&p)
	conclusion := Conclusion{Outcome: Passed, Reason: p.notChecked, Findings: p.findings, Notes: p.notes}
	switch {
	case len(p.findings) > 0:
		conclusion.Outcome = Fired
	case p.notChecked != "":
		conclusion.Outcome = NotChecked
	case p.notApplicable != "":
		conclusion.Outcome, conclusion.Reason = NotApplicable, p.notApplicable
	}
	return conclusion
}

// whyUnavailable is the reason that the rules of a source which is not ok were not checked.
func whyUnavailable(id sources.ID, status sources.Status) string {
	return fmt.Sprintf("%s (%s): %s", id, status.State, status.Detail)
}
