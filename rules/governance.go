package rules

import (
	"fmt"

	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/sources"
)

// governanceRules has a rule for each way in which each kind of governance file can be at fault.
func governanceRules() []Rule {
	assert := governanceFile{"assert", "ASSERT", func(g sources.Governance) sources.Artifact { return g.Assert }}
	acs := governanceFile{"acs", "ACS", func(g sources.Governance) sources.Artifact { return g.ACS }}
	redTeam := governanceFile{"redteam", "red-team", func(g sources.Governance) sources.Artifact { return g.RedTeam }}
	return []Rule{
		assert.rule(sources.FileMissing), assert.rule(sources.FileInvalid), assert.failedRule(),
		acs.rule(sources.FileMissing), acs.rule(sources.FileInvalid), acs.rule(sources.FilePartial), acs.failedRule(),
		redTeam.rule(sources.FileMissing), redTeam.rule(sources.FileInvalid), redTeam.failedRule(),
	}
}

type governanceFile struct {
	kind, label string
	of          func(sources.Governance) sources.Artifact
}

func (g governanceFile) rule(fault sources.FileStatus) Rule {
	return Rule{
		ID: fmt.Sprintf("governance.%s_%s", g.kind, fault), Title: fmt.Sprintf("The %s file is %s", g.label, fault),
		Category: Security, Severity: Warning, Origin: FromRepository, Source: "governance", Needs: fromWorkspace,
		Check: func(p *Pass) {
			switch artifact := g.of(p.Workspace.Governance); {
			case artifact.Unread:
				p.NotChecked(artifact.Message)
			case artifact.Status == fault:
				p.Report(g.finding(artifact))
			case artifact.Status == sources.FileNotConfigured:
				p.NotApplicable(fmt.Sprintf("the project has no %s file", g.label))
			case fault == sources.FilePartial && artifact.Status != sources.FilePresent:
				p.NotChecked(artifact.Message)
			}
		},
	}
}

func (g governanceFile) failedRule() Rule {
	return Rule{
		ID: fmt.Sprintf("governance.%s_failed", g.kind), Title: fmt.Sprintf("The %s file records a failure", g.label),
		Category: Security, Severity: Warning, Origin: FromRepository, Source: "governance", Needs: fromWorkspace,
		Check: func(p *Pass) {
			artifact := g.of(p.Workspace.Governance)
			for _, failure := range artifact.Failures {
				p.Report(Finding{
					Subject: failure.File, At: sources.Location{File: failure.File, Line: failure.Line},
					Summary:        fmt.Sprintf("%s records a failure (%s).", failure.File, failure.Says),
					Recommendation: fmt.Sprintf("Fix what it found, and write %s again from a new test.", failure.File),
					Evidence:       failure,
				})
			}
			switch {
			case len(artifact.Failures) > 0:
			case artifact.Status == sources.FileNotConfigured:
				p.NotApplicable(fmt.Sprintf("the project has no %s file", g.label))
			case artifact.Status == sources.FileMissing, artifact.Status == sources.FileInvalid:
				p.NotChecked(artifact.Message)
			}
		},
	}
}

func (g governanceFile) finding(artifact sources.Artifact) Finding {
	file := *artifact.Path
	f := Finding{Subject: file, At: artifact.At, Evidence: artifact}
	switch artifact.Status {
	case sources.FileMissing:
		f.Summary = fmt.Sprintf("%s_path names %s, which does not exist.", g.kind, file)
		f.Recommendation = fmt.Sprintf("Commit %s or write it before Doctor runs, or correct %s_path in agentops.yaml.",
			file, g.kind)
	case sources.FilePartial:
		f.Summary = fmt.Sprintf("%s has no checkpoint for %s.", file, text.List(artifact.CheckpointsMissing))
		f.Recommendation = fmt.Sprintf("Add %s under checkpoints in %s.", text.List(artifact.CheckpointsMissing), file)
	default:
		f.Summary = artifact.Message + "."
		f.Recommendation = fmt.Sprintf(
			"Repair %s, or set %s_path in agentops.yaml to the right file inside the workspace.", file, g.kind)
	}
	return f
}
