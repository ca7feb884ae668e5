package history

import (
	"fmt"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"github.com/agentops/agentops/analyzer"
)

// standardDigest changes with what runs are held to: the agent, its thresholds, the regression settings and the
// baselines. It is empty for a check that was held to another revision or config than the workspace's own.
func standardDigest(r *analyzer.Result) string {
	if r.Signals.Gate.Base != nil || r.Options.ConfigFile != "" || !r.Config.Sources.Results.Enabled {
		return ""
	}
	project, settings := r.Signals.Workspace.Project, r.Config.Checks.Rules.Regression
	agent := project.Agent
	parts := []any{agent.Name, agent.Version, settings.Metrics, settings.ThresholdDrop, settings.MinRuns}
	if len(settings.MustPass)+len(settings.LowerIsBetter) > 0 {
		parts = append(parts, settings.MustPass, settings.LowerIsBetter)
	}
	for _, t := range project.Thresholds {
		parts = append(parts, t.Metric, t.Operator, t.Value)
	}
	for _, run := range r.Signals.Evals.Baselines {
		result := []any{run.Target.Version, run.Verdict, run.Unfinished, run.ItemsTotal, run.ItemsPassed, run.Metrics}
		parts = append(parts, digestOf(result))
	}
	return digestOf(parts)
}

func digestOf(parts []any) string {
	return strconv.FormatUint(xxhash.Sum64String(fmt.Sprintln(parts...)), 16)
}
