// Package evidence is the release evidence pack: a decision, its reasons, and what it was made from.
package evidence

import (
	"bytes"
	"crypto/sha256"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"path/filepath"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/internal/redact"
	"github.com/agentops/agentops/reporters/summary"
	"github.com/agentops/agentops/rules"
	"github.com/agentops/agentops/sources"
)

// Where a pack is kept, and its files.
const (
	DefaultFolder = ".agentops/release/latest"
	JSONFile      = "evidence.json"
	MarkdownFile  = "evidence.md"

	SignatureSuffix = ".sig" // as ssh-keygen -Y sign names them
)

// Namespace keeps a signature that a key made for another purpose from serving as a pack's.
const Namespace = "agentops-evidence"

// Files lists all the files that a pack may have.
func Files() []string {
	return []string{JSONFile, MarkdownFile, JSONFile + SignatureSuffix, MarkdownFile + SignatureSuffix}
}

// Version rises when a key changes its meaning or goes away.
const Version = 1

// Pack is evidence.json. Readers of the Python tool's packs refuse unknown keys at the top and in links, so whatever
// is new goes into Doctor.
type Pack struct {
	Version     int                    `json:"version"`
	GeneratedAt summary.Stamp          `json:"generated_at"`
	Workspace   string                 `json:"workspace"`
	Target      *string                `json:"target"`
	Status      analyzer.ReleaseStatus `json:"status"`
	Blockers    []string               `json:"blockers"`
	Warnings    []string               `json:"warnings"`
	Ready       []string               `json:"ready"`
	Checks      []Check                `json:"checks"`
	Links       []sources.Link         `json:"links"`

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

	scored *scoredEval // LatestEval, if there is a run
}

// Check is an answer and what it rests on.
type Check struct {
	analyzer.ReleaseCheck
	Evidence any `json:"evidence"`
}

// builder fills in a pack from an analysis.
type builder struct {
	Pack
	r         *analyzer.Result
	workspace *sources.Workspace
}

// Build lays out the readiness of an analysis, with the facts behind each check. Its text is not yet redacted.
func Build(r *analyzer.Result) *Pack {
	readiness := r.Readiness
	b := builder{r: r, workspace: &r.Signals.Workspace}
	b.Pack = Pack{
		Version: Version, GeneratedAt: summary.Stamp{Time: r.GeneratedAt}, Workspace: r.Workspace,
		Status: readiness.Status, Blockers: readiness.Summaries(analyzer.Blocked),
		Warnings: readiness.Summaries(analyzer.Warning), Ready: readiness.Summaries(analyzer.Ready),
		Links: summary.EvalLinks(r),

		OfficialEval: b.officialEval(), Doctor: newDoctor(r), Workflows: b.workflows(),
		Foundry: b.foundry(), Monitoring: b.monitoring(), TraceDataset: b.traceDataset(),
		Observability: b.workspace.Tracing(), LandingZone: b.landingZone(),
		Governance: b.workspace.Governance, Identity: b.identity(),
	}
	b.addLatestEval()
	facts := map[rules.CheckKey]any{
		rules.EvalCheck: b.LatestEval, rules.ThresholdsCheck: b.thresholds(), rules.BaselineCheck: struct{}{},
		rules.PullRequestCheck: b.Workflows, rules.DeployCheck: b.Workflows, rules.DoctorCheck: b.Doctor,
		rules.FoundryCheck: b.Foundry, rules.MonitoringCheck: b.Monitoring, rules.TracesCheck: b.TraceDataset,
		rules.ObservabilityCheck: b.Observability, rules.LandingZoneCheck: b.LandingZone,
		rules.GovernanceCheck: b.Governance, rules.IdentityCheck: b.Identity,
	}
	for _, check := range readiness.Checks {
		b.Checks = append(b.Checks, Check{check, facts[check.Key]})
	}
	if b.Workflows.ScheduledDoctor {
		b.Ready = append(b.Ready, "A scheduled workflow runs Doctor.")
	}
	if b.Foundry.Status == sources.OK {
		b.Ready = append(b.Ready, "The Foundry project is reachable.")
	}
	return &b.Pack
}

// Render returns evidence.json and evidence.md. The first holds the hash of the second, so that a reviewer cannot be
// shown the text of another pack.
func (p *Pack) Render() (data, markdown []byte, err error) {
	markdown = p.markdown()
	p.Doctor.MarkdownSHA256 = MarkdownHash(markdown)
	data, err = redact.JSON(p, jsontext.WithIndent("  "))
	return data, markdown, err
}

// MarkdownHash is the same whichever line endings Git has given the file.
func MarkdownHash(markdown []byte) string {
	return fmt.Sprintf("%x", sha256.Sum256(bytes.ReplaceAll(markdown, []byte("\r\n"), []byte("\n"))))
}

func (b *builder) absolute(name string) string {
	if name == "" || filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(b.r.Workspace, name)
}

// orNull is nil for the zero value.
func orNull[T comparable](v T) *T {
	if v == *new(T) {
		return nil
	}
	return &v
}
