package summary

import (
	"cmp"
	"slices"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/rules"
	"github.com/agentops/agentops/sources"
)

// WorstSeries is the current series that a reviewer should see first, or nil if there is none. It goes by the release
// check on the latest eval, then by the worst finding, the run's own verdict and the time.
func WorstSeries(r *analyzer.Result) *evals.Series {
	current := r.Signals.Evals.Current()
	if len(current) == 0 {
		return nil
	}
	effects, severities := evalCheckEffects(r), map[string]rules.Severity{}
	for _, f := range r.AllFindings() {
		severities[f.Subject] = max(severities[f.Subject], f.Severity)
	}
	return slices.MaxFunc(current, func(a, b *evals.Series) int {
		return cmp.Or(
			cmp.Compare(effects[a.Name], effects[b.Name]), cmp.Compare(severities[a.Name], severities[b.Name]),
			cmp.Compare(a.Newest().Verdict, b.Newest().Verdict), a.Newest().Time.Compare(b.Newest().Time),
		)
	})
}

// FailsEvalCheck reports whether a series blocks the release check on the latest eval.
func FailsEvalCheck(r *analyzer.Result, series *evals.Series) bool {
	return evalCheckEffects(r)[series.Name] == rules.BlocksRelease
}

// evalCheckEffects gives the worst that the release check on the latest eval holds against each subject.
func evalCheckEffects(r *analyzer.Result) map[string]rules.Release {
	effects := map[string]rules.Release{}
	if r.Readiness != nil {
		for _, f := range r.Readiness.Check(rules.EvalCheck).Findings {
			effects[f.Subject] = max(effects[f.Subject], f.Effect())
		}
	}
	return effects
}

// ReportURL is a run's page in Foundry, if it has one.
func ReportURL(run *evals.Run) string {
	none := &evals.Evaluation{}
	return cmp.Or(cmp.Or(run.CloudEvaluation, none).ReportURL, cmp.Or(run.AzdEvaluation, none).ReportURL)
}

// EvalLinks lists the pages in Foundry that the worst series and the project's files name.
func EvalLinks(r *analyzer.Result) []sources.Link {
	const mostOfAKind = 3
	var links []sources.Link
	add := func(label string, urls ...string) {
		for _, url := range urls[:min(len(urls), mostOfAKind)] {
			if url != "" {
				links = append(links, sources.Link{Label: label, URL: url})
			}
		}
	}
	if series := WorstSeries(r); series != nil {
		add("Foundry evaluation report", ReportURL(series.Newest()))
	}
	tracing := r.Signals.Workspace.Tracing()
	add("Foundry trace replay", tracing.ReplayURLs...)
	add("Foundry evaluation", tracing.EvaluationURLs...)
	if tracing.DatasetsURL != nil {
		add("Foundry datasets", *tracing.DatasetsURL)
	}
	return links
}

// Links lists all the pages that an analysis knows of, each once.
func Links(r *analyzer.Result) []sources.Link {
	links := slices.Clone(r.Signals.Cloud.Links)
	for _, link := range EvalLinks(r) {
		if !slices.Contains(links, link) {
			links = append(links, link)
		}
	}
	return links
}
