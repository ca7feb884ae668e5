package reporters

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/internal/version"
	"github.com/agentops/agentops/knowledge"
	"github.com/agentops/agentops/rules"
	"github.com/agentops/agentops/sources"
)

// GitHub code scanning refuses a file that goes past these.
const (
	sarifMostResults = 25000
	sarifLongestText = 1000 // 1,024 in its newer versions
)

type sarifLog struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver struct {
			Name    string      `json:"name"`
			Version string      `json:"version"`
			Rules   []sarifRule `json:"rules"`
		} `json:"driver"`
	} `json:"tool"`
	Invocations [1]struct {
		Successful    bool                `json:"executionSuccessful"`
		Notifications []sarifNotification `json:"toolExecutionNotifications,omitempty"`
	} `json:"invocations"`
	Results []sarifResult `json:"results"`
}

type sarifText struct {
	Text string `json:"text"`
}

type sarifNotification struct {
	Level   string    `json:"level"`
	Message sarifText `json:"message"`
}

type sarifRule struct {
	ID         string    `json:"id"`
	Short      sarifText `json:"shortDescription"`
	Full       sarifText `json:"fullDescription"`
	Help       sarifText `json:"help"`
	HelpURI    string    `json:"helpUri,omitempty"`
	Properties struct {
		Tags []rules.Category `json:"tags"`
	} `json:"properties"`
}

type sarifResult struct {
	RuleID string `json:"ruleId"`
	sarifNotification
	Locations    []sarifLocation `json:"locations"`
	Related      []sarifLocation `json:"relatedLocations,omitempty"`
	Fingerprints struct {
		Hash string `json:"primaryLocationLineHash"` // the only one that GitHub reads
	} `json:"partialFingerprints"`
}

type sarifLocation struct {
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			StartLine int `json:"startLine"`
		} `json:"region"`
	} `json:"physicalLocation"`
}

// renderSARIF gives one run for all workspaces, since GitHub takes one per tool. Waived findings are left out, since
// it would open alerts for suppressed results too.
func renderSARIF(in Input) ([]byte, error) {
	var run sarifRun
	driver, invocation := &run.Tool.Driver, &run.Invocations[0]
	driver.Name, driver.Version = "AgentOps Doctor", version.Number()
	described := map[string]bool{}
	for _, w := range in.Workspaces {
		for _, fault := range faults(w) {
			notification := sarifNotification{"error", sarifMessage(in.about(w, fault))}
			invocation.Notifications = append(invocation.Notifications, notification)
		}
		for _, f := range findingsOf(w) {
			result := newSARIFResult(in, w, f)
			run.Results = append(run.Results, result)
			if !described[result.RuleID] {
				described[result.RuleID] = true
				driver.Rules = append(driver.Rules, newSARIFRule(w.Result, result.RuleID, f))
			}
		}
	}
	invocation.Successful = len(invocation.Notifications) == 0
	slices.SortStableFunc(run.Results, func(a, b sarifResult) int {
		return slices.Index(sarifLevels[:], b.Level) - slices.Index(sarifLevels[:], a.Level)
	})
	run.Results = run.Results[:min(len(run.Results), sarifMostResults)]
	return indented(sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}})
}

var sarifLevels = [...]string{rules.Info: "note", rules.Warning: "warning", rules.Critical: "error"}

func newSARIFRule(r *analyzer.Result, id string, f analyzer.Finding) sarifRule {
	title := f.Title
	if i := slices.IndexFunc(r.Rules, func(o analyzer.RuleOutcome) bool { return o.Rule.ID == f.Rule }); i >= 0 {
		title = r.Rules[i].Rule.Title // a finding's own may hold a measurement
	}
	about := knowledge.Explain(f.Rule)
	rule := sarifRule{
		ID: id, Short: sarifText{title}, Full: sarifText{text.Excerpt(cmp.Or(about.Checks, title), sarifLongestText)},
		Help: sarifText{"Why: " + about.Why + "\n\nFix: " + about.Fix + "\n\nTune: " + about.Tune},
	}
	if address, err := url.Parse(text.Line(f.WAF.URL)); err == nil {
		address.RawQuery = "" // a masked value would make it no URI
		rule.HelpURI = address.String()
	}
	rule.Properties.Tags = []rules.Category{f.Category}
	return rule
}

func newSARIFResult(in Input, w analyzer.WorkspaceResult, f analyzer.Finding) sarifResult {
	words := sarifMessage(in.about(w, message(f)+" Next: "+f.Recommendation))
	result := sarifResult{RuleID: text.Line(f.ID), sarifNotification: sarifNotification{sarifLevels[f.Severity], words}}
	project := inRepository(w, sources.ProjectFile)
	sum := sha256.Sum256([]byte(project + "\x00" + f.Fingerprint)) // workspaces may share a file
	result.Fingerprints.Hash = fmt.Sprintf("%x", sum[:16])

	signals := w.Result.Signals
	anchor := sarifLocate(project, signals.Workspace.Project.AgentAt.Line)
	file := inRepository(w, f.At.File)
	isRun := slices.ContainsFunc(signals.Evals.Runs, func(run *evals.Run) bool { return run.File == f.At.File })
	switch {
	case file == "": // GitHub shows no result that lacks a location
		result.Locations = anchor
	case isRun && signals.Workspace.Project.Present: // each run has a new path, which would open a new alert
		result.Locations, result.Related = anchor, sarifLocate(file, f.At.Line)
	default:
		result.Locations = sarifLocate(file, f.At.Line)
	}
	return result
}

func sarifLocate(file string, line int) []sarifLocation {
	var location sarifLocation
	location.Physical.Artifact.URI = (&url.URL{Path: text.Line(file)}).String()
	location.Physical.Region.StartLine = max(line, 1)
	return []sarifLocation{location}
}

// sarifMessage keeps text from becoming a link, which SARIF allows even in plain messages.
func sarifMessage(s string) sarifText {
	s = text.Line(s)
	if strings.Contains(s, "](") {
		s = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(s)
	}
	return sarifText{s}
}
