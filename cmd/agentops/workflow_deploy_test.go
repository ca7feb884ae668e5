package main

import (
	"strings"
	"testing"
)

func (p *project) withAzd() *project {
	p.sh(`printf 'services:\n  agent:\n    host: azure.ai.agent\n' >azure.yaml`)
	p.withFoundryAgent("")
	p.ci.Variables["AZURE_LOCATION"], p.ci.Variables["AZURE_SUBSCRIPTION_ID"] = "any", "any"
	return p
}

func TestOnlyAPackThatIsNotBlockedDeploys(t *testing.T) {
	onBothPlatforms(t, func(p *project) {
		run := p.withAzd().release()
		p.passes(run)
		p.has(run.Log, "azd provision --no-prompt in prod", "azd deploy --no-prompt in prod")
		p.sh(`git clone -q . "$STATE/review" && cd "$STATE/review"
			agentops evidence verify --require ready ` + run.Artifact)

		// A check that exits 0 with a blocked pack must not open the way either.
		p.steady(3.4)
		p.store("lenient", `#!/bin/sh
			if [ "$1" = doctor ]; then agentops "$@" || true; else exec agentops "$@"; fi`)
		for _, doctor := range []string{p.ci.Variables["AGENTOPS_DOCTOR_URL"], "file://" + p.state + "/lenient"} {
			p.ci.Variables["AGENTOPS_DOCTOR_URL"] = doctor
			run = p.release()
			p.fails(run, "regression.groundedness")
			p.has(p.sh("jq .status "+run.Artifact+"/evidence.json"), `"blocked"`)
			p.lacks(run.Log, "azd ")
		}
	})
}

func TestThePackIsSignedWhenAKeyIsSet(t *testing.T) {
	onBothPlatforms(t, func(p *project) {
		needs(p.T, "ssh-keygen")
		key := p.withAzd().sh(`cd "$STATE" && ssh-keygen -q -t ed25519 -N '' -f key
			echo "ci $(cat key.pub)" >signers && cat key`)
		secretLine := strings.Split(key, "\n")[2]
		if !p.github {
			key = strings.ReplaceAll(key, "\n", " ") // as its form stores a secret
		}
		p.ci.Secrets = map[string]string{"AGENTOPS_SIGN_KEY": key}
		p.ci.Variables["AGENTOPS_EVAL_COMMAND"] = `env; cat; cat "$RUNNER_TEMP$AGENT_TEMPDIRECTORY"/*; ` + writesLatest
		run := p.release()
		p.passes(run)
		p.lacks(run.Log+p.sh("cat "+run.Artifact+"/*"), secretLine)
		p.sh(`git clone -q . "$STATE/review" && cd "$STATE/review"
			agentops evidence verify --signers "$STATE/signers" ` + run.Artifact)

		p.ci.Secrets["AGENTOPS_SIGN_KEY"] = secretLine
		run = p.release()
		p.fails(run)
		p.has(run.Log, "the whole of a private SSH key")

		p.ci.Secrets["AGENTOPS_SIGN_KEY"] = p.sh(`cd "$STATE" && ssh-keygen -q -t ecdsa -N words -f locked; cat locked`)
		run = p.release()
		p.fails(run)
		p.has(run.Log, "no passphrase")
	})
}

func TestAPromptAgentIsDeployedAsItWasEvaluated(t *testing.T) {
	onBothPlatforms(t, func(p *project) {
		p.withFoundryAgent("")
		p.ci.Variables["AZURE_AI_FOUNDRY_PROJECT_ENDPOINT"] = "http://127.0.0.1:9/dev/"
		p.ci.Variables["AGENTOPS_DEPLOY_PROJECT_ENDPOINT"] = "http://127.0.0.1:9/prod"
		run := p.release()
		p.passes(run)
		p.has(run.Log, "/dev/agents/support/versions/3?", "/prod/agents/support/versions?", "Be brief.")
	})
}

func TestAPlaceholderDoesNotPassForADeployment(t *testing.T) {
	onBothPlatforms(t, func(p *project) {
		run := p.withFoundryAgent("--azure=false").release()
		p.fails(run)
		p.has(run.Log, "Nothing was deployed")
		if run.SignedIn {
			p.Error("signed in to Azure")
		}
	})
}
