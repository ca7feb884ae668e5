# Evaluates the agent, uploads the evidence pack, and deploys to prod unless the pack is blocked.
trigger: none
pr: none
lockBehavior: sequential # takes effect with an exclusive lock on the environment

# The variable group "agentops" (Pipelines > Library) holds:
#   AGENTOPS_DOCTOR_URL     required: where curl gets your Linux build of AgentOps Doctor
#   AGENTOPS_DOCTOR_SHA256  its checksum, if you want it verified
#   AGENTOPS_EVAL_COMMAND   required: runs your eval and writes into .agentops/results
# The service connection "agentops" signs in to Azure. Give it workload identity federation.
variables:
  - group: agentops

pool:
  vmImage: ubuntu-latest

# Two stages, so that the approvers of the environment are asked with the evidence already in the summary.
stages:
- stage: evidence
  jobs:
  - job: evidence
    timeoutInMinutes: 60
    steps:
      - checkout: self
        clean: true
        fetchDepth: 0

      - bash: |
          set -euo pipefail
          # Runs and judge's verdicts that were committed or left behind do not count.
          rm -rf .agentops/results .agentops/cache
          mkdir -p .agentops/results "$AGENT_TEMPDIRECTORY/doctor" "$AGENT_TEMPDIRECTORY/report"
          : "${AGENTOPS_DOCTOR_URL:?set this variable to the URL of your Linux build of AgentOps Doctor (see the top of this file)}"
          curl --fail --silent --show-error --location --retry 3 --output "$AGENT_TEMPDIRECTORY/doctor/download" --url "$AGENTOPS_DOCTOR_URL"
          if [ -n "${AGENTOPS_DOCTOR_SHA256:-}" ]; then
            sha256sum --check <<<"$AGENTOPS_DOCTOR_SHA256  $AGENT_TEMPDIRECTORY/doctor/download"
          fi
          install -m 755 "$AGENT_TEMPDIRECTORY/doctor/download" "$AGENT_TEMPDIRECTORY/doctor/agentops"
          if ! "$AGENT_TEMPDIRECTORY/doctor/agentops" --version | grep "^agentops version"; then
            echo "AGENTOPS_DOCTOR_URL must give the binary itself, built for this machine: not an archive or a sign-in page." >&2
            exit 1
          fi
        displayName: Install Doctor

      # Set up your runner above this step. Secret variables reach it only if you list them here, under env.
      - task: AzureCLI@2
        displayName: Evaluate the agent
        timeoutInMinutes: 45
        inputs:
          azureSubscription: agentops
          scriptType: bash
          scriptLocation: inlineScript
          inlineScript: |
            set -euo pipefail
            : "${AGENTOPS_EVAL_COMMAND:?set this variable to the command that runs your eval and writes into .agentops/results}"
            status=0
            bash -eo pipefail -c "$AGENTOPS_EVAL_COMMAND" || status=$?
            # 2 (Microsoft's runner) and 100 (promptfoo) mean low scores, which are for Doctor to judge.
            case $status in 0 | 2 | 100) exit 0 ;; esac
            echo "**The eval command failed (exit code $status), and so does this job.** See its log." >>"$AGENT_TEMPDIRECTORY/report/notes.md"
            exit "$status"

      - task: AzureCLI@2
        displayName: Run Doctor
        condition: succeededOrFailed()
        inputs:
          azureSubscription: agentops
          scriptType: bash
          scriptLocation: inlineScript
          inlineScript: |
            set -euo pipefail
            "$AGENT_TEMPDIRECTORY/doctor/agentops" doctor --results .agentops/results \
              --out "$AGENT_TEMPDIRECTORY/report/report.md" \
              --format text --format junit="$AGENT_TEMPDIRECTORY/report/junit.xml" \
              --format comment="$AGENT_TEMPDIRECTORY/report/comment.md" \
              --format html="$AGENT_TEMPDIRECTORY/report/report.html" \
              --require-eval --severity-fail critical \
              --evidence-pack --evidence-out "$AGENT_TEMPDIRECTORY/report"
            case $(jq -r .status "$AGENT_TEMPDIRECTORY/report/evidence.json") in
              ready | ready_with_warnings) ;;
              *) echo "The evidence pack is blocked: evidence.md says why." >&2 && exit 1 ;;
            esac

      - bash: |
          set -euo pipefail
          mkdir -p "$AGENT_TEMPDIRECTORY/report"
          cd "$AGENT_TEMPDIRECTORY/report"
          {
            printf '%s\n\n' '<!-- agentops-doctor -->'
            if [ -f notes.md ]; then cat notes.md && echo; fi
            grep -sv '^<!-- agentops-doctor' evidence.md ||
              echo "**Doctor did not finish, so nothing was checked.** The log of the first failed step says why."
          } >summary.md
          rm -f notes.md comment.md
          echo "##vso[task.uploadsummary]$PWD/summary.md"
        displayName: Write the summary
        condition: succeededOrFailed()

      - task: PublishTestResults@2
        displayName: List the findings under Tests
        condition: succeededOrFailed()
        inputs:
          testResultsFormat: JUnit
          testResultsFiles: junit.xml
          searchFolder: $(Agent.TempDirectory)/report
          testRunTitle: AgentOps Doctor

      - task: PublishPipelineArtifact@1
        displayName: Upload the evidence pack
        condition: succeededOrFailed()
        inputs:
          artifact: agentops-evidence-$(System.JobAttempt)
          targetPath: $(Agent.TempDirectory)/report

- stage: deploy
  dependsOn: evidence
  variables:
    - group: agentops-prod
  jobs:
  - deployment: deploy
    environment: prod
    strategy:
      runOnce:
        deploy:
          steps:
            - checkout: self

            - task: AzureCLI@2
              displayName: Deploy
              inputs:
                azureSubscription: agentops-prod
                scriptType: bash
                scriptLocation: inlineScript
                inlineScript: |
                  set -euo pipefail
                  : "${AZURE_AI_FOUNDRY_PROJECT_ENDPOINT:?set this variable to the Foundry project that holds the evaluated agent}"
                  : "${AGENTOPS_DEPLOY_PROJECT_ENDPOINT:?set this variable to the Foundry project of prod}"
                  if [[ ! $(grep '^agent:' agentops.yaml) =~ ^agent:[^[:alnum:]]*([[:alnum:]_-]+):([0-9]+) ]]; then
                    echo "The agent in agentops.yaml must be NAME:VERSION, so that what is deployed is what was evaluated." >&2
                    exit 1
                  fi
                  versions="agents/${BASH_REMATCH[1]}/versions" version=${BASH_REMATCH[2]}
                  # A version never changes, so its definition is the one that passed the gate.
                  az rest --resource https://ai.azure.com --method get --query '{definition: definition}' --output json \
                    --url "${AZURE_AI_FOUNDRY_PROJECT_ENDPOINT%/}/$versions/$version?api-version=v1" >"$AGENT_TEMPDIRECTORY/agent.json"
                  az rest --resource https://ai.azure.com --method post --body "@$AGENT_TEMPDIRECTORY/agent.json" --query '{name: name, version: version}' \
                    --url "${AGENTOPS_DEPLOY_PROJECT_ENDPOINT%/}/$versions?api-version=v1"
