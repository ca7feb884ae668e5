package rules

import (
	"cmp"
	"fmt"

	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/sources"
)

var (
	continuousEvalMissing = Rule{
		ID: "safety.config.continuous_eval_missing", Title: "An agent has no continuous evaluation",
		Category: ResponsibleAI, Severity: Warning, Origin: FromCloud,
		Source: string(sources.FoundryID), Needs: []sources.ID{sources.FoundryID}, Check: checkEvalMissing,
	}
	continuousEvalDisabled = Rule{
		ID: "safety.config.continuous_eval_disabled", Title: "An agent's continuous evaluation is switched off",
		Category: ResponsibleAI, Severity: Warning, Origin: FromCloud,
		Source: string(sources.FoundryID), Needs: []sources.ID{sources.FoundryID}, Check: checkEvalDisabled,
	}
	noContinuousEval = Rule{
		ID: "opex.release.no_continuous_eval", Title: "Nothing would evaluate an agent after its release",
		Category: OperationalExcellence, Severity: Warning, Origin: FromCloud,
		Source: releaseSource, Needs: []sources.ID{sources.FoundryID}, Check: checkContinuousEval,
	}
)

// unevaluated calls report for each agent that no enabled rule or schedule covers, with the disabled ones that would.
func unevaluated(p *Pass, report func(agent sources.Agent, disabled []string)) {
	project := p.Cloud.Foundry
	if !project.HasEvaluations {
		p.NotApplicable("Foundry offers no evaluations in this cloud")
		return
	}
	p.NotChecked(cmp.Or(project.ClassicAgents.Unread, project.UnknownIDs))
	agents, evaluations := project.AllAgents(), project.Evaluations()
	if len(agents) == 0 {
		p.NotApplicable("the Foundry project has no agents")
	}
	for _, agent := range agents {
		var disabled []string
		covered := false
		for _, evaluation := range evaluations {
			if evaluation.Covers(agent) {
				covered, disabled = covered || evaluation.Enabled, append(disabled, evaluation.ID)
			}
		}
		if unread := cmp.Or(project.Rules.Unread, project.Schedules.Unread); !covered && unread != "" {
			p.NotChecked(unread)
		} else if !covered {
			report(agent, disabled)
		}
	}
}

type evalConfigEvidence struct {
	Layer    string   `json:"layer"`
	Agents   []string `json:"agents"`
	Disabled []string `json:"disabled_rules,omitempty"`
}

func checkEvalMissing(p *Pass) {
	unevaluated(p, func(agent sources.Agent, disabled []string) {
		if len(disabled) == 0 {
			p.Report(Finding{
				Subject: agent.Label(),
				Summary: fmt.Sprintf("No evaluation rule or schedule covers %s, "+
					"so harmful answers in production go unscored.", agent.Label()),
				Recommendation: "In Foundry, set up continuous evaluation for the agent, with the safety evaluators.",
				Evidence:       evalConfigEvidence{Layer: "config", Agents: []string{agent.ID}},
			})
		}
	})
}

func checkEvalDisabled(p *Pass) {
	unevaluated(p, func(agent sources.Agent, disabled []string) {
		if len(disabled) > 0 {
			p.Report(Finding{
				Subject: agent.Label(),
				Summary: fmt.Sprintf("Every evaluation rule and schedule for %s is disabled: %s.",
					agent.Label(), text.List(disabled)),
				Recommendation: "Enable one again in Foundry. If cost was the reason, lower its sampling rate instead.",
				Evidence:       evalConfigEvidence{Layer: "config", Agents: []string{agent.ID}, Disabled: disabled},
			})
		}
	})
}

func checkContinuousEval(p *Pass) {
	if len(p.Evals.Runs) == 0 && !expectsEvals(p) {
		p.NotApplicable(nothingToRelease)
		return
	}
	unevaluated(p, func(agent sources.Agent, disabled []string) {
		p.Report(Finding{
			Subject: agent.Label(),
			Summary: fmt.Sprintf("%s has no enabled evaluation rule or schedule, "+
				"so a drop in quality after the release would go unseen.", agent.Label()),
			Recommendation: "Before the release, enable continuous or scheduled evaluation for the agent in Foundry.",
			Evidence: struct {
				Rules  int      `json:"evaluation_rules_count"`
				Agents []string `json:"agents"`
			}{len(disabled), []string{agent.ID}},
		})
	})
}
