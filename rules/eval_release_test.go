package rules

import (
	"testing"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/fakerun"
	"github.com/agentops/agentops/sources"
)

func (tables) NoEvalEvidence() (Rule, []example) {
	project := func(_ *testing.T, in *Inputs) { in.Workspace.Project.Present = true }
	cloudRun := withRuns(fineRun(1, func(run *evals.Run) {
		run.File, run.CloudEvaluation = "", &evals.Evaluation{EvalID: "e1"}
	}))
	cloudUnread := func(_ *testing.T, in *Inputs) { in.Cloud.RunsUnread = "403" }
	disabled := func(_ *testing.T, in *Inputs) {
		in.Status[sources.ResultsID] = sources.Status{State: sources.Disabled}
	}
	return noEvalEvidence, []example{
		{"a run", all(requiringEval, withRuns(fineRun(1))), passes},
		{"not an agent project", withRuns(), notApplicable},
		{"no run", project, fires(Warning)},
		{"a baseline is no run", all(project, withRuns(fineRun(1, fakerun.Committed))), fires(Warning)},
		{"runs are switched off", all(project, disabled), fires(Warning).saying("results_history")},
		{"required anywhere", requiringEval, fires(Critical)},
		{"a cloud run", cloudRun, passes},
		{"which does not meet the demand", all(requiringEval, cloudRun), fires(Critical)},
		{"cloud runs could not be read", all(project, cloudUnread), notChecked},
	}
}

func (tables) LatestEvalFailed() (Rule, []example) {
	failed := fakerun.Verdict(evals.VerdictFailed)
	floor := func(metric string, value float64) []evals.Threshold {
		return []evals.Threshold{{Metric: metric, Operator: ">=", Value: value}}
	}
	loosened := func(metric string, value float64) given {
		return judgedAgainst(sources.Base{Ref: "main", Overridden: floor(metric, value)})
	}
	scoresOnly := func(hoursAgo float64, options ...fakerun.Option) *evals.Run {
		options = append(options, fakerun.Verdict(evals.VerdictUnknown), fakerun.Target(evals.Target{}))
		return fineRun(hoursAgo, options...)
	}
	otherSuite := scoredRun(2, "fluency", scoreRows(5, 4), fakerun.Dataset("style.jsonl"))
	return latestEvalFailed, []example{
		{"only an earlier run failed", withRuns(fineRun(2, failed), fineRun(1)), passes},
		{"failed", withRuns(fineRun(1, failed, func(run *evals.Run) { run.Thresholds = floor("coherence", 4.5) })),
			fires(Critical).saying("coherence is 4 (needs >=4.5)")},
		{"in another suite", withRuns(fineRun(2, failed, fakerun.Dataset("tools.jsonl")), fineRun(1)), fires(Critical)},
		{"some rows failed", withRuns(fineRun(1, fakerun.Verdict(evals.VerdictSomeRowsFailed))), fires(Warning)},
		{"no verdict", withRuns(fineRun(1, fakerun.Verdict(evals.VerdictUnknown))), notChecked},
		{"no verdict, from a runner that only scores",
			withRuns(scoresOnly(9, fakerun.Committed), scoresOnly(1)), passes},
		{"and nothing to compare with", withRuns(scoresOnly(1)), notChecked},
		{"under the base's threshold", all(loosened("coherence", 4.5), withRuns(fineRun(1))),
			fires(Critical).saying("main")},
		{"known failures", withRuns(passRun(9, 0, 2, fakerun.Committed), passRun(1, 0, 2)), passes},
		{"new ones, for which the comparison speaks", withRuns(passRun(9, 0, 0, fakerun.Committed), passRun(1, 0, 4)),
			passes},
		{"unless it is told not to", all(configured(func(c *Config) { c.Regression.Metrics = []string{"tone"} }),
			withRuns(passRun(9, 0, 0, fakerun.Committed), passRun(1, 0, 4))), fires(Warning)},
		{"failures with no baseline", withRuns(passRun(1, 0, 2)), fires(Warning).saying("known failures")},
		{"a hard benchmark", withRuns(passRun(9, 0, 7, fakerun.Committed), passRun(1, 0, 9)), passes},
		{"a collapse", withRuns(passRun(9, 0, 2, fakerun.Committed), passRun(1, 0, 8)), fires(Critical)},
		{"which repeating does not make known",
			withRuns(passRun(4, 0, 0), passRun(3, 0, 0), passRun(2, 0, 8), passRun(1, 0, 8)),
			fires(Critical)},
		{"on it", all(loosened("coherence", 4), withRuns(fineRun(1))), passes},
		{"without its metric", all(loosened("fluency", 3), withRuns(fineRun(1))),
			fires(Critical).saying("fluency is missing")},
		{"which its runner never had",
			all(loosened("fluency", 3), withRuns(fineRun(1, fakerun.Target(evals.Target{})))), passes},
		{"which another suite measures", all(loosened("fluency", 3), withRuns(otherSuite, fineRun(1))), passes},
	}
}

