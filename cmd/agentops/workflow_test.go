package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/agentops/agentops/internal/fakeci"
)

// withPromptfoo is a team with no Azure, which follows what init prints. It returns the commit of Doctor's source.
func (p *project) withPromptfoo(pinned bool) string {
	p.Helper()
	commit := strings.TrimSpace(p.sh(`git init -q "$STATE/source" && cd "$STATE/source"
		install -D "$STAND_INS/doctor" cmd/agentops/built
		git add -A && git commit -qm doctor && git rev-parse HEAD`))
	source := "file://" + p.state + "/source"
	if pinned {
		source += "#" + commit
		p.sh(`git -C "$STATE/source" commit -q --allow-empty -m later`)
	}
	p.sh(`echo 'providers: [echo]' >promptfooconfig.yaml && echo 'Be kind.' >prompt.txt
		echo '{"devDependencies": {"promptfoo": "1"}}' >package.json
		echo '{}' >package-lock.json && mkdir node_modules
		agentops init --no-prompt | grep -o 'agentops .*' |
			sed 's|GIT_URL|` + source + ` -p ` + p.platform + `|' | bash -e
		git add -A && git commit -qm gate && git checkout -qb change`)
	return commit
}

func TestATeamWithoutAzureIsGatedOnTheFirstPush(t *testing.T) {
	onBothPlatforms(t, func(p *project) {
		commit := p.withPromptfoo(true)
		run := p.push()
		p.passes(run)
		p.has(run.Log, "built Doctor at "+commit, "npm ci")
		p.passes(p.night())

		p.sh("echo 'Be rude.' >prompt.txt && git commit -qam rude")
		run = p.push()
		p.fails(run, "regression.")
		p.has(p.comment(), "regression.")
		p.lacks(run.Log, "built Doctor")

		fork := p.pullRequest(fakeci.PullRequest{Fork: true})
		p.passes(fork, "The agent was not evaluated")
		p.lacks(fork.Log, "npm ci")
		if run.SignedIn {
			p.Error("signed in to Azure")
		}
	})
}

func TestWithNoCommitToPinTheNewestIsBuiltOnce(t *testing.T) {
	onBothPlatforms(t, func(p *project) {
		commit := p.withPromptfoo(false)
		p.has(p.push().Log, "built Doctor at "+commit)
		run := p.push()
		p.passes(run)
		p.lacks(run.Log, "built Doctor")
	})
}

func TestAPrivateSourceIsReachedThroughASecret(t *testing.T) {
	onBothPlatforms(t, func(p *project) {
		p.withPromptfoo(true)
		p.sh(`mv "$STATE/source" "$STATE/private"`)
		run := p.push()
		p.fails(run)
		p.has(run.Log, "needs the secret AGENTOPS_DOCTOR_SOURCE")
		p.ci.Secrets = map[string]string{"AGENTOPS_DOCTOR_SOURCE": "file://" + p.state + "/private"}
		p.passes(p.push())
	})
}

func TestPullRequestKeepsOneCommentThroughRedAndGreen(t *testing.T) {
	onBothPlatforms(t, func(p *project) {
		p.withFoundryAgent("").steady(3.4)
		const copied = "<!-- agentops-doctor --> said somebody"
		if p.github {
			for range 150 { // more than a page
				p.ci.AddComment("somebody", copied)
			}
		}
		run := p.push()
		p.fails(run, "regression.groundedness")
		p.has(p.comment(), "regression.groundedness")
		p.has(p.sh("ls "+run.Artifact), "report.md", "report.html")
		if p.github {
			p.has(run.Log, "\n::error ")
			p.has(p.ci.Comments[0].Body, copied)
		}

		p.steady(4.5)
		p.passes(p.push())
		p.has(p.comment(), "Pass")
		p.lacks(p.comment(), "regression.groundedness")
	})
}

func TestPullRequestNeedsARunOfItsOwn(t *testing.T) {
	onBothPlatforms(t, func(p *project) {
		p.withFoundryAgent("")
		p.sh("git add --force .agentops/results && git commit -qm 'a good run'")
		p.ci.Variables["AGENTOPS_EVAL_COMMAND"] = "true"
		p.fails(p.push(), "wrote no results")
		p.has(p.comment(), "wrote no results")
	})
}

