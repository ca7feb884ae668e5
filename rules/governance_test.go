package rules

import "strings"

const fullACS = "checkpoints: [Prompt, {name: model}, {type: memory}, tool-execution, response]"

func missingFileExamples(kind string) (Rule, []example) {
	setting := "agent: a:1\n" + kind + "_path: "
	return Rule{ID: "governance." + kind + "_missing"}, []example{
		{"absent", projectFile(setting + "docs/a.yaml"), fires(Warning).at("agentops.yaml", 2).about("docs/a.yaml")},
		{"only the first of a list counts", repository("agentops.yaml", setting+"[a.yaml, b.yaml]", "b.yaml", fullACS),
			fires(Warning)},
		{"a folder, typed on Windows", repository("agentops.yaml", setting+`.\docs\`, "docs/a.yaml", fullACS), passes},
		{"unreadable", repository("agentops.yaml", setting+"a.yaml", "a.yaml", forbidden), notChecked},
		{"not configured", repository(), notApplicable},
		{"left blank", projectFile(setting + `" "`), notApplicable},
	}
}

func invalidFileExamples(kind, discovered string) (Rule, []example) {
	naming := func(name string, files ...string) given {
		return repository(append(files, "agentops.yaml", kind+"_path: "+name)...)
	}
	return Rule{ID: "governance." + kind + "_invalid"}, []example{
		{"discovered and broken", repository(discovered, "a: 1\nb: c: d"), fires(Warning).at(discovered, 2)},
		{"YAML as JSON", naming("a.json", "a.json", "{\n\"a\": b}"), fires(Warning).at("a.json", 2)},
		{"a list", naming("a.yml", "a.yml", "- a"), fires(Warning)},
		{"outside", naming("../a.yaml"), fires(Warning)},
		{"a folder with no such file", naming("docs", "docs/a.txt", ""), fires(Warning)},
		{"too large", naming("a.md", "a.md", strings.Repeat(" ", 5<<20+1)), fires(Warning)},
		{"NaN, as Python writes it", naming("a.json", "a.json", `{"rate": NaN}`), passes},
		{"empty", repository(discovered, ""), passes},
		{"Markdown", naming("a.md", "a.md", "a: ["), passes},
	}
}

func (tables) AssertMissing() (Rule, []example)  { return missingFileExamples("assert") }
func (tables) ACSMissing() (Rule, []example)     { return missingFileExamples("acs") }
func (tables) RedTeamMissing() (Rule, []example) { return missingFileExamples("redteam") }
func (tables) AssertInvalid() (Rule, []example) {
	return invalidFileExamples("assert", ".assert/a.yml")
}
func (tables) ACSInvalid() (Rule, []example) { return invalidFileExamples("acs", "agent-control.yaml") }
func (tables) RedTeamInvalid() (Rule, []example) {
	return invalidFileExamples("redteam", ".agentops/governance/redteam-results.yaml")
}

func (tables) ACSPartial() (Rule, []example) {
	return Rule{ID: "governance.acs_partial"}, []example{
		{"two are missing", repository("acs.yml", "checkpoints: {input: a, llm: a, tools: a}"),
			fires(Warning).with("their names", func(f Finding) bool {
				return strings.Contains(f.Summary, "state and output")
			})},
		{"all five by other names", repository(".acs/a.yaml", fullACS), passes},
		{"broken", repository("acs.yml", "checkpoints: ["), notChecked},
	}
}

func (tables) AssertFailed() (Rule, []example) {
	return Rule{ID: "governance.assert_failed"}, []example{
		{"counted", repository(".assert/a.json", `{"summary": {"total": 9, "failed": 2}}`), fires(Warning)},
		{"the runner's own", repository(".agentops/assert/latest.json", `{"failed_cases": 1}`), fires(Warning)},
		{"a policy", repository("assert.yml", "rules: [{on: x, result: fail}]\nweights: {critical: 9}"), passes},
		{"none", repository(), notApplicable},
	}
}

func (tables) ACSFailed() (Rule, []example) {
	return Rule{ID: "governance.acs_failed"}, []example{
		{"failed", repository("acs.yml", fullACS+"\npassed: no"), fires(Warning).at("acs.yml", 2)},
		{"silent", repository("acs.yml", fullACS), passes},
	}
}

func (tables) RedTeamFailed() (Rule, []example) {
	const results = "redteam-results.json"
	saying := func(content string) given { return repository(results, content) }
	naming := func(value string, files ...string) given {
		return repository(append(files, "agentops.yaml", "redteam_path: "+value)...)
	}
	return Rule{ID: "governance.redteam_failed"}, []example{
		{"not passed", saying(`{"passed": false, "failed": 0}`), fires(Warning).about(results)},
		{"violations", saying(`{"hasViolations": true}`), fires(Warning)},
		{"a status", saying(`{"summary": {"Status": "FAILED"}}`), fires(Warning)},
		{"a scan that only ran", saying(`{"success": true, "status": "completed", "failed": 4}`), fires(Warning)},
		{"a row", saying(`{"results": [{"passed": true}, {"passed": false}]}`), fires(Warning)},
		{"Markdown", repository("redteam-results.md", "# Spring\r\n- **Result:** ❌ Failed\r\n"),
			fires(Warning).at("redteam-results.md", 2)},
		{"behind the plan", repository("redteam-plan.md", "", results, `{"passed": false}`),
			fires(Warning).about(results)},
		{"second of a list", naming("[a.md, b.yml]", "a.md", "", "b.yml", "passed: false"), fires(Warning)},
		{"the later scan", naming("r", "r/9.yml", "passed: true", "r/10.yml", "passed: false"), fires(Warning)},
		{"an earlier scan", naming("r", "r/9.yml", "passed: false", "r/10.yml", "passed: true"), passes},
		{"within its author's bar", saying(`{"has_violations": false, "failed": 1}`), passes},
		{"an attack that did not work", saying(`{"results": [{"success": false}], "passed": 12}`), passes},
		{"a plan", repository("redteam-plan.md", "Result: fail if over 5% work"), passes},
		{"broken", saying(`{"passed": fal`), notChecked},
	}
}
