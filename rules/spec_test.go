package rules

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

const tasksFile = "specs/001-refunds/tasks.md"

func specSettings(change func(*SpecConfig)) given {
	return func(_ *testing.T, in *Inputs) { change(&in.Config.OperationalExcellence.Specs) }
}

// notesOn is an AGENTS.md beside a project with a dataset that has context.
func notesOn(notes string, files ...string) given {
	return repository(append([]string{
		"AGENTS.md", notes, "agentops.yaml", "agent: support:3\ndataset: evals/smoke.jsonl",
		"evals/smoke.jsonl", `{"input": "a", "context": ""}` + "\n" + `{"input": "b", "context": "c"}`,
	}, files...)...)
}

func (tables) SpecMissing() (Rule, []example) {
	const scaffold = ".specify/templates/spec-template.md"
	return specMissing, []example{
		{"only templates", repository(scaffold, "", "specs/_template/spec.md", ""), fires(Warning)},
		{"a folder for a file", repository("AGENTS.md/a", ""),
			fires(Warning).with("its absolute path", func(f Finding) bool {
				return strings.Contains(fmt.Sprint(f.Evidence), filepath.FromSlash("/agent/AGENTS.md"))
			})},
		{"a feature about templates", repository(scaffold, "", "specs/007-email-templates/spec.md", ""), passes},
		{"another format", repository(scaffold, "", "CLAUDE.md", ""), passes},
		{"unreadable", repository(".specify/spec.md", forbidden), notChecked},
		{"detector off", all(specSettings(func(c *SpecConfig) { c.Detectors = []string{"agents-md"} }),
			repository(scaffold, "")), notApplicable},
		{"all off", all(specSettings(func(c *SpecConfig) { c.Enabled = false }), repository(scaffold, "")),
			notApplicable},
	}
}

func (tables) TasksStale() (Rule, []example) {
	const open = "- [ ] Add refunds\n"
	return tasksStale, []example{
		{"one for each file", repository(tasksFile, "# Tasks\r\n\r\n"+open+open, "AGENTS.md", "1. [ ] Ship"),
			fires(Warning, Warning).at(tasksFile, 3)},
		{"a copy counts once", repository("AGENTS.md", open, "CLAUDE.md", open), fires(Warning)},
		{"within the limit",
			all(specSettings(func(c *SpecConfig) { c.StaleAfterDays = 40 }), repository(tasksFile, open)), passes},
		{"nested past the limit", repository(tasksFile, strings.Repeat("- ", 501)+open), notChecked},
		{"all done", repository(tasksFile, "- [X] Add refunds"), passes},
		{"boxes in a plan", repository("specs/001/plan.md", open), passes},
		{"examples", repository(tasksFile, "```\n"+open+"```\n<!--\n"+open+"-->\n\n    "+open), passes},
		{"a contributor's checklist", repository("AGENTS.md",
			"## PR checklist\n### Tests\n"+open+"## Rules\n**Before you commit:**\n"+open), passes},
		{"tasks after a checklist", repository("AGENTS.md", "## Review checklist\n"+open+"## Roadmap\n"+open),
			fires(Warning).at("AGENTS.md", 4)},
		{"a checklist that is done once", repository("AGENTS.md", "## Checklist before launch\n"+open), fires(Warning)},
		{"lines that end in CR", repository(tasksFile, "# Tasks\r\r- [ ] Add refunds\r"),
			fires(Warning).at(tasksFile, 3)},
	}
}

func (tables) TasksOrphaned() (Rule, []example) {
	done := func(task string, files ...string) given {
		return repository(append(files, tasksFile, "- [x] T1 "+task)...)
	}
	return tasksOrphaned, []example{
		{"each path once", done("Add `src/a.py`,\n  **src/b.tsx** and src/a.py."),
			fires(Warning, Warning).about("src/a.py").at(tasksFile, 1)},
		{"underscores are not emphasis", done("Add src/__init__.py"), fires(Warning).about("src/__init__.py")},
		{"half a folder name", done("Add src/a.py", "mysrc/a.py", ""), fires(Warning)},
		{"with a line", done("Fix [it](src/a.py:12)"), fires(Warning).about("src/a.py")},
		{"in Chinese", done("建立src/a.py檔案"), fires(Warning).about("src/a.py")},
		{"there", done(`Add ./src/a.py and src\b.ts`, "src/a.py", "", "src/b.ts", ""), passes},
		{"as a suffix", done("Add tools/a.py", "backend/src/tools/a.py", ""), passes},
		{"no folder", done("Add a.py"), passes},
		{"not ticked", repository(tasksFile, "- [x] Done\n  - [ ] Add src/a.py"), passes},
		{"addresses",
			done("See https://example.com/a/b.md, example.com/a/b.md, /api/openapi.json and ~/.config/a.json"), passes},
		{"patterns", done("Add src/*.py, **/index.js, src/<name>/a.py, {id}/a.json, app/[id]/page.tsx and " +
			"src/.../a.py"), passes},
		{"prose with a slash", done("Set up TypeScript/Node.js and update spec.md/plan.md"), passes},
		{"a choice", done("Test in tests/a.ts (or __tests__/a.ts), e.g. docs/a.md", "tests/a.ts", ""), passes},
		{"a removal", done("[P] Delete the old src/a.py\n- [x] Add a module, and remove src/b.py"), passes},
		{"a move must arrive", done("Move src/a.py to lib/a.py"), fires(Warning).about("lib/a.py")},
		{"a feature that removes", done("Add the delete endpoint in src/a.py"), fires(Warning)},
		{"skipped", done("Write docs/a.md (SKIPPED: no docs)"), passes},
		{"built", done("Build dist/a.js and node_modules/a/b.js", ".gitignore", "dist/"), passes},
		{"in a submodule", done("Patch vendor/sdk/a.py", ".gitmodules", "[submodule \"sdk\"]\npath = vendor/sdk"),
			passes},
	}
}