func TestLowScoresAreDoctorsToWeighButADeathFailsTheJob(t *testing.T) {
	onBothPlatforms(t, func(p *project) {
		p.withFoundryAgent("")
		p.ci.Variables["AGENTOPS_EVAL_COMMAND"] = writesLatest + "; exit 100"
		p.passes(p.push())
		p.ci.Variables["AGENTOPS_EVAL_COMMAND"] = writesLatest + "; kill -KILL $$"
		p.fails(p.push(), "Incomplete")
	})
}

func TestWrongVariablesAreNamed(t *testing.T) {
	onBothPlatforms(t, func(p *project) {
		p.withFoundryAgent("")
		p.sh("mkdir plain && agentops workflow generate --dir plain --kinds pr -p " + p.platform +
			" && touch plain/file && git add -A && git commit -qm plain")
		p.store("empty", "")
		p.passes(p.push())
		for _, wrong := range []struct{ suffix, variable, value, message string }{
			{"", "AGENTOPS_DOCTOR_URL", "", "AGENTOPS_DOCTOR_URL: set this variable"},
			{"", "AGENTOPS_DOCTOR_URL", "file://" + p.state + "/empty", "must give the binary itself"},
			{"", "AGENTOPS_DOCTOR_SHA256", strings.Repeat("0", 64), "did NOT match"},
			{"-plain", "AGENTOPS_EVAL_COMMAND", "", "AGENTOPS_EVAL_COMMAND: set this variable"},
		} {
			if p.github && wrong.suffix != "" {
				p.has(p.comment(), "Doctor could not be installed")
			}
			right := p.ci.Variables[wrong.variable]
			p.suffix, p.ci.Variables[wrong.variable] = wrong.suffix, wrong.value
			run := p.push()
			p.fails(run)
			p.has(run.Log, wrong.message)
			p.ci.Variables[wrong.variable] = right
		}
	})
}

func TestBrokenSettingsStillGetAComment(t *testing.T) {
	onBothPlatforms(t, func(p *project) {
		p.withFoundryAgent("")
		p.sh("echo 'agent: [' >agentops.yaml && git commit -qam broken")
		p.fails(p.push(), "Incomplete")
		p.has(p.comment(), "Incomplete", "agentops.yaml")
	})
}

func TestPullRequestsWithoutSecretsAreCheckedButNotEvaluated(t *testing.T) {
	onBothPlatforms(t, func(p *project) {
		p.withFoundryAgent("--doctor-gate warning")
		// Forks get no variables on GitHub, and --doctor-url takes no file.
		p.sh(`sed -i "s|vars.AGENTOPS_DOCTOR_URL }}|'file://$STAND_INS/doctor' }}|" ` + p.file("pr") + `
			git add --force . && git commit -qm 'a run of its own'`)
		p.ci.Variables["AGENTOPS_EVAL_COMMAND"] = "exit 1"
		authors := []fakeci.PullRequest{{Fork: true}}
		if p.github {
			authors = append(authors, fakeci.PullRequest{Dependabot: true})
		}
		for _, author := range authors {
			run := p.pullRequest(author)
			p.passes(run, "The agent was not evaluated")
			p.lacks(run.Log, "::warning", "type=warning")
			if run.SignedIn || p.comment() != "" {
				p.Errorf("%+v: signed in or commented", author)
			}
		}
		p.sh("sed -i s/support:3/support:latest/ agentops.yaml && git commit -qam unpin")
		p.fails(p.pullRequest(authors[0]), "opex.unpinned_agent")
	})
}

