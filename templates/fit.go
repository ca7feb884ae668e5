package templates

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/sources/workspace/detect"
)

const (
	starterAgent   = "my-agent:1"
	starterDataset = ".agentops/data/smoke.jsonl"
)

// fit is what init takes a project to be. What it exports are the words that the starter files use.
type fit struct {
	detect.Stack
	Agent   string // empty unless the user or Microsoft's runner needs one
	Dataset string // the same
	Azure   bool
}

// fit puts the answers and the project's files together.
func (s Scaffold) fit(project project, stored Answers) fit {
	f := fit{
		Stack:   project.stack(""),
		Agent:   cmp.Or(s.Agent, stored.Agent),
		Dataset: cmp.Or(filepath.ToSlash(s.Dataset), stored.Dataset),
	}
	if inside, ok := project.dir.Rel(f.Dataset); ok && filepath.IsAbs(f.Dataset) {
		f.Dataset = inside // the file is committed, and other checkouts are elsewhere
	}
	agent := evals.ParseTarget(f.Agent)
	namesAzure := s.ProjectEndpoint != "" || s.ConnectionString != "" || s.AzdEnv != ""
	f.Azure = namesAzure || project.usesAzure(agent)

	// Microsoft's runner is the one to set up for a user who gives any of its answers, and has no other.
	isAnswered := namesAzure || f.Agent != "" || f.Dataset != ""
	if f.Runner == "" && isAnswered || f.OnlyTests && detect.IsInAzure(agent) {
		f.Runner, f.Eval = detect.AgentOps, detect.AgentOpsCommand
	}
	if f.ForAgentOps() {
		f.Agent, f.Dataset = cmp.Or(f.Agent, starterAgent), cmp.Or(f.Dataset, starterDataset)
		f.Azure = f.Azure || f.Agent == starterAgent
	}
	return f
}

// ForAgentOps reports whether the runner is Microsoft's, which needs an agent, a dataset and thresholds.
func (f fit) ForAgentOps() bool { return f.Runner == detect.AgentOps }

// Grounded reports whether that runner is sure to score against a context, which it does for agents whose rows have
// one. A threshold on a metric that it does not score would fail every run.
func (f fit) Grounded() bool {
	return f.Dataset == starterDataset && !strings.HasPrefix(f.Agent, "model:")
}

// Uses reports whether the eval needs a language.
func (f fit) Uses(language detect.Language) bool {
	return slices.ContainsFunc(f.Toolchains, func(t detect.Toolchain) bool { return t.Language == language })
}

// summary says what init found, so that a wrong guess is seen.
func (f fit) summary() string {
	runner := "no eval runner"
	if f.Runner != "" {
		runner = f.Runner
	}
	if f.ForAgentOps() {
		runner = "Microsoft's eval runner"
	}
	parts := []string{runner}
	for _, toolchain := range f.Toolchains {
		parts = append(parts, toolchain.Manager)
	}
	if f.Azure {
		return "Found " + strings.Join(parts, ", ") + " and Azure."
	}
	return "Found " + strings.Join(parts, ", ") + ", and no sign of Azure."
}
