package rules

import (
	"fmt"
	"slices"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/sources"
)

// gateRules lists the rules about the gate itself. Unused waivers come last, once all else has had its say.
func gateRules() []Rule { return []Rule{gateChanged, waiverExpired, waiverUnused} }

var gateChanged = Rule{
	ID: "opex.gate_changed", Category: OperationalExcellence, Severity: Info, Source: "gate",
	Title:  "This change would alter its own gate",
	Origin: FromRuns, // never old debt
	Check:  checkGateChanges,
}

const (
	acceptAdvice   = "If the change is intended, a maintainer accepts it with --accept-gate-changes."
	acceptedAdvice = "A maintainer accepted this, so the change's own files are in force. Review them before merging."
)

func checkGateChanges(p *Pass) {
	base := p.Gate.Base
	if base == nil {
		p.NotApplicable("no --base-ref was given")
		return
	}
	if base.WorkspaceGone {
		reportEscape(p, Finding{
			Subject: "workspace", Title: "This change removes or moves a workspace",
			Summary: base.Ref + " has a workspace here and this change has none, " +
				"so its agent is no longer held to that gate.",
			Recommendation: "Restore its agentops.yaml and .agentops folder.",
		})
	}
	if base.MovedOn && !base.Accepted {
		p.Note("The gate of %s has changed since this branch left it. The newer one is in force.", base.Ref)
	}
	listGateChanges(p, base)
	checkBaselinesAreUsed(p)
	for _, s := range p.Evals.Current() {
		if s.Committed != nil {
			checkMetricsAreKept(p, s)
			checkInputsAreKept(p, s)
		}
	}
}

func listGateChanges(p *Pass, base *sources.Base) {
	fileOf := func(change sources.GateChange) string { return change.At.File }
	perKey(base.Changes, fileOf, func(file string, changes []sources.GateChange) {
		var whats []string
		for _, change := range changes {
			whats = append(whats, change.What)
		}
		advice := fmt.Sprintf("Until it merges, the file of %s is in force. "+
			"To be judged by the new one now, a maintainer passes --accept-gate-changes.", base.Ref)
		if base.Accepted {
			advice = acceptedAdvice
		}
		p.Report(Finding{
			Subject: file, At: changes[0].At,
			Summary: fmt.Sprintf("In %s it %s.", file, text.List(whats)), Recommendation: advice,
			Evidence: struct {
				BaseRef  string   `json:"base_ref"`
				Accepted bool     `json:"accepted"`
				Changes  []string `json:"changes"`
			}{base.Ref, base.Accepted, whats},
		})
	})
}

// reportEscape reports a way round the base's gate, which blocks until a maintainer accepts it.
func reportEscape(p *Pass, f Finding) {
	switch base := p.Gate.Base; {
	case base.Accepted:
		f.Recommendation = acceptedAdvice
	case base.MovedOn:
		f.Severity = Critical
		f.Recommendation = fmt.Sprintf("Merge %s first, since its gate has changed. %s %s",
			base.Ref, f.Recommendation, acceptAdvice)
	default:
		f.Severity = Critical
		f.Recommendation += " " + acceptAdvice
	}
	p.Report(f)
}

// checkBaselinesAreUsed catches a dataset that was swapped for one with no baseline.
func checkBaselinesAreUsed(p *Pass) {
	judged := p.Evals.Current()
	unguarded := slices.ContainsFunc(judged, func(s *evals.Series) bool { return s.Committed == nil })
	for _, baseline := range p.Evals.Baselines {
		takesIt := func(s *evals.Series) bool { return s.Committed == baseline }
		switch {
		case len(judged) == 0 || slices.ContainsFunc(judged, takesIt):
		case !unguarded: // a suite may be for the nights alone
			p.NotChecked("no run of this change is of the baseline " + baseline.File)
		default:
			reportEscape(p, Finding{
				Subject: "baseline", At: sources.Location{File: baseline.File},
				Title: "No run of this change can be compared with the baseline",
				Summary: fmt.Sprintf("No run has the dataset, or most of the inputs, of %s, "+
					"so a regression would go unseen.",
					baseline.File),
				Recommendation: "Run the eval on the baseline's dataset.",
			})
			return
		}
	}
}

func checkMetricsAreKept(p *Pass, s *evals.Series) {
	kept := s.Newest().MetricNames()
	lost := slices.DeleteFunc(s.Committed.MetricNames(), func(metric string) bool {
		return slices.Contains(kept, metric)
	})
	if len(lost) == 0 {
		return
	}
	f := Finding{
		Subject: s.Name, At: sources.Location{File: s.Committed.File},
		Title: "This change drops a metric that the baseline guards",
		Summary: fmt.Sprintf("The run of %s no longer scores %s, so a drop there would go unseen.",
			s.Label, text.List(lost)),
		Recommendation: "Restore the evaluator and run the eval again.",
		Evidence: struct {
			Lost []string `json:"lost_metrics"`
		}{lost},
	}
	if slices.ContainsFunc(lost, func(metric string) bool { return !evals.IsUsage(metric) }) {
		reportEscape(p, f)
		return
	}
	f.Recommendation = "Have the eval record them again, if the new model or provider reports them."
	p.Report(f) // a runner knows no price for some models, and counts no tokens for a cached answer
}

// checkInputsAreKept shows that questions were taken out, since those may be the ones that now fail. With most of them
// replaced, only the dataset's name is left to compare.
func checkInputsAreKept(p *Pass, s *evals.Series) {
	before, now, shared := countInputs(s.Committed, s.Newest())
	if now == 0 || shared == before {
		return
	}
	f := Finding{
		Subject: "inputs of " + s.Name, At: sources.Location{File: s.Committed.File},
		Title: "This change leaves out inputs that the baseline guards",
		Summary: fmt.Sprintf("The run of %s lacks %d of the baseline's %s, so a drop on those would go unseen.",
			s.Label, before-shared, text.Count(before, "input")),
		Recommendation: "Put them back into the dataset, or commit a baseline without them.",
	}
	if 2*shared > min(before, now) {
		p.Report(f)
	} else {
		reportEscape(p, f)
	}
}

// countInputs counts the distinct inputs of two runs, and those that both have.
func countInputs(a, b *evals.Run) (inA, inB, shared int) {
	distinct := func(inputs ...[]uint64) int {
		all := slices.DeleteFunc(slices.Concat(inputs...), func(input uint64) bool { return input == 0 })
		slices.Sort(all)
		return len(slices.Compact(all))
	}
	inA, inB = distinct(a.Rows.Input), distinct(b.Rows.Input)
	return inA, inB, inA + inB - distinct(a.Rows.Input, b.Rows.Input)
}
