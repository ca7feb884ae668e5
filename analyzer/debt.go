package analyzer

import (
	"context"
	"maps"

	"golang.org/x/sync/errgroup"

	"github.com/agentops/agentops/internal/checkout"
	"github.com/agentops/agentops/rules"
	"github.com/agentops/agentops/sources"
)

// oldDebt knows which findings about the repository are older than a change. It reads a revision only when asked.
type oldDebt struct {
	*analysis
	revisions map[string]*oldRevision // by commit
}

type oldRevision struct {
	signals sources.Signals
	ran     map[string]bool // rule ids
	found   map[string]bool // fingerprints
}

func newOldDebt(a *analysis) oldDebt { return oldDebt{a, map[string]*oldRevision{}} }

func (d oldDebt) standing(ctx context.Context, rule rules.Rule, f Finding) Standing {
	switch {
	case f.Origin == rules.FromJudge, f.Origin == rules.FromRelease:
		return Advisory
	case d.base == nil || f.Origin == rules.FromRuns:
		return Counts
	case f.Origin == rules.FromCloud:
		return Outside
	// A branch also has the faults that the base has fixed since it left, and merging it does not bring them back.
	case d.has(ctx, d.base, rule, f) || d.has(ctx, d.base.ForkPoint(), rule, f):
		return Existing
	}
	return Counts
}

func (d oldDebt) has(ctx context.Context, tree *checkout.Tree, rule rules.Rule, f Finding) bool {
	if tree == nil {
		return false
	}
	old := d.revisions[tree.Commit()]
	if old == nil {
		old = d.read(ctx, tree)
		d.revisions[tree.Commit()] = old
	}
	if !old.ran[rule.ID] {
		old.ran[rule.ID] = true
		for _, found := range rule.Run(d.inputs(&old.signals)).Findings {
			old.found[fingerprint(found)] = true
		}
	}
	return old.found[f.Fingerprint]
}

// read takes the signals with the repository as a revision has it. What cannot be read there excuses nothing.
func (d oldDebt) read(ctx context.Context, tree *checkout.Tree) *oldRevision {
	old := &oldRevision{signals: *d.signals, ran: map[string]bool{}, found: map[string]bool{}}
	old.signals.Status = maps.Clone(d.signals.Status)
	old.signals.Gate.Waivers, _ = readWaivers(tree.FS)
	var group errgroup.Group
	d.startRepository(ctx, &group, tree, &old.signals)
	if group.Wait() != nil {
		clear(old.signals.Status)
	}
	return old
}
