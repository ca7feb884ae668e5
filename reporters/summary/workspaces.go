package summary

import (
	"fmt"
	"slices"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/internal/text"
)

// Word is a verdict as a heading has it.
func Word(v analyzer.Verdict) string {
	return map[analyzer.Verdict]string{analyzer.Pass: "Pass", analyzer.Fail: "Fail", analyzer.Incomplete: "Incomplete"}[v]
}

// Overall sums up several workspaces, as in "Fail (3 workspaces: 0 incomplete, 1 failed, 2 passed)".
func Overall(visits []analyzer.WorkspaceResult) string {
	count := map[analyzer.Verdict]int{}
	for _, visit := range visits {
		count[visit.Verdict()]++
	}
	return fmt.Sprintf("%s (%s: %d incomplete, %d failed, %d passed)", Word(analyzer.Worst(visits)), text.Count(len(visits), "workspace"),
		count[analyzer.Incomplete], count[analyzer.Fail], count[analyzer.Pass])
}

// WorstFirst orders workspaces by verdict.
func WorstFirst(visits []analyzer.WorkspaceResult) []analyzer.WorkspaceResult {
	order := []analyzer.Verdict{analyzer.Incomplete, analyzer.Fail, analyzer.Pass}
	return slices.SortedStableFunc(slices.Values(visits), func(a, b analyzer.WorkspaceResult) int {
		return slices.Index(order, a.Verdict()) - slices.Index(order, b.Verdict())
	})
}
