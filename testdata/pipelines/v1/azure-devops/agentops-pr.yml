# Judges a pull request by the gate of the branch that it merges into.
# Azure Repos ignores the pr key: add this pipeline as a required build validation policy, with no path filter.
# To accept a change to the gate, a maintainer queues a run with AGENTOPS_ACCEPT_GATE_CHANGES=true.
trigger: none
pr:
  branches:
    include: ["*"]

# The variable group "agentops" (Pipelines > Library) holds:
#   AGENTOPS_DOCTOR_URL     required: where curl gets your Linux build of AgentOps Doctor
#   AGENTOPS_DOCTOR_SHA256  its checksum, if you want it verified
#   AGENTOPS_EVAL_COMMAND   required: runs your eval and writes into .agentops/results
# The service connection "agentops" signs in to Azure. Give it workload identity federation.
variables:
  - group: agentops

pool:
  vmImage: ubuntu-latest

jobs:
  - job: gate
    displayName: AgentOps gate
    timeoutInMinutes: 60
    steps:
      - checkout: self
        clean: true
        fetchDepth: 0
        persistCredentials: true # for the next step

      # A run that is queued by hand has no target branch.
      - bash: |
          set -euo pipefail
          target=${SYSTEM_PULLREQUEST_TARGETBRANCH:-main}
          git fetch --no-tags origin "+refs/heads/${target#refs/heads/}:refs/remotes/origin/pr-target"
          # The eval runs the pull request's code, which must not find the job's token in the checkout.
          for key in $(git config --local --name-only --get-regexp '^http\..*extraheader$'); do
            git config --local --replace-all "$key" ""
          done
        displayName: Fetch the target branch

      - bash: |
          set -euo pipefail
          mkdir -p "$AGENT_TEMPDIRECTORY/report"
          echo "**The agent was not evaluated.** This pull request gets no secrets, so only its files are checked." \
            "To evaluate it, a maintainer pushes it to a branch of this repository." >>"$AGENT_TEMPDIRECTORY/report/notes.md"
        displayName: Say that the agent is not evaluated
        condition: eq(variables['System.PullRequest.IsFork'], 'True')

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
        condition: and(succeeded(), ne(variables['System.PullRequest.IsFork'], 'True'))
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
        condition: and(succeededOrFailed(), ne(variables['System.PullRequest.IsFork'], 'True'))
        inputs:
          azureSubscription: agentops
          scriptType: bash
          scriptLocation: inlineScript
          inlineScript: |
            set -euo pipefail
            accept=()
            if [[ ${AGENTOPS_ACCEPT_GATE_CHANGES:-} == [Tt]rue ]]; then accept=(--accept-gate-changes); fi
            "$AGENT_TEMPDIRECTORY/doctor/agentops" doctor --results .agentops/results \
              --out "$AGENT_TEMPDIRECTORY/report/report.md" \
              --format text --format junit="$AGENT_TEMPDIRECTORY/report/junit.xml" \
              --format comment="$AGENT_TEMPDIRECTORY/report/comment.md" \
              --format html="$AGENT_TEMPDIRECTORY/report/report.html" \
              --base-ref origin/pr-target --severity-fail critical "${accept[@]}" --require-eval

      - bash: |
          set -euo pipefail
          accept=()
          if [[ ${AGENTOPS_ACCEPT_GATE_CHANGES:-} == [Tt]rue ]]; then accept=(--accept-gate-changes); fi
          "$AGENT_TEMPDIRECTORY/doctor/agentops" doctor --results .agentops/results \
            --out "$AGENT_TEMPDIRECTORY/report/report.md" \
            --format text --format junit="$AGENT_TEMPDIRECTORY/report/junit.xml" \
            --format comment="$AGENT_TEMPDIRECTORY/report/comment.md" \
            --format html="$AGENT_TEMPDIRECTORY/report/report.html" \
            --base-ref origin/pr-target --severity-fail critical "${accept[@]}" --offline --exclude-rules opex.release.no_eval_evidence
        displayName: Run Doctor on a fork
        condition: and(succeeded(), eq(variables['System.PullRequest.IsFork'], 'True'))

      - bash: |
          set -euo pipefail
          mkdir -p "$AGENT_TEMPDIRECTORY/report"
          cd "$AGENT_TEMPDIRECTORY/report"
          {
            printf '%s\n\n' '<!-- agentops-doctor -->'
            if [ -f notes.md ]; then cat notes.md && echo; fi
            grep -sv '^<!-- agentops-doctor' comment.md ||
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
        displayName: Upload the report
        condition: succeededOrFailed()
        inputs:
          artifact: agentops-report-$(System.JobAttempt)
          targetPath: $(Agent.TempDirectory)/report

      # The build service needs "Contribute to pull requests". The thread is closed, so that it blocks nothing itself.
      - bash: |
          set -euo pipefail
          threads="${SYSTEM_COLLECTIONURI}$SYSTEM_TEAMPROJECTID/_apis/git/repositories/$BUILD_REPOSITORY_ID/pullRequests/$SYSTEM_PULLREQUEST_PULLREQUESTID/threads"
          api() {
            curl --fail --silent --show-error --oauth2-bearer "$SYSTEM_ACCESSTOKEN" --header 'Content-Type: application/json' \
              --request "$1" --url "$threads$2?api-version=7.1" "${@:3}"
          }
          comment=$(jq --raw-input --slurp '{content: .}' "$AGENT_TEMPDIRECTORY/report/summary.md")
          earlier=$(api GET "" | jq --raw-output 'first(.value[]
            | select(.comments[0].content // "" | startswith("<!-- agentops-doctor -->")) | "/\(.id)/comments/\(.comments[0].id)")')
          if [ -n "$earlier" ]; then
            api PATCH "$earlier" --data-binary @- <<<"$comment" >/dev/null
          else
            jq '{comments: [. + {commentType: "text"}], status: "closed"}' <<<"$comment" | api POST "" --data-binary @- >/dev/null
          fi
        displayName: Comment on the pull request
        condition: >-
          and(succeededOrFailed(), ne(variables['System.PullRequest.PullRequestId'], ''),
          eq(variables['Build.Repository.Provider'], 'TfsGit'), ne(variables['System.PullRequest.IsFork'], 'True'))
        continueOnError: true # the verdict does not hang on a comment
        env:
          SYSTEM_ACCESSTOKEN: $(System.AccessToken)
