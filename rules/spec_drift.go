package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentops/agentops/sources"
)

var evaluatorDrift = Rule{
	ID: "opex.spec_conformance.evaluator_drift", Title: "A spec names an evaluator that does not run",
	Category: OperationalExcellence, Severity: Warning, Origin: FromRepository,
	Source: "spec_workspace", Needs: fromWorkspace,
	Check: checkEvaluatorDrift,
}

func checkEvaluatorDrift(p *Pass) {
	declared := p.Workspace.Specs.Evaluators
	running := map[string]bool{}
	for _, name := range declared.Value {
		running[evaluatorKey(name)] = true
	}
	seen := map[string]bool{}
	for _, spec := range specs(p) {
		runs := func(m sources.Mention) bool { return running[evaluatorKey(m.Text)] }
		missing := slices.DeleteFunc(slices.Clone(spec.Evaluators), runs)
		switch {
		case len(missing) == 0:
		case declared.Unread != "":
			p.NotChecked(declared.Unread)
		case len(running) == 0:
			p.NotApplicable("neither agentops.yaml nor a bundle selects evaluators")
		default:
			reportOnce(p, seen, missing, func(name string) Finding {
				return Finding{
					Summary: fmt.Sprintf("%s names %s, which neither agentops.yaml nor a bundle selects.",
						spec.File, name),
					Recommendation: fmt.Sprintf("List %s under evaluators in agentops.yaml, beside those that run "+
						"now, or take it out of the spec.", name),
					Evidence: struct {
						Missing []string `json:"missing_evaluators"`
					}{[]string{name}},
				}
			})
		}
	}
}

// evaluatorKey is the same for TaskAdherenceEvaluator and builtin.task_adherence.
func evaluatorKey(name string) string {
	name = strings.ToLower(name[strings.LastIndexAny(name, ".:")+1:])
	return strings.TrimSuffix(strings.ReplaceAll(strings.ReplaceAll(name, "_", ""), "-", ""), "evaluator")
}

var datasetDrift = Rule{
	ID: "opex.spec_conformance.dataset_drift", Title: "A spec names a dataset that does not exist",
	Category: OperationalExcellence, Severity: Warning, Origin: FromRepository,
	Source: "spec_workspace", Needs: fromWorkspace,
	Check: checkDatasetDrift,
}

func checkDatasetDrift(p *Pass) {
	seen := map[string]bool{}
	for _, spec := range specs(p) {
		missing, _ := known(p, spec.MissingDatasets)
		if !p.Workspace.Specs.HasDatasets {
			p.NotApplicable("the project has no datasets")
		}
		reportOnce(p, seen, missing, func(name string) Finding {
			return Finding{
				Summary: fmt.Sprintf("%s names the dataset %s, which agentops.yaml does not use and the "+
					"workspace does not hold.", spec.File, name),
				Recommendation: fmt.Sprintf("Add the dataset under .agentops/data/, or correct its name in %s.",
					spec.File),
				Evidence: struct {
					Missing []string `json:"missing_datasets"`
				}{[]string{name}},
			}
		})
	}
}

var agentDrift = Rule{
	ID: "opex.spec_conformance.agent_drift", Title: "A spec names another agent than the one evaluated",
	Category: OperationalExcellence, Severity: Warning, Origin: FromRepository,
	Source: "spec_workspace", Needs: fromWorkspace,
	Check: checkAgentDrift,
}

func checkAgentDrift(p *Pass) {
	documents := specs(p)
	if len(documents) == 0 {
		return
	}
	agent, _ := known(p, p.Workspace.Specs.Agent)
	if agent.Name == "" {
		p.NotApplicable("the project evaluates no Foundry agent by name")
		return
	}
	evaluated := strings.TrimSuffix(agent.Name+":"+agent.Version, ":")
	// Specs that name the evaluated agent may also tell of its earlier versions and its peers.
	current := map[string]bool{}
	for _, spec := range documents {
		for _, mention := range spec.Agents {
			name, version, _ := strings.Cut(mention.Text, ":")
			if strings.EqualFold(name, agent.Name) && (version == agent.Version || agent.Version == "") {
				current[spec.Format] = true
			}
		}
	}
	seen := map[string]bool{}
	for _, spec := range documents {
		if current[spec.Format] {
			continue
		}
		reportOnce(p, seen, spec.Agents, func(id string) Finding {
			return Finding{
				Summary:        fmt.Sprintf("%s describes %s, but the evals are of %s.", spec.File, id, evaluated),
				Recommendation: fmt.Sprintf("Write %s in %s, or point agentops.yaml at %s.", evaluated, spec.File, id),
				Evidence: struct {
					InSpec    []string `json:"spec_agent_ids"`
					Evaluated string   `json:"run_yaml_agent_id"`
				}{[]string{id}, evaluated},
			}
		})
	}
}
