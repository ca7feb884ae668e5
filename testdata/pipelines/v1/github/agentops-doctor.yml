# Evaluates the agent every night, against its earlier runs and production. A warning fails the job.
name: AgentOps nightly

on:
  schedule:
    - cron: "17 6 * * *" # off the hour, when GitHub drops fewer runs
  workflow_dispatch:

concurrency:
  group: agentops-nightly

permissions: {}

# Repository variables (Settings > Secrets and variables > Actions):
#   AGENTOPS_DOCTOR_URL     required: where curl gets your Linux build of AgentOps Doctor
#   AGENTOPS_DOCTOR_SHA256  its checksum, if you want it verified
#   AGENTOPS_EVAL_COMMAND   required: runs your eval and writes into .agentops/results
#   AZURE_CLIENT_ID, AZURE_TENANT_ID, AZURE_SUBSCRIPTION_ID   to sign in to Azure with OIDC
env:
  # GitHub gives forks no variables. To check their pull requests too, put the URL between the quotes.
  AGENTOPS_DOCTOR_URL: ${{ vars.AGENTOPS_DOCTOR_URL || '' }}
  AGENTOPS_DOCTOR_SHA256: ${{ vars.AGENTOPS_DOCTOR_SHA256 }}
  AGENTOPS_EVAL_COMMAND: ${{ vars.AGENTOPS_EVAL_COMMAND }}
  AZURE_SUBSCRIPTION_ID: ${{ vars.AZURE_SUBSCRIPTION_ID }}
  AZURE_AI_FOUNDRY_PROJECT_ENDPOINT: ${{ vars.AZURE_AI_FOUNDRY_PROJECT_ENDPOINT }}
  AZURE_AI_MODEL_DEPLOYMENT_NAME: ${{ vars.AZURE_AI_MODEL_DEPLOYMENT_NAME }}
  AZURE_OPENAI_ENDPOINT: ${{ vars.AZURE_OPENAI_ENDPOINT }}
  AZURE_OPENAI_DEPLOYMENT: ${{ vars.AZURE_OPENAI_DEPLOYMENT }}
  APPLICATIONINSIGHTS_CONNECTION_STRING: ${{ secrets.APPLICATIONINSIGHTS_CONNECTION_STRING }}

defaults:
  run:
    shell: bash

jobs:
  doctor:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
      id-token: write # Azure sign-in
    steps:
      - name: Restore the earlier nights
        uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
        with:
          path: ${{ runner.temp }}/history
          key: agentops-history@${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: agentops-history@

      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false

      - name: Install Doctor
        id: install
        run: |
          # Runs and judge's verdicts that were committed or left behind do not count.
          rm -rf .agentops/results .agentops/cache
          mkdir -p .agentops/results "$RUNNER_TEMP/doctor" "$RUNNER_TEMP/report"
          : "${AGENTOPS_DOCTOR_URL:?set this variable to the URL of your Linux build of AgentOps Doctor (see the top of this file)}"
          curl --fail --silent --show-error --location --retry 3 --output "$RUNNER_TEMP/doctor/download" --url "$AGENTOPS_DOCTOR_URL"
          if [ -n "${AGENTOPS_DOCTOR_SHA256:-}" ]; then
            sha256sum --check <<<"$AGENTOPS_DOCTOR_SHA256  $RUNNER_TEMP/doctor/download"
          fi
          install -m 755 "$RUNNER_TEMP/doctor/download" "$RUNNER_TEMP/doctor/agentops"
          if ! "$RUNNER_TEMP/doctor/agentops" --version | grep "^agentops version"; then
            echo "AGENTOPS_DOCTOR_URL must give the binary itself, built for this machine: not an archive or a sign-in page." >&2
            exit 1
          fi

      - name: Sign in to Azure
        if: vars.AZURE_CLIENT_ID != ''
        uses: azure/login@532459ea530d8321f2fb9bb10d1e0bcf23869a43 # v3.0.0
        with:
          client-id: ${{ vars.AZURE_CLIENT_ID }}
          tenant-id: ${{ vars.AZURE_TENANT_ID }}
          subscription-id: ${{ vars.AZURE_SUBSCRIPTION_ID }}

      # Set up your runner above this step, and give it its keys here, under env.
      - name: Evaluate the agent
        timeout-minutes: 45
        run: |
          : "${AGENTOPS_EVAL_COMMAND:?set this variable to the command that runs your eval and writes into .agentops/results}"
          status=0
          bash -eo pipefail -c "$AGENTOPS_EVAL_COMMAND" || status=$?
          # 2 (Microsoft's runner) and 100 (promptfoo) mean low scores, which are for Doctor to judge.
          case $status in 0 | 2 | 100) exit 0 ;; esac
          echo "**The eval command failed (exit code $status), and so does this job.** See its log." >>"$RUNNER_TEMP/report/notes.md"
          exit "$status"

      # The first sign-in can get new tokens for a few minutes only, and an eval takes longer.
      - name: Sign in to Azure again
        if: ${{ !cancelled() && vars.AZURE_CLIENT_ID != '' }}
        uses: azure/login@532459ea530d8321f2fb9bb10d1e0bcf23869a43 # v3.0.0
        with:
          client-id: ${{ vars.AZURE_CLIENT_ID }}
          tenant-id: ${{ vars.AZURE_TENANT_ID }}
          subscription-id: ${{ vars.AZURE_SUBSCRIPTION_ID }}

      - name: Put tonight's run with the newest 30
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        run: |
          shopt -s nullglob
          kept="$RUNNER_TEMP/history"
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

      - name: Run Doctor
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        run: |
          "$RUNNER_TEMP/doctor/agentops" doctor --results .agentops/results \
            --out "$RUNNER_TEMP/report/report.md" \
            --format text --format github \
            --format comment="$RUNNER_TEMP/report/comment.md" \
            --format html="$RUNNER_TEMP/report/report.html" \
            --require-eval --severity-fail warning

      - name: Write the summary
        if: ${{ !cancelled() }}
        run: |
          mkdir -p "$RUNNER_TEMP/report"
          cd "$RUNNER_TEMP/report"
          {
            printf '%s\n\n' '<!-- agentops-doctor -->'
            if [ -f notes.md ]; then cat notes.md && echo; fi
            grep -sv '^<!-- agentops-doctor' comment.md ||
              echo "**Doctor did not finish, so nothing was checked.** The log of the first failed step says why."
          } >summary.md
          rm -f notes.md comment.md
          cat summary.md >>"$GITHUB_STEP_SUMMARY"

      - name: Upload the report
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: agentops-report-${{ github.run_attempt }}
          path: ${{ runner.temp }}/report

      - name: Keep Doctor's history and cache
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        run: |
          mkdir -p "$RUNNER_TEMP/history"
          if [ -f .agentops/agent/history.jsonl ]; then cp .agentops/agent/history.jsonl "$RUNNER_TEMP/history/"; fi
          # The judge's verdicts cost tokens. They expire by their files' times, which an archive keeps.
          if [ -d .agentops/cache ]; then tar -cf "$RUNNER_TEMP/history/cache.tar" -C .agentops cache; fi

      - name: Save the runs and the history
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
        with:
          path: ${{ runner.temp }}/history
          key: agentops-history@${{ github.run_id }}-${{ github.run_attempt }}
