package reporters

import (
	"fmt"

	"mvdan.cc/sh/v3/syntax"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/internal/text"
)

// RenderAccepted shows what new baselines moved, where they were written, and what is left to do.
func RenderAccepted(accepted analyzer.Accepted) []byte {
	var p textPage
	var written []string
	for _, baseline := range accepted.Baselines {
		showBaseline(&p, baseline)
		written = append(written, "Wrote "+baseline.File)
		if baseline.Moves.After.KeepsAnswers {
			written = append(written,
				"It holds the agent's answers, and will next time too. To stop, pass --answers=false.")
		}
	}
	for _, s := range accepted.Untouched {
		written = append(written,
			fmt.Sprintf("Left alone: %s. To accept its newest run too, name %s", s.Name, s.Newest().File))
	}
	for _, old := range accepted.Covered {
		quoted, _ := syntax.Quote(old.Path, syntax.LangBash) // it refuses only a null byte, which no path has
		written = append(written,
			fmt.Sprintf("This covers the baseline of %s. If you no longer run that: git rm %s", old.Series, quoted))
	}
	written = append(written,
		"Next: commit .agentops/baseline. In a pull request, it counts once a maintainer accepts the gate changes.")
	p.facts(written...)
	return p.bytes()
}

func showBaseline(p *textPage, baseline analyzer.NewBaseline) {
	moves, old := baseline.Moves, "none"
	if moves.Before != nil {
		old = describeRun(moves.Before)
	}
	source := describeRun(moves.After)
	if attempts := moves.After.Attempts; attempts > 1 {
		source = fmt.Sprintf("%d runs, up to %s", attempts, source)
	}
	p.facts("Series: "+baseline.Series, "Old baseline: "+old, "New baseline: "+source)
	if moves.Before != nil {
		showChanges(p, moves)
	}
	metrics := [][]string{{"Metric", "Value", "Better", "Going by"}}
	for _, metric := range baseline.Metrics {
		better := "higher"
		if metric.LowerIsBetter {
			better = "lower"
		}
		metrics = append(metrics, []string{metric.Name, text.Number(metric.Value), better, string(metric.By)})
	}
	p.table(metrics)
	p.facts(baseline.Notes...)
}
