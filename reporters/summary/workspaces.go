package summary

import (
	"fmt"
	"slices"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/internal/text"
)

// Word is a verdict as a heading has it.
func Word(v analyzer.Verdict) string {
	return map[analyzer.Verdict]string{
		analyzer.Pass: "Pass", analyzer.Fail: "Fail", analyzer.Incomplete: "Incomplete",
	}[v]
}

// Overall sums up several workspaces, as in "Fail (3 workspaces: 0 incomplete, 1 failed, 2 passed)".
func Overall(workspaces []analyzer.WorkspaceResult) string {
	count := map[analyzer.Verdict]int{}
	for _, w := range workspaces {
		count[w.Verdict()]++
	}
	return fmt.Sprintf("%s (%s: %d incomplete, %d failed, %d passed)",
		Word(analyzer.Worst(workspaces)), text.Count(len(workspaces), "workspace"),
		count[analyzer.Incomplete], count[analyzer.Fail], count[analyzer.Pass])
}

// WorstFirst orders workspaces by verdict.
func WorstFirst(workspaces []analyzer.WorkspaceResult) []analyzer.WorkspaceResult {
	order := []analyzer.Verdict{analyzer.Incomplete, analyzer.Fail, analyzer.Pass}
	return slices.SortedStableFunc(slices.Values(workspaces), func(a, b analyzer.WorkspaceResult) int {
		return slices.Index(order, a.Verdict()) - slices.Index(order, b.Verdict())
	})
}
