package rules

import (
	"fmt"
	"path"
	"strings"

	"github.com/agentops/agentops/sources"
)

var unpinnedAgent = Rule{
	ID: "opex.unpinned_agent", Title: "The agent has no fixed version",
	Category: OperationalExcellence, Severity: Warning, Origin: FromRepository,
	Source: "opex_workspace", Needs: fromWorkspace,
	Check: checkAgentPin,
}

func checkAgentPin(p *Pass) {
	project := p.Workspace.Project
	switch agent := project.Agent; {
	case agent.Kind != "foundry_prompt": // only prompt agents are versioned by name
		p.NotApplicable("agentops.yaml names no Foundry prompt agent")
	case agent.Version == "" || strings.EqualFold(agent.Version, "latest"):
		p.Report(Finding{
			Subject: agent.Name, At: project.AgentAt,
			Summary: fmt.Sprintf("Evals of %s follow its newest version, so scores can move without a commit.",
				agent.Name),
			Recommendation: fmt.Sprintf("In agentops.yaml, set agent to %s:N, where N is the version that you release.",
				agent.Name),
			Evidence: struct {
				Agent string `json:"agent"`
			}{agent.Raw},
		})
	}
}

var noThresholds = Rule{
	ID: "opex.no_thresholds", Title: "No pass mark is set",
	Category: OperationalExcellence, Severity: Warning, Origin: FromRepository,
	Source: "opex_workspace", Needs: fromWorkspace,
	Check: checkThresholdsAreSet,
}

func checkThresholdsAreSet(p *Pass) {
	switch project := p.Workspace.Project; {
	case !project.Present || project.Empty:
		p.NotApplicable("no agentops.yaml configures an eval")
	case len(project.Thresholds) > 0:
	case project.Agent.Raw == "" && project.Dataset == "":
		p.NotApplicable("agentops.yaml names no agent or dataset, so no runner takes its pass marks from it")
	case p.Evals.FromAnotherRunner():
		p.NotApplicable("the evals come from a runner that does not read agentops.yaml")
	default:
		p.Report(Finding{
			Subject: "agentops.yaml", At: sources.Location{File: "agentops.yaml", Line: 1},
			Summary: "agentops.yaml sets no thresholds, so the eval runner's lenient defaults decide " +
				"what passes.",
			Recommendation: `Add a thresholds section to agentops.yaml, ` +
				`with a line such as groundedness: ">=4" for each metric that matters.`,
		})
	}
}

var resultsNotIgnored = Rule{
	ID: "opex.results_not_gitignored", Title: "Eval results can be committed",
	Category: OperationalExcellence, Severity: Warning, Origin: FromRepository,
	Source: "opex_workspace", Needs: fromWorkspace,
	Check: checkResultsAreIgnored,
}

func checkResultsAreIgnored(p *Pass) {
	folder := p.Workspace.ResultsFolder
	if folder == "" || folder == "." || p.Evals.Folder == "" {
		p.NotApplicable("the workspace has no results folder")
	} else if ignored, ok := known(p, p.Workspace.ResultsIgnored); ok && !ignored {
		p.Report(Finding{
			Subject: folder, At: sources.Location{File: ".gitignore"},
			Summary:        fmt.Sprintf("Git does not ignore %s/, whose files hold prompts and responses.", folder),
			Recommendation: fmt.Sprintf("Add the line %s/ to .gitignore, and save that file as UTF-8.", folder),
		})
	}
}

var unversionedDataset = Rule{
	ID: "opex.unversioned_dataset", Title: "A dataset has no version",
	Category: OperationalExcellence, Severity: Warning, Origin: FromRepository,
	Source: "opex_workspace", Needs: fromWorkspace,
	Check: func(p *Pass) { checkVersions(p, p.Workspace.Datasets, "dataset") },
}

var unversionedBundle = Rule{
	ID: "opex.unversioned_bundle", Title: "An evaluator bundle has no version",
	Category: OperationalExcellence, Severity: Warning, Origin: FromRepository,
	Source: "opex_workspace", Needs: fromWorkspace,
	Check: func(p *Pass) { checkVersions(p, p.Workspace.Bundles, "bundle") },
}

func checkVersions(p *Pass, read sources.Read[[]sources.Definition], kind string) {
	for _, definition := range definitions(p, read, kind) {
		if definition.Versioned {
			continue
		}
		f := Finding{
			Subject: definition.File, At: sources.Location{File: definition.File, Line: 1},
			Summary: fmt.Sprintf("%s has no version, so runs before and after a change to it look alike.",
				definition.File),
			Recommendation: fmt.Sprintf("Add the line version: 1 to %s, and raise it whenever the %s changes.",
				definition.File, kind),
			Evidence: filesEvidence{[]string{path.Base(definition.File)}},
		}
		if definition.Broken != "" {
			f.Summary = "No version can be read: " + definition.Broken + "."
			f.Recommendation = "Repair " + definition.File + "."
		}
		p.Report(f)
	}
}

func definitions(p *Pass, read sources.Read[[]sources.Definition], kind string) []sources.Definition {
	all, _ := known(p, read)
	if len(all) == 0 {
		p.NotApplicable(fmt.Sprintf(".agentops/%ss holds no YAML file", kind))
	}
	return all
}

var maxTokensUndefined = Rule{
	ID: "opex.max_tokens_undefined", Title: "A bundle sets no token limit",
	Category: OperationalExcellence, Severity: Warning, Origin: FromRepository,
	Source: "opex_workspace", Needs: fromWorkspace,
	Check: checkTokenLimits,
}

func checkTokenLimits(p *Pass) {
	const mostExamples = 10
	bundles := definitions(p, p.Workspace.Bundles, "bundle")
	var limited []string
	for _, bundle := range bundles {
		if bundle.TokenLimit && len(limited) < mostExamples {
			limited = append(limited, bundle.File)
		}
	}
	for _, bundle := range bundles {
		if bundle.Broken != "" {
			p.NotChecked(bundle.Broken)
		} else if bundle.ModelLine > 0 && !bundle.TokenLimit {
			p.Report(Finding{
				Subject: bundle.File, At: sources.Location{File: bundle.File, Line: bundle.ModelLine},
				Summary: bundle.File +
					" calls a model with no limit on the length, and so the cost, of an answer.",
				Recommendation: "Set max_tokens or max_completion_tokens in " + bundle.File + ".",
				Evidence: struct {
					Without []string `json:"files_without_token_limit"`
					With    []string `json:"files_with_token_limit"`
				}{[]string{bundle.File}, limited},
			})
		}
	}
}