func (tables) NoBaseline() (Rule, []example) {
	failed, tools := fakerun.Verdict(evals.VerdictFailed), fakerun.Dataset("tools.jsonl")
	inFile := func(name string) fakerun.Option { return func(run *evals.Run) { run.File = name } }
	inFolder := func(_ *testing.T, in *Inputs) { in.Evals.Folder = ".agentops/results" }
	return noBaseline, []example{
		{"the newest needs no name", all(withRuns(fineRun(1)), inFolder), fires(Warning).saying("accept' and")},
		{"another suite does", all(withRuns(fineRun(9, fakerun.Committed), fineRun(2, tools), fineRun(1)), inFolder),
			fires(Warning).saying("accept .agentops/results/2027-01-15T10")},
		{"as does a file elsewhere", all(withRuns(fineRun(1, inFile("out.json"))), inFolder),
			fires(Warning).saying("accept out.json'")},
		{"unless a shell would act on it", withRuns(fineRun(1, inFile("a$(b).json"))),
			fires(Warning).saying("accept RUN'")},
		{"a run in Foundry", withRuns(fineRun(1, inFile(""))), fires(Warning).saying("cannot be accepted")},
		{"rolling", scoreHistory("coherence", 4, 4, 4), passes},
		{"of harms alone", scoreHistory("violence", 0, 0, 0), passes},
		{"committed", withRuns(fineRun(9, fakerun.Committed), fineRun(1)), passes},
		{"in the run",
			withRuns(fineRun(1, func(run *evals.Run) { run.Comparison = map[string]float64{"coherence": 4} })), passes},
		{"two runs", scoreHistory("coherence", 4, 4), fires(Warning).saying("takes 3 runs")},
		{"earlier runs all failed", withRuns(fineRun(3, failed), fineRun(2, failed), fineRun(1)),
			fires(Warning).saying("no earlier run is fit")},
		{"committed for another suite",
			withRuns(fineRun(9, fakerun.Committed), fineRun(2), fineRun(1, tools, fakerun.From(50))),
			fires(Warning).saying("tools.jsonl")},
		{"with other metrics", withRuns(scoredRun(9, "fluency", scoreRows(4, 10), fakerun.Committed), fineRun(1)),
			fires(Warning)},
	}
}

func (tables) EvalTargetMismatch() (Rule, []example) {
	configures := func(kind, version string) given {
		return func(_ *testing.T, in *Inputs) {
			in.Workspace.Project.Agent = evals.Target{Kind: kind, Name: "support", Version: version}
			in.Workspace.Project.AgentAt = sources.Location{File: "agentops.yaml", Line: 2}
		}
	}
	nine := configures("foundry_prompt", "9")
	of := func(name, version string) given { return withRuns(fineRun(1, fakerun.Agent(name, version))) }
	return evalTargetMismatch, []example{
		{"the same", all(nine, of("support", "9")), passes},
		{"a candidate", all(nine, of("support", "10")), passes},
		{"no version to compare", all(configures("foundry_prompt", "latest"), of("support", "1")), passes},
		{"one of two suites", all(nine,
			withRuns(fineRun(2, fakerun.Agent("support", "9")), fineRun(1, fakerun.Agent("billing", "9")))), passes},
		{"an older version", all(nine, of("support", "8")), fires(Warning).at("agentops.yaml", 2).saying("support:8")},
		{"another agent", all(nine, of("billing", "9")), fires(Warning)},
		{"required", all(nine, requiringEval, of("billing", "9")), fires(Critical)},
		{"a runner that records no agent", all(nine, withRuns(fineRun(1, fakerun.Target(evals.Target{})))), notChecked},
		{"which excuses no older version", all(nine, withRuns(fineRun(2, fakerun.Agent("support", "8")),
			fineRun(1, fakerun.Target(evals.Target{})))), fires(Warning)},
		{"not a Foundry agent", all(configures("http_json", ""), of("billing", "9")), notApplicable},
	}
}
