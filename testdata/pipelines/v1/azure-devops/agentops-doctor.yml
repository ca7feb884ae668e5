# Evaluates the agent every night, against its earlier runs and production. A warning fails the job.
trigger: none
pr: none
schedules:
  - cron: "17 6 * * *"
    displayName: Nightly
    branches:
      include: [main, master]
    always: true # an agent changes without a commit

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
  - job: doctor
    timeoutInMinutes: 60
    steps:
      # An artifact, since a cache is not saved when the job fails.
      - task: DownloadPipelineArtifact@2
        displayName: Restore the earlier nights
        continueOnError: true # the first night has none
        inputs:
          buildType: specific
          project: $(System.TeamProjectId)
          definition: $(System.DefinitionId)
          buildVersionToDownload: latestFromBranch
          branchName: $(Build.SourceBranch)
          tags: agentops-history
          allowPartiallySucceededBuilds: true
          allowFailedBuilds: true
          artifactName: agentops-history
          targetPath: $(Agent.TempDirectory)/history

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

      - bash: |
          set -euo pipefail
          shopt -s nullglob
          kept="$AGENT_TEMPDIRECTORY/history"
          mkdir -p "$kept/runs" .agentops/agent
          if [ -f "$kept/history.jsonl" ]; then cp "$kept/history.jsonl" .agentops/agent/; fi
          if [ -f "$kept/cache.tar" ]; then tar -xf "$kept/cache.tar" -C .agentops; fi
          cd .agentops/results
          for run in */results.json; do
            if [ "$run" != latest/results.json ] && cmp -s "$run" latest/results.json; then rm -r latest; fi
          done
          # Runners reuse names, so each run gets the time in front of its own. Logs and indexes are no runs.
          now=$(date -u +%Y-%m-%dT%H-%M-%SZ)
          for run in *; do
            case $run in logs.json | listing.json | eval-set.json) continue ;; esac
            if [ -n "$(find "./$run" -maxdepth 1 -name '*.json*' -o -name '*.eval')" ]; then mv "./$run" "$kept/runs/${now}_$run"; fi
          done
          # With no new run the earlier ones stay away, or last night's would pass for tonight's.
          runs=("$kept"/runs/*) new=("$kept/runs/${now}_"*)
          if [ ${#new[@]} = 0 ]; then exit 0; fi
          for ((i = 0; i < ${#runs[@]} - 30; i++)); do rm -r "${runs[i]}"; done
          cp -Rp "$kept/runs/." .
        displayName: Put tonight's run with the newest 30
        condition: succeededOrFailed()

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
              --require-eval --severity-fail warning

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

      - bash: |
          set -euo pipefail
          mkdir -p "$AGENT_TEMPDIRECTORY/history"
          if [ -f .agentops/agent/history.jsonl ]; then cp .agentops/agent/history.jsonl "$AGENT_TEMPDIRECTORY/history/"; fi
          # The judge's verdicts cost tokens. They expire by their files' times, which an archive keeps.
          if [ -d .agentops/cache ]; then tar -cf "$AGENT_TEMPDIRECTORY/history/cache.tar" -C .agentops cache; fi
          if [ -n "$(find "$AGENT_TEMPDIRECTORY/history" -type f)" ]; then echo "##vso[build.addbuildtag]agentops-history"; fi
        displayName: Keep Doctor's history and cache
        condition: and(succeededOrFailed(), eq(variables['System.JobAttempt'], '1'))

      - task: PublishPipelineArtifact@1
        displayName: Save the runs and the history
        condition: and(succeededOrFailed(), eq(variables['System.JobAttempt'], '1')) # a retry cannot replace an artifact
        inputs:
          artifact: agentops-history
          targetPath: $(Agent.TempDirectory)/history
