package history

import (
	"fmt"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/sources"
)

// These digests tell a reader of the history that a check no longer applies. They cost nothing on a large run, and do
// not change when a file is only copied or saved again. They are no proof: that is the evidence pack's job.

// RunDigest changes with a run's result.
func RunDigest(run *evals.Run) string {
	return digestOf(run.Target.Version, run.Verdict, run.Unfinished, run.ItemsTotal, run.ItemsPassed, run.Metrics)
}

// StandardDigest changes with what runs are held to: the agent, its thresholds, the drop allowed and the baselines.
func StandardDigest(project sources.Project, regression evals.Config, baselines []*evals.Run) string {
	parts := []any{project.Agent.Name, project.Agent.Version, regression.Metrics, regression.ThresholdDrop, regression.MinRuns}
	for _, t := range project.Thresholds {
		parts = append(parts, t.Metric, t.Operator, t.Value)
	}
	for _, run := range baselines {
		parts = append(parts, RunDigest(run))
	}
	return digestOf(parts...)
}

func digestOf(parts ...any) string {
	return strconv.FormatUint(xxhash.Sum64String(fmt.Sprintln(parts...)), 16)
}
