# Evaluates the agent, uploads the evidence pack, and deploys to prod unless the pack is blocked.
name: AgentOps deploy prod

on:
  workflow_dispatch:

concurrency:
  group: agentops-deploy-prod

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
  evidence:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
      id-token: write # Azure sign-in
    steps:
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

      - name: Run Doctor
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        run: |
          "$RUNNER_TEMP/doctor/agentops" doctor --results .agentops/results \
            --out "$RUNNER_TEMP/report/report.md" \
            --format text --format github \
            --format comment="$RUNNER_TEMP/report/comment.md" \
            --format html="$RUNNER_TEMP/report/report.html" \
            --require-eval --severity-fail critical \
            --evidence-pack --evidence-out "$RUNNER_TEMP/report"
          case $(jq -r .status "$RUNNER_TEMP/report/evidence.json") in
            ready | ready_with_warnings) ;;
            *) echo "The evidence pack is blocked: evidence.md says why." >&2 && exit 1 ;;
          esac

      - name: Write the summary
        if: ${{ !cancelled() }}
        run: |
          mkdir -p "$RUNNER_TEMP/report"
          cd "$RUNNER_TEMP/report"
          {
            printf '%s\n\n' '<!-- agentops-doctor -->'
            if [ -f notes.md ]; then cat notes.md && echo; fi
            grep -sv '^<!-- agentops-doctor' evidence.md ||
              echo "**Doctor did not finish, so nothing was checked.** The log of the first failed step says why."
          } >summary.md
          rm -f notes.md comment.md
          cat summary.md >>"$GITHUB_STEP_SUMMARY"

      - name: Upload the evidence pack
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: agentops-evidence-${{ github.run_attempt }}
          path: ${{ runner.temp }}/report

  # Required reviewers of the environment are asked here, with the evidence already in the summary.
  deploy:
    needs: evidence
    runs-on: ubuntu-latest
    timeout-minutes: 60
    environment: prod
    permissions:
      contents: read
      id-token: write # Azure sign-in
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false

      - name: Sign in to Azure
        if: vars.AZURE_CLIENT_ID != ''
        uses: azure/login@532459ea530d8321f2fb9bb10d1e0bcf23869a43 # v3.0.0
        with:
          client-id: ${{ vars.AZURE_CLIENT_ID }}
          tenant-id: ${{ vars.AZURE_TENANT_ID }}
          subscription-id: ${{ vars.AZURE_SUBSCRIPTION_ID }}

      - name: Deploy
        env:
          AGENTOPS_DEPLOY_PROJECT_ENDPOINT: ${{ vars.AGENTOPS_DEPLOY_PROJECT_ENDPOINT }}
        run: |
          : "${AZURE_AI_FOUNDRY_PROJECT_ENDPOINT:?set this variable to the Foundry project that holds the evaluated agent}"
          : "${AGENTOPS_DEPLOY_PROJECT_ENDPOINT:?set this variable to the Foundry project of prod}"
          if [[ ! $(grep '^agent:' agentops.yaml) =~ ^agent:[^[:alnum:]]*([[:alnum:]_-]+):([0-9]+) ]]; then
            echo "The agent in agentops.yaml must be NAME:VERSION, so that what is deployed is what was evaluated." >&2
            exit 1
          fi
          versions="agents/${BASH_REMATCH[1]}/versions" version=${BASH_REMATCH[2]}
          # A version never changes, so its definition is the one that passed the gate.
          az rest --resource https://ai.azure.com --method get --query '{definition: definition}' --output json \
            --url "${AZURE_AI_FOUNDRY_PROJECT_ENDPOINT%/}/$versions/$version?api-version=v1" >"$RUNNER_TEMP/agent.json"
          az rest --resource https://ai.azure.com --method post --body "@$RUNNER_TEMP/agent.json" --query '{name: name, version: version}' \
            --url "${AGENTOPS_DEPLOY_PROJECT_ENDPOINT%/}/$versions?api-version=v1"
