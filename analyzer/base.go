package analyzer

import (
	"context"
	"fmt"
	"slices"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/sources"
)

// loadBaseGate records what the change would do to the base's gate, and puts that gate in force unless this is accepted.
func (a *analysis) loadBaseGate(ctx context.Context) error {
	base, own := a.describeBase(), a.gate
	a.signals.Gate.Base = base
	old, err := a.readGate(ctx, a.base)
	switch {
	case err == nil:
		a.listChanges(ctx, base, old)
	case base.Accepted:
		base.Changes = []sources.GateChange{{At: sources.Location{File: own.configFile}, What: "replaces a broken gate: " + err.Error()}}
	default:
		return fmt.Errorf("at the base revision %s, %w\nif this change fixes that file, pass --accept-gate-changes", base.Ref, err)
	}
	if !base.Accepted {
		a.gate = old
		base.Overridden, base.Added = thresholdDifferences(old, own)
	}
	return nil
}

func (a *analysis) describeBase() *sources.Base {
	return &sources.Base{Ref: a.options.BaseRef, Commit: a.base.Commit(), Accepted: a.options.AcceptGateChanges}
}

// listChanges leaves out the settings that the base changed after the branch left it: merging would not undo those.
func (a *analysis) listChanges(ctx context.Context, base *sources.Base, old *gate) {
	before, after := old.settings(), a.gate.settings()
	changed := differences(before, after)
	if len(changed) > 0 && a.base.ForkPoint() != nil {
		if forked, err := a.readGate(ctx, a.base.ForkPoint()); err == nil {
			then, all := forked.settings(), len(changed)
			changed = slices.DeleteFunc(changed, func(s setting) bool { return then[s].value == after[s].value })
			base.MovedOn = len(changed) < all
		}
	}
	base.Changes = describeChanges(changed, before, after)
}

// gatedProject is agentops.yaml with the thresholds of the gate in force, which runs are held to.
func (a *analysis) gatedProject() sources.Project {
	project := a.signals.Workspace.Project
	if a.base != nil {
		project.Thresholds = a.gate.thresholds
	}
	return project
}

// holdDirections keeps a change from turning a drop into a gain. Its thresholds are copied into its runs, and one such as
// "<=5" would say that lower is better for a metric of the base's baseline.
func (a *analysis) holdDirections() {
	base, history := a.signals.Gate.Base, a.signals.Evals
	if base == nil {
		return
	}
	changed := slices.Clone(base.Added)
	for _, threshold := range base.Overridden {
		changed = append(changed, threshold.Metric)
	}
	for _, metric := range changed {
		metric = evals.MetricName(metric)
		i := slices.IndexFunc(history.Baselines, func(run *evals.Run) bool { return slices.Contains(run.MetricNames(), metric) })
		if i < 0 {
			continue
		}
		lower := evals.LowerIsBetter(history.Baselines[i], a.gatedProject().Thresholds, metric)
		for _, run := range history.Runs {
			if run.LowerIsBetter == nil {
				run.LowerIsBetter = map[string]bool{}
			}
			run.LowerIsBetter[metric] = lower
		}
	}
}
