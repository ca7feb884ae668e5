package analyzer

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/sources"
)

// loadBaseGate records what the change would do to the base's gate, and puts that in force unless this is accepted.
func (a *analysis) loadBaseGate(ctx context.Context) error {
	base, own := a.describeBase(), a.gate
	a.signals.Gate.Base = base
	old, err := a.readGate(ctx, a.base)
	switch {
	case err == nil:
		a.listChanges(ctx, base, old)
	case base.Accepted:
		what := "replaces a broken gate: " + err.Error()
		base.Changes = []sources.GateChange{{At: sources.Location{File: own.configFile}, What: what}}
	default:
		return fmt.Errorf("at the base revision %s, %w\nif this change fixes that file, pass --accept-gate-changes",
			base.Ref, err)
	}
	if !base.Accepted {
		a.gate, a.ownGate = old, own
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

// findHeldBaselines tries the runs against the change's own baselines, which count only once a maintainer accepts them.
func (a *analysis) findHeldBaselines() {
	base := a.signals.Gate.Base
	if a.ownGate == nil {
		return
	}
	isChanged := func(run *evals.Run) bool {
		return slices.ContainsFunc(base.Changes, func(change sources.GateChange) bool {
			return change.At.File == run.File
		})
	}
	proposed := a.signals.Evals
	proposed.Baselines = a.ownGate.baselines().runs
	if !slices.ContainsFunc(proposed.Baselines, isChanged) {
		return
	}
	base.HeldBaselines = map[string]bool{}
	policy, lookback := a.config.Checks.Rules.Policy(), a.config.Sources.Results.LookbackRuns
	isWorse := func(change evals.MetricChange) bool { return change.Level != evals.Fine }
	for _, s := range evals.Build(a.comparable(proposed), a.signals.Gate.Thresholds, policy, lookback) {
		if s.Committed != nil && isChanged(s.Committed) && len(s.Lost) == 0 {
			base.HeldBaselines[evals.Key(s.Newest())] = !slices.ContainsFunc(slices.Concat(s.Changes, s.Costs), isWorse)
		}
	}
}

// heldDirections says for which metrics lower is better, whatever the runs claim. A change's thresholds are copied into
// its runs, and one such as "<=5" would turn a drop from the base's baseline into a gain.
func (a *analysis) heldDirections(baselines []*evals.Run) map[string]bool {
	base := a.signals.Gate.Base
	if base == nil {
		return nil
	}
	changed := slices.Clone(base.Added)
	for _, threshold := range base.Overridden {
		changed = append(changed, threshold.Metric)
	}
	held := map[string]bool{}
	for _, metric := range changed {
		metric = evals.MetricName(metric)
		measures := func(run *evals.Run) bool { return slices.Contains(run.MetricNames(), metric) }
		if i := slices.IndexFunc(baselines, measures); i >= 0 {
			config := a.config.Checks.Rules.Regression
			held[metric] = evals.LowerIsBetter(baselines[i], a.signals.Gate.Thresholds, config, metric)
		}
	}
	return held
}

// withDirections returns copies of the runs, in which some metrics have a fixed direction.
func withDirections(runs []*evals.Run, lowerIsBetter map[string]bool) []*evals.Run {
	if len(lowerIsBetter) == 0 {
		return runs
	}
	copies := make([]*evals.Run, len(runs))
	for i, run := range runs {
		copies[i] = new(*run)
		copies[i].LowerIsBetter = map[string]bool{}
		maps.Copy(copies[i].LowerIsBetter, run.LowerIsBetter)
		maps.Copy(copies[i].LowerIsBetter, lowerIsBetter)
	}
	return copies
}