func TestOnlyAMaintainerAcceptsALowerBaseline(t *testing.T) {
	onBothPlatforms(t, func(p *project) {
		p.withFoundryAgent("").steady(3.4)
		p.commitBaseline()
		p.fails(p.push(), "regression.groundedness", "accept-gate-changes")
		if !p.github {
			p.passes(p.start("pr", fakeci.Event{
				Branch: "change", PullRequest: &fakeci.PullRequest{Target: "main", ByHand: true},
				Variables: map[string]string{"AGENTOPS_ACCEPT_GATE_CHANGES": "true"},
			}))
			p.has(p.comment(), "Pass")
			return
		}

		const accept = "accept-gate-changes"
		p.ci.Roles = map[string]string{"owner": "admin", "author": "write"}
		for _, event := range []struct {
			action, pushed, labeller string
			accepted                 bool
		}{
			{"labeled", "11:00", "owner", true},
			{"labeled", "11:00", "author", false},
			{"labeled", "11:00", "stranger", false},
			{"synchronize", "13:00", "owner", false},
			{"labeled", "13:00", "owner", false},     // another label overtook the run of the push
			{"synchronize", "11:00", "owner", false}, // a forced push back to a commit from before the label
		} {
			p.ci.Events = []fakeci.LabelEvent{
				labelEvent("labeled", accept, event.labeller, "12:00"), labelEvent("labeled", "docs", "owner", "15:00"),
			}
			p.ci.Runs, p.ci.Removed = []fakeci.WorkflowRun{{Time: at("15:01")}, {Time: at(event.pushed)}}, nil
			run := p.pullRequest(fakeci.PullRequest{Action: event.action, Labels: []string{"docs", accept}})
			if run.Failed == event.accepted || slices.Contains(p.ci.Removed, accept) == event.accepted {
				p.Errorf("%+v: failed is %v\n%s", event, run.Failed, run.Log)
			}
		}

		// A run that is repeated still shows the label that has since been taken off.
		p.ci.Events = []fakeci.LabelEvent{
			labelEvent("labeled", accept, "owner", "12:00"), labelEvent("unlabeled", accept, "owner", "12:30"),
		}
		p.fails(p.pullRequest(fakeci.PullRequest{Action: "labeled", Labels: []string{accept}}),
			"regression.groundedness")
	})
}

func at(clock string) string { return "2027-01-01T" + clock + ":00Z" }

func labelEvent(event, label, actor, clock string) fakeci.LabelEvent {
	return fakeci.LabelEvent{
		Event: event, Label: fakeci.Label{Name: label}, Actor: fakeci.Account{Login: actor}, Time: at(clock),
	}
}

func TestARunQueuedByHandFindsItsTarget(t *testing.T) {
	t.Parallel()
	p := newProject(t, "azure-devops").withFoundryAgent("")
	p.sh("git branch release main && git checkout -q main")
	p.steady(3.4)
	p.commitBaseline()
	p.sh("git branch -m main trunk && git checkout -q change && git commit -q --allow-empty -m work && git " +
		"checkout -q trunk")

	// The default branch has accepted the lower score, and the pull request's target has not.
	p.fails(p.pullRequest(fakeci.PullRequest{Target: "release", ByHand: true}), "regression.groundedness")
	p.passes(p.start("pr", fakeci.Event{Branch: "change"}))
}

func TestAnAgentInASubfolderHasPipelinesOfItsOwn(t *testing.T) {
	onBothPlatforms(t, func(p *project) {
		p.withFoundryAgent("").suffix = "-agents-my-bot"
		p.sh(`git checkout -q main && mkdir -p "agents/my bot" && git mv .agentops agentops.yaml "agents/my bot"
			agentops workflow generate --dir "agents/my bot" --kinds pr,doctor --platform ` + p.platform + `
			git add -A && git commit -qm move && git checkout -qB change`)
		p.passes(p.night())
		p.steady(3.4)
		p.fails(p.push(), "regression.groundedness")
		p.has(p.comment(), "<!-- agentops-doctor (agents/my bot) -->")

		p.sh(`git mv "agents/my bot" agents/new && ln -s new "agents/my bot" && git add -A && git commit -qm link`)
		run := p.push()
		p.fails(run, "Doctor did not finish")
		p.has(run.Log, "must be a folder, not a link")
	})
}

func TestTheEvalGetsAzureTokensAfterASlowSetUpAndLater(t *testing.T) {
	onBothPlatforms(t, func(p *project) {
		p.sh(`echo '{}' >package.json`)
		p.withFoundryAgent("")
		const token = "az account get-access-token"
		p.ci.Variables["AGENTOPS_EVAL_COMMAND"] = token + " && " + writesLatest
		run := p.push()
		p.passes(run)
		p.has(run.Log, "npm install")

		// The assertion expires while the eval runs, whose next token has to wait for the renewal.
		p.sh("sed -i 's/--every 4m/--every 20ms/' " + p.file("pr"))
		p.ci.Variables["AGENTOPS_EVAL_COMMAND"] = `rm "$FAKE_AZ_ASSERTION"
			timeout 30 sh -c 'until ` + token + `; do sleep 0.05; done' && ` + writesLatest
		p.passes(p.push())
	})
}

