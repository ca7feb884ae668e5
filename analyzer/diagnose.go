package analyzer

import (
	"context"
	"slices"

	"github.com/agentops/agentops/analyzer/diagnosis"
	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/rules"
)

// diagnose explains each current series, and reads the text of the cases that it and the findings quote, in one
// pass with the other requests.
func (a *analysis) diagnose(ctx context.Context, result *Result, requests []rules.DetailRequest) {
	bySeries := map[*evals.Series][]diagnosis.Finding{}
	for i, f := range result.AllFindings() {
		setAside := i >= len(result.Findings)
		weighed := diagnosis.Finding{Finding: f.Finding, Blocks: result.Blocks(f), SetAside: setAside}
		bySeries[f.Series] = append(bySeries[f.Series], weighed)
		requests = append(requests, f.Details...)
	}
	var drafts []*diagnosis.Draft
	for _, s := range a.signals.Evals.Current() {
		draft := diagnosis.OfSeries(s, bySeries[s])
		if a.options.AllBroken {
			draft.ListAllBroken()
		}
		drafts, requests = append(drafts, draft), append(requests, draft.Details...)
	}
	fetchDetails(requests)
	for _, draft := range drafts {
		prompts := a.prompts(ctx, draft, a.signals.Workspace.Project.PromptFile)
		result.Diagnoses = append(result.Diagnoses, draft.Finish(prompts))
	}
	slices.SortStableFunc(result.Diagnoses, diagnosis.WorstFirst)
}