func (tables) EvaluatorDrift() (Rule, []example) {
	const notes = "Scored by `RetrievalEvaluator`."
	return evaluatorDrift, []example{
		{"not listed", notesOn("# A\n\n"+notes, "agentops.yaml", "evaluators: [{name: CoherenceEvaluator}]"),
			fires(Warning).at("AGENTS.md", 3)},
		{"not implied", notesOn("| TaskAdherenceEvaluator/SimilarityEvaluator | FluencyEvaluator |"),
			fires(Warning, Warning)},
		{"implied by a later row", notesOn(notes), passes},
		{"implied by a threshold", notesOn("F1ScoreEvaluator", "agentops.yaml", "thresholds: {f1_score: 0.5}"), passes},
		{"in a bundle, by its metric",
			repository("AGENTS.md", notes, ".agentops/bundles/a.yaml", "evaluators: [builtin.retrieval]"), passes},
		{"a model has no retrieval", notesOn(notes, "agentops.yaml", "agent: model:gpt-4o\ndataset: evals/smoke.jsonl"),
			fires(Warning)},
		{"no class", notesOn("An Evaluator, myEvaluator, and <!-- AnEvaluator -->"), passes},
		{"a remote dataset", notesOn(notes, "agentops.yaml", "dataset: https://a.blob.core.windows.net/b/c.jsonl"),
			notChecked},
		{"an empty dataset", notesOn(notes, "evals/smoke.jsonl", ""), notChecked},
		{"a broken dataset", notesOn(notes, "evals/smoke.jsonl", "{"), notChecked},
		{"nothing to compare with", repository("AGENTS.md", notes), notApplicable},
	}
}

func (tables) DatasetDrift() (Rule, []example) {
	return datasetDrift, []example{
		{"a jsonl name", notesOn("Run on `refunds.jsonl`."), fires(Warning).about("refunds.jsonl")},
		{"in the data folder", notesOn("See .agentops/data/refunds.jsonl"), fires(Warning)},
		{"YAML that is called one", notesOn("The datasets are `a.yaml` and `b.yml`. `c.yaml` is our dataset."),
			fires(Warning, Warning, Warning)},
		{"where it lives", notesOn("The dataset is kept in `a.yaml`."), fires(Warning)},
		{"ignored by Git", notesOn("Run on `a.jsonl`.", ".gitignore", "*.jsonl"), fires(Warning)},
		{"the configured one", notesOn("Run on `smoke.jsonl`."), passes},
		{"a remote one", notesOn("Run on `c.jsonl`.", "agentops.yaml",
			"dataset: https://a.blob.core.windows.net/b/c.jsonl"), passes},
		{"elsewhere in the workspace", notesOn("Run on `b.jsonl`.", "tests/b.jsonl", ""), passes},
		{"other YAML", notesOn("Mount the dataset in `compose.yml`. Pick a dataset. `mkdocs.yml` builds the site."),
			passes},
		{"logs", notesOn("Read `history.jsonl` and logs/audit.jsonl; all are *.jsonl or `.jsonl` files."), passes},
		{"no datasets at all", repository("AGENTS.md", "Run on `refunds.jsonl`."), notApplicable},
	}
}

func (tables) AgentDrift() (Rule, []example) {
	return agentDrift, []example{
		{"an older version", notesOn("We ship `support:2`."), fires(Warning).about("support:2")},
		{"called the agent", notesOn("**Agent**: billing:3"), fires(Warning)},
		{"called so afterwards", notesOn("`billing:3` is the production agent."), fires(Warning)},
		{"against run.yaml", repository("AGENTS.md", "support:2", "run.yaml",
			"target: {endpoint: {agent_id: 'support:3'}}"), fires(Warning)},
		{"a hosted agent", notesOn("support:2", "agentops.yaml",
			"agent: https://a.services.ai.azure.com/agents/support/versions/3"), fires(Warning)},
		{"its history", notesOn("`support:3` replaced `support:2`."), passes},
		{"other colons", notesOn("The agent runs on `python:3.12` at localhost:8080. Test the agent. node:20 runs " +
			"`npm run support:unit`."), passes},
		{"beside the agent", notesOn("Start redis:7 and the agent. Stop the agent or node:20."), passes},
		{"an endpoint", notesOn("The agent is support:2.", "agentops.yaml", "agent: https://example.com/chat"),
			notApplicable},
	}
}