func TestTheEvalFindsNoTokenOfTheJobAndNoKeyThatIsNotSet(t *testing.T) {
	onBothPlatforms(t, func(p *project) {
		p.sh(`echo '{"dependencies": {"openai": "6"}}' >package.json`)
		p.withFoundryAgent("")
		const findsToken = `grep -q job-token .git/config || [ -n "$GH_TOKEN$SYSTEM_ACCESSTOKEN$OPENAI_API_KEY" ]`
		p.ci.Variables["AGENTOPS_EVAL_COMMAND"] = findsToken + " || { " + writesLatest + "; }"
		p.passes(p.push())
	})
}

func TestPipelinesOfTheFirstVersionStillWork(t *testing.T) {
	onBothPlatforms(t, func(p *project) {
		p.withFoundryAgent("")
		p.sh(`git checkout -q main && cp "$STAND_INS/v1/` + p.platform + `"/* "$(dirname ` + p.file("pr") + `)"
			git commit -qam 'first version' && git checkout -qB change`)
		p.ci.Variables["AZURE_AI_FOUNDRY_PROJECT_ENDPOINT"] = "http://127.0.0.1:9/dev"
		p.ci.Variables["AGENTOPS_DEPLOY_PROJECT_ENDPOINT"] = "http://127.0.0.1:9/prod"
		for _, start := range []func() fakeci.Run{p.push, p.night, p.night, p.release} {
			p.passes(start())
		}
		p.steady(3.4)
		for _, start := range []func() fakeci.Run{p.push, p.night, p.release} {
			p.fails(start(), "regression.groundedness")
		}
		p.has(p.comment(), "regression.groundedness")

		// What those nights kept opens in the pipeline that replaces theirs.
		p.sh("git checkout -q main && agentops workflow generate --force --kinds doctor -p " + p.platform)
		p.steady(4.5)
		p.ci.Variables["AGENTOPS_EVAL_COMMAND"] = countsRestored + writesLatest
		run := p.night()
		p.passes(run)
		p.has(run.Log, "restored: 3 runs, 3 checks")
	})
}

func TestTheActionRunsTheEvalAndComments(t *testing.T) {
	t.Parallel()
	p := newProject(t, "github").withFoundryAgent("")
	p.store("workflow.yml", `on: pull_request
jobs:
  gate:
    permissions: {contents: read, pull-requests: write}
    steps:
      - {uses: actions/checkout@v7, with: {fetch-depth: 0}}
      - uses: ./
        with: {base-ref: origin/main, eval: "${{ vars.AGENTOPS_EVAL_COMMAND }}", comment: "${{ vars.COMMENT }}"}
`)
	p.sh(`cp "$STAND_INS/../../action.yml" . && install -D "$STAND_INS/doctor" cmd/agentops/built
		cp "$STATE/workflow.yml" ` + p.file("pr") + ` && git add -A && git commit -qm action`)
	p.passes(p.push(), "Pass")
	p.lacks(p.comment(), "Pass")

	p.ci.Variables["COMMENT"] = "true"
	p.steady(3.4)
	p.fails(p.push(), "regression.groundedness")
	p.has(p.comment(), "regression.groundedness")
}

func TestGitHubWorkflowsPassActionlint(t *testing.T) {
	t.Parallel()
	needs(t, "actionlint", "shellcheck")
	newProject(t, "github").withFoundryAgent("").sh(`
		generate() { agentops workflow generate "$@"; }
		generate --kinds dev --deploy-mode azd --doctor-url https://example.com/agentops
		mkdir 'my bot' && touch 'my bot'/{promptfooconfig.yaml,requirements.txt,package.json}
		generate --dir 'my bot' --kinds pr,doctor,dev --doctor-source https://example.com/a.git
		generate --kinds qa --azure=false --eval "echo 'a: b' \"#c\"" \
			--doctor-source "git@example.com:a#$(git rev-parse HEAD)"
		actionlint`)
}
