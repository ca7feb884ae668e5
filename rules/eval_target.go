package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/text"
)

var evalTargetMismatch = Rule{
	ID: "opex.release.eval_target_mismatch", Title: "The eval is not of the configured agent",
	Category: OperationalExcellence, Severity: Warning, Origin: FromRuns, Source: releaseSource, Needs: needsRuns,
	Check: checkEvalTarget,
}

func checkEvalTarget(p *Pass) {
	wanted := p.Workspace.Project.Agent
	if !strings.HasPrefix(wanted.Kind, "foundry_") || wanted.Name == "" {
		p.NotApplicable("agentops.yaml names no Foundry agent")
		return
	}
	var evaluated []string
	unknown, outdated := false, false
	for _, s := range currentSeries(p) {
		target := s.Newest().Target
		sameAgent := strings.EqualFold(evals.Agent(target), wanted.Name)
		if sameAgent && !isOlder(target.Version, wanted.Version) {
			return
		}
		outdated, unknown = outdated || sameAgent, unknown || target.Kind == ""
		evaluated = append(evaluated, cmp.Or(evals.Versioned(target), s.Label))
	}
	if len(evaluated) == 0 {
		return
	}
	// Other runners record a provider or a model, behind which the agent may well be.
	if unknown && !outdated {
		p.NotChecked("the eval runner does not record which Foundry agent it called")
		return
	}
	slices.Sort(evaluated)
	evaluated = slices.Compact(evaluated)
	name := evals.Versioned(wanted)
	p.Report(Finding{
		Subject: wanted.Name, At: p.Workspace.Project.AgentAt, Severity: criticalIf(p.RequireEval),
		Summary: fmt.Sprintf("agentops.yaml names %s, but the newest runs are of %s.", name,
			text.List(evaluated)),
		Recommendation: fmt.Sprintf("Run the eval against %s, or correct the agent key of agentops.yaml.", name),
		Evidence: struct {
			Agent     string   `json:"agent"`
			Evaluated []string `json:"evaluated"`
		}{name, evaluated},
	})
}

// isOlder compares version numbers. A pipeline evaluates a candidate, which is newer than the version in the file.
func isOlder(version, than string) bool {
	numbers := func(version string) (parts []int) {
		for part := range strings.SplitSeq(strings.TrimPrefix(version, "v"), ".") {
			number, err := strconv.Atoi(part)
			if err != nil {
				return nil
			}
			parts = append(parts, number)
		}
		return parts
	}
	a, b := numbers(version), numbers(than)
	return a != nil && b != nil && slices.Compare(a, b) < 0
}
