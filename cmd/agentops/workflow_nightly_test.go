package main

import (
	"fmt"
	"slices"
	"testing"

	"github.com/agentops/agentops/internal/fakeci"
)

const countsRestored = `runs=$(ls .agentops/results | wc -l) checks=$(wc -l <.agentops/agent/history.jsonl)
echo "restored: $runs runs, $checks checks"
`

// A healthy night fails well under once in a hundred, so four in sixty would be no bad luck. How many teams have none
// at all is for TestHealthyTeamsGetThroughSixtyNights in evals to count.
func TestSixtyNightsWithANoisyJudge(t *testing.T) {
	t.Parallel()
	p := newProject(t, "github")
	p.noisy()
	p.withFoundryAgent("--azure=false --eval '" + writesLatest + "'")
	failed := 0
	for night := range 60 {
		run := p.night()
		if run.Failed {
			failed++
		}
		isOpen := func(issue *fakeci.Post) bool { return issue.State == "open" }
		if slices.ContainsFunc(p.ci.Issues, isOpen) != run.Failed || failed > 3 {
			t.Fatalf("night %d: %d have failed, with the issues %+v\n%s", night, failed, p.ci.Issues, run.Log)
		}
	}

	healthy := p.score
	p.score = func(metric string, row int) float64 { return max(1, healthy(metric, row)-1) }
	p.sh("agentops workflow generate --kinds doctor --force")
	p.ci.Variables["AGENTOPS_EVAL_COMMAND"] = countsRestored + writesLatest
	run := p.night()
	p.fails(run, "regression.groundedness")
	p.has(run.Log, fmt.Sprintf("restored: %d runs, 60 checks", 30+failed))

	// A night that failed is kept too, and takes no sound run's place.
	p.score = healthy
	p.has(p.night().Log, fmt.Sprintf("restored: %d runs, 61 checks", 31+failed))
}

func TestANightWithNoRunFailsAndLosesNothing(t *testing.T) {
	onBothPlatforms(t, func(p *project) {
		p.withFoundryAgent("")
		const writesLogs = "mkdir .agentops/results/logs && echo started >.agentops/results/logs/eval.log"
		p.ci.Variables["AGENTOPS_EVAL_COMMAND"] = writesLatest + " && " + writesLogs
		p.passes(p.night())

		p.ci.Variables["AGENTOPS_EVAL_COMMAND"] = writesLogs
		p.fails(p.night(), "Incomplete")

		p.ci.Variables["AGENTOPS_EVAL_COMMAND"] = countsRestored + writesLatest
		run := p.night()
		p.passes(run)
		p.has(run.Log, "restored: 1 runs")
	})
}

func TestTheNightsShareTheJudgesCache(t *testing.T) {
	onBothPlatforms(t, func(p *project) {
		p.withFoundryAgent("")
		p.ci.Variables["AGENTOPS_EVAL_COMMAND"] = `verdict=.agentops/cache/llm/verdict
			stat -c 'cached at %Y' $verdict || { mkdir -p .agentops/cache/llm && touch -d @1000 $verdict; }
			` + writesLatest
		p.passes(p.night())
		p.has(p.night().Log, "cached at 1000\n")
	})
}

func TestFailedNightsKeepOneIssueUntilTheyRecover(t *testing.T) {
	t.Parallel()
	p := newProject(t, "github").withFoundryAgent("")
	state := func(issues int, state string, comments int) {
		t.Helper()
		newest := p.ci.Issues[len(p.ci.Issues)-1]
		if len(p.ci.Issues) != issues || newest.State != state || len(p.ci.CommentsOn(newest.Number)) != comments {
			t.Fatalf("%d issues and %d comments; the newest is %+v", len(p.ci.Issues), len(p.ci.Comments), newest)
		}
	}
	p.steady(3.4)
	p.fails(p.night(), "regression.groundedness")
	p.fails(p.night(), "regression.groundedness")
	state(1, "open", 0)
	p.has(p.ci.Issues[0].Body, "regression.groundedness")

	p.sh("git checkout -q main && echo 'name: a' | install -D /dev/stdin .agentops/datasets/a.yaml && git add -A && " +
		"git commit -qm a")
	p.fails(p.night())
	state(1, "open", 1)
	p.has(p.ci.Comments[0].Body, "opex.unversioned_dataset")
	p.lacks(p.ci.Comments[0].Body, "regression.groundedness")

	p.sh("git revert --no-edit HEAD")
	p.steady(4.5)
	p.passes(p.night())
	state(1, "closed", 2)

	// Even a job that cannot get Doctor tells someone, once.
	doctor := p.ci.Variables["AGENTOPS_DOCTOR_URL"]
	p.ci.Variables["AGENTOPS_DOCTOR_URL"] = ""
	p.fails(p.night())
	p.fails(p.night())
	state(2, "open", 0)
	p.ci.Variables["AGENTOPS_DOCTOR_URL"] = doctor
	p.passes(p.night())
	state(2, "closed", 1)
}
