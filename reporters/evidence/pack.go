// Package evidence is the release evidence pack: a decision, its reasons, and what it was made from.
package evidence

import (
	"path/filepath"
	"slices"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/reporters/summary"
	"github.com/agentops/agentops/rules"
	"github.com/agentops/agentops/sources"
)

// Where a pack is kept, and its files.
const (
	DefaultFolder = ".agentops/release/latest"
	JSONFile      = "evidence.json"
	MarkdownFile  = "evidence.md"
)

const packVersion = 1

// Status is the answer of a check, or of the whole pack.
type Status string

// The statuses. A pack is Ready, ReadyWithWarnings or Blocked. A check is any but ReadyWithWarnings.
const (
	Ready             Status = "ready"
	ReadyWithWarnings Status = "ready_with_warnings"
	Warning           Status = "warning"
	Blocked           Status = "blocked"
	Unknown           Status = "unknown" // the project opted out, or never opted in; it weighs nothing
)

// Pack is evidence.json. Readers of the Python tool's packs refuse unknown keys at the top, in checks and in links, so
// whatever is new goes into Doctor.
type Pack struct {
	Version     int            `json:"version"`
	GeneratedAt summary.Stamp  `json:"generated_at"`
	Workspace   string         `json:"workspace"`
	Target      *string        `json:"target"`
	Status      Status         `json:"status"`
	Blockers    []string       `json:"blockers"`
	Warnings    []string       `json:"warnings"`
	Ready       []string       `json:"ready"`
	Checks      []Check        `json:"checks"`
	Links       []sources.Link `json:"links"`

	LatestEval    any                `json:"latest_eval"` // its keys depend on its status, as do those of the next
	OfficialEval  any                `json:"official_eval"`
	Doctor        Doctor             `json:"doctor"`
	Workflows     Workflows          `json:"workflows"`
	Foundry       Foundry            `json:"foundry"`
	Monitoring    Monitoring         `json:"monitoring"`
	TraceDataset  map[string]any     `json:"trace_dataset"` // with every key of the user's manifest
	Observability sources.Tracing    `json:"observability"`
	LandingZone   LandingZone        `json:"ailz"`
	Governance    sources.Governance `json:"governance"`
	Identity      Identity           `json:"agent_identity"`
}

// Answer is how one of a reviewer's questions came out.
type Answer struct {
	Name    string `json:"name"`
	Status  Status `json:"status"`
	Summary string `json:"summary"`
}

// Check is an answer and what it rests on.
type Check struct {
	Answer
	Evidence any `json:"evidence"`
}

// builder fills in a pack. Each of its checks sets the part of the pack that is its evidence.
type builder struct {
	Pack
	r          *analyzer.Result
	workspace  *sources.Workspace
	isOfficial bool // the only eval is one of Microsoft's action, which leaves no scores to hold to thresholds
}

// Build makes the pack of an analysis. Its text is not yet redacted.
func Build(r *analyzer.Result) *Pack {
	b := builder{r: r, workspace: &r.Signals.Workspace}
	b.Pack = Pack{Version: packVersion, GeneratedAt: summary.Stamp{Time: r.GeneratedAt}, Workspace: r.Workspace}
	b.Checks = []Check{
		b.latestEval(), b.thresholds(), b.baseline(), b.pullRequestGate(), b.deployWorkflows(), b.doctor(),
		b.foundry(), b.monitoring(), b.observability(), b.traceDataset(), b.landingZone(), b.governance(), b.identity(),
	}
	b.Blockers, b.Warnings, b.Ready = b.summaries(Blocked), b.summaries(Warning), b.summaries(Ready)
	if b.Workflows.ScheduledDoctor {
		b.Ready = append(b.Ready, "A scheduled workflow runs Doctor.")
	}
	if b.Foundry.Status == sources.OK {
		b.Ready = append(b.Ready, "The Foundry project is reachable.")
	}
	switch {
	case len(b.Blockers) > 0:
		b.Status = Blocked
	case len(b.Warnings) > 0:
		b.Status = ReadyWithWarnings
	default:
		b.Status = Ready
	}
	return &b.Pack
}

func (b *builder) summaries(status Status) []string {
	var list []string
	for _, c := range b.Checks {
		if c.Status == status {
			list = append(list, c.Summary)
		}
	}
	return list
}

func check(name string, evidence any) Check { return Check{Answer{Name: name}, evidence} }

func (c Check) is(status Status, summary string) Check {
	c.Status, c.Summary = status, summary
	return c
}

// warn gives a warning about what some rules cover, unless the project has waived or excluded them.
func (b *builder) warn(c Check, selector, summary string) Check {
	switch {
	case len(matching(b.r.Findings, selector)) > 0:
	case len(matching(b.r.Waived, selector)) > 0:
		return c.is(Unknown, summary+" This is waived.")
	case len(matching(b.r.Excluded, selector)) > 0,
		slices.ContainsFunc(b.r.Exclusions, func(excluded string) bool { return rules.Selects(excluded, selector) }):
		return c.is(Unknown, summary+" The project excludes this rule.")
	}
	return c.is(Warning, summary)
}

// found returns what some rules found, worst first, whether or not it was then waived or excluded.
func (b *builder) found(selector string) []analyzer.Finding {
	all := slices.Concat(matching(b.r.Findings, selector), matching(b.r.Waived, selector), matching(b.r.Excluded, selector))
	slices.SortStableFunc(all, func(x, y analyzer.Finding) int { return int(y.Severity - x.Severity) })
	return all
}

// notChecked says why a rule was not checked. It is empty for one that was.
func (b *builder) notChecked(id string) string {
	for _, o := range b.r.Rules {
		if o.Rule.ID == id && o.Outcome == rules.NotChecked {
			return o.Reason
		}
	}
	return ""
}

func matching(findings []analyzer.Finding, selector string) []analyzer.Finding {
	return summary.Where(findings, func(f analyzer.Finding) bool { return rules.Selects(selector, f.ID) })
}

func isCritical(f analyzer.Finding) bool { return f.Severity == rules.Critical }

func (b *builder) absolute(name string) string {
	if name == "" || filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(b.r.Workspace, name)
}

// link adds the first three of the addresses that are set.
func (b *builder) link(label string, urls ...string) {
	for _, url := range urls[:min(len(urls), 3)] {
		if url != "" {
			b.Links = append(b.Links, sources.Link{Label: label, URL: url})
		}
	}
}

// orNull is nil for the zero value.
func orNull[T comparable](v T) *T {
	if v == *new(T) {
		return nil
	}
	return &v
}
