package rules

func (tables) UnpinnedAgent() (Rule, []example) {
	return unpinnedAgent, []example{
		{"latest", projectFile("version: 1\nagent: helpdesk:Latest"),
			fires(Warning).at("agentops.yaml", 2).about("helpdesk")},
		{"bare name", projectFile("agent: helpdesk"), fires(Warning).about("helpdesk")},
		{"empty version", projectFile(`agent: "helpdesk: "`), fires(Warning)},
		{"numbered", projectFile("agent: helpdesk:7"), passes},
		{"colon in a URL", projectFile("agent: http://localhost:8080"), notApplicable},
		{"model", projectFile("agent: model:gpt-4o"), notApplicable},
		{"no project file", repository(), notApplicable},
	}
}

func (tables) NoThresholds() (Rule, []example) {
	return noThresholds, []example{
		{"no key", projectFile("agent: a:1"), fires(Warning).at("agentops.yaml", 1)},
		{"all commented out", projectFile("agent: a:1\nthresholds:\n  # coherence: 3"), fires(Warning)},
		{"an empty list", projectFile("dataset: d\nthresholds: []"), fires(Warning)},
		{"no agent or dataset", projectFile("version: 1"), notApplicable},
		{"one", projectFile("thresholds: {coherence: 3}"), passes},
		{"another runner", all(projectFile("agent: a:1"), runBy("promptfoo")), notApplicable},
		{"no project file", repository(), notApplicable},
	}
}

func (tables) ResultsNotIgnored() (Rule, []example) {
	const run = ".agentops/results/latest/results.json"
	ignoring := func(files ...string) given {
		return all(repository(append(files, run, "{}")...), runBy("agentops-local"))
	}
	return resultsNotIgnored, []example{
		{"no ignore file", ignoring(), fires(Warning).about(".agentops/results")},
		{"anchored elsewhere", ignoring(".gitignore", "/results\n"), fires(Warning)},
		{"let back in", ignoring(".gitignore", ".agentops/results/*\n!.agentops/results/latest\n"), fires(Warning)},
		{"UTF-16, which Git cannot read", ignoring(".gitignore", "\xff\xfe*\x00\n\x00"), fires(Warning)},
		{"the parent, from Notepad", ignoring(".gitignore", "\uFEFF.agentops/\r\n"), passes},
		{"a nested file", ignoring(".agentops/.gitignore", "results/**\n"), passes},
		{"inside the folder", ignoring(".agentops/results/.gitignore", "*\n!.gitignore\n"), passes},
		{"unreadable", ignoring(".gitignore", forbidden), notChecked},
		{"no results", repository(), notApplicable},
		{"a revision, which holds no results", all(repository(), runBy("agentops-local")), fires(Warning)},
	}
}

func versionExamples(rule Rule, folder string) (Rule, []example) {
	a, b := ".agentops/"+folder+"/a.yaml", ".agentops/"+folder+"/b.yml"
	return rule, []example{
		{"two without", repository(a, "name: a", b, "nested: {version: 1}"), fires(Warning, Warning).about(a)},
		{"broken", repository(a, "version: ["), fires(Warning)},
		{"versioned, from Notepad", repository(a, "\uFEFFversion: 2\r\n"), passes},
		{"unreadable", repository(a, forbidden), notChecked},
		{"none", repository(), notApplicable},
	}
}

func (tables) UnversionedDataset() (Rule, []example) {
	return versionExamples(unversionedDataset, "datasets")
}

func (tables) UnversionedBundle() (Rule, []example) {
	return versionExamples(unversionedBundle, "bundles")
}

func (tables) MaxTokensUndefined() (Rule, []example) {
	const bundle = ".agentops/bundles/rag.yaml"
	return maxTokensUndefined, []example{
		{"a limit in a comment", repository(bundle, "version: 1\njudge:\n  model: m\n  # max_tokens: 9"),
			fires(Warning).at(bundle, 3)},
		{"nested limit", repository(bundle, "evaluators:\n- {name: a, max_completion_tokens: 9}"), passes},
		{"no model", repository(bundle, "version: 1"), passes},
		{"broken", repository(bundle, "model: ["), notChecked},
		{"only the project file", projectFile("evaluators: [CoherenceEvaluator]"), notApplicable},
	}
}
