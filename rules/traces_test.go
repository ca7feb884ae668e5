package rules

import "github.com/agentops/agentops/sources"

func (tables) NoTraceManifest() (Rule, []example) {
	const promoted = ".agentops/data/trace-regression-june.jsonl"
	return noTraceManifest, []example{
		{"missing", repository(promoted, ""), fires(Warning)},
		{"cut short", repository(promoted, "", sources.TraceManifestFile, `{"version": 1`), fires(Warning)},
		{"no object", repository(promoted, "", sources.TraceManifestFile, "null"), fires(Warning)},
		{"valid", repository(promoted, "", sources.TraceManifestFile, "\uFEFF"+`{"version": 1}`), passes},
		{"unreadable", repository(promoted, "", sources.TraceManifestFile, forbidden), notChecked},
		{"nothing promoted", all(repository(".agentops/data/smoke.jsonl", ""), runBy("agentops-local")), notApplicable},
	}
}

func tracingExamples(rule Rule, setting, lineage string) (Rule, []example) {
	ran, bare := runBy("agentops-local"), projectFile("agent: a:1")
	return rule, []example{
		{"not set", all(bare, ran), fires(Info)},
		{"set", all(projectFile(setting), ran), passes},
		{"in the lineage", all(repository(sources.TraceManifestFile, `{"lineage": {`+lineage+`}}`), ran), passes},
		{"a broken manifest", all(repository(sources.TraceManifestFile, "{"), ran), notChecked},
		{"no runs", bare, notApplicable},
		{"another runner", all(repository(), runBy("deepeval")), notApplicable},
		{"no Foundry", all(bare, ran, sourceIs(sources.FoundryID, sources.Status{State: sources.Skipped})), notChecked},
	}
}

func (tables) NoMultiTurn() (Rule, []example) {
	return tracingExamples(noMultiTurn, "dataset_kind: Multi-Turn", `"multi_turn_rows": 2.0`)
}

func (tables) NoTraceSampling() (Rule, []example) {
	return tracingExamples(noTraceSampling, "observability: {trace_sampling: {enabled: true}}",
		`"sampling_policies": ["errors"]`)
}

func (tables) NoTraceReplay() (Rule, []example) {
	return tracingExamples(noTraceReplay, "observability: {trace_replay_url: https://example.com/t}",
		`"replay_urls": ["https://example.com/t"]`)
}
