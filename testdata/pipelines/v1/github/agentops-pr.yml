# Judges a pull request by the gate of the branch that it merges into. Make "AgentOps gate" a required check.
name: AgentOps pull request

# No path filter: a required check that does not run stays pending. "edited" is how a new target branch shows.
on:
  pull_request:
    types: [opened, synchronize, reopened, edited, labeled, unlabeled]

concurrency:
  group: agentops-pr-${{ github.event.pull_request.number }}
  cancel-in-progress: true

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
  gate:
    name: AgentOps gate
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
      actions: read # when the commit was pushed
      id-token: write # Azure sign-in
      pull-requests: write # the comment and the label
    env:
      HAS_SECRETS: ${{ github.event.pull_request.head.repo.full_name == github.repository && github.actor != 'dependabot[bot]' }}
      PULL_REQUEST: ${{ github.event.pull_request.number }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false

      - name: Say that the agent is not evaluated
        if: env.HAS_SECRETS != 'true'
        run: |
          mkdir -p "$RUNNER_TEMP/report"
          echo "**The agent was not evaluated.** This pull request gets no secrets, so only its files are checked." \
            "To evaluate it, a maintainer pushes it to a branch of this repository." >>"$RUNNER_TEMP/report/notes.md"

      # The label stands for the commit that the maintainer saw. Its time decides, since a fork's run cannot remove it.
      - name: Read the maintainer's label
        id: label
        if: contains(github.event.pull_request.labels.*.name, 'accept-gate-changes')
        env:
          GH_TOKEN: ${{ github.token }}
          ACTION: ${{ github.event.action }}
          COMMIT: ${{ github.event.pull_request.head.sha }}
        run: |
          issue="repos/$GITHUB_REPOSITORY/issues/$PULL_REQUEST"
          pushed=$(gh api --paginate "repos/$GITHUB_REPOSITORY/actions/runs?head_sha=$COMMIT" \
            --jq '.workflow_runs[].created_at' | sort | sed -n 1p)
          last=$(gh api --paginate "$issue/events" \
            --jq '.[] | select(.label.name == "accept-gate-changes") | "\(.created_at) \(.event) \(.actor.login)"' | sort | tail -n 1)
          read -r when event who <<<"$last"
          if [ "$event" != labeled ]; then exit 0; fi
          role=$(gh api "repos/$GITHUB_REPOSITORY/collaborators/$who/permission" --jq .role_name) || role=unknown
          if [[ $role =~ ^(admin|maintain)$ && $ACTION != synchronize && -n $pushed && $when > $pushed ]]; then
            echo "accepted=true" >>"$GITHUB_OUTPUT"
            exit 0
          fi
          mkdir -p "$RUNNER_TEMP/report"
          echo "The label \`accept-gate-changes\` did not count: a maintainer or admin must add it after the last push." \
            >>"$RUNNER_TEMP/report/notes.md"
          gh api --silent --method DELETE "$issue/labels/accept-gate-changes" || echo "::warning::Remove the label before adding it again."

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
        if: env.HAS_SECRETS == 'true' && vars.AZURE_CLIENT_ID != ''
        uses: azure/login@532459ea530d8321f2fb9bb10d1e0bcf23869a43 # v3.0.0
        with:
          client-id: ${{ vars.AZURE_CLIENT_ID }}
          tenant-id: ${{ vars.AZURE_TENANT_ID }}
          subscription-id: ${{ vars.AZURE_SUBSCRIPTION_ID }}

      # Set up your runner above this step, and give it its keys here, under env.
      - name: Evaluate the agent
        if: env.HAS_SECRETS == 'true'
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
        if: ${{ !cancelled() && env.HAS_SECRETS == 'true' && vars.AZURE_CLIENT_ID != '' }}
        uses: azure/login@532459ea530d8321f2fb9bb10d1e0bcf23869a43 # v3.0.0
        with:
          client-id: ${{ vars.AZURE_CLIENT_ID }}
          tenant-id: ${{ vars.AZURE_TENANT_ID }}
          subscription-id: ${{ vars.AZURE_SUBSCRIPTION_ID }}

      - name: Run Doctor
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        env:
          ACCEPTED: ${{ steps.label.outputs.accepted }}
        run: |
          mode=(--require-eval)
          if [ "$HAS_SECRETS" != true ]; then mode=(--offline --exclude-rules opex.release.no_eval_evidence); fi
          if [ "$ACCEPTED" = true ]; then mode+=(--accept-gate-changes); fi
          "$RUNNER_TEMP/doctor/agentops" doctor --results .agentops/results \
            --out "$RUNNER_TEMP/report/report.md" \
            --format text --format github \
            --format comment="$RUNNER_TEMP/report/comment.md" \
            --format html="$RUNNER_TEMP/report/report.html" \
            --base-ref "origin/$GITHUB_BASE_REF" --severity-fail critical "${mode[@]}"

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

      - name: Comment on the pull request
        if: ${{ !cancelled() && env.HAS_SECRETS == 'true' }}
        continue-on-error: true # the verdict does not hang on a comment
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          issues="repos/$GITHUB_REPOSITORY/issues" comment="$RUNNER_TEMP/report/summary.md"
          printf '\n[Full report](%s)\n' "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID" >>"$comment"
          id=$(gh api --paginate "$issues/$PULL_REQUEST/comments" \
            --jq '.[] | select(.user.login == "github-actions[bot]" and (.body | startswith("<!-- agentops-doctor -->"))) | .id' | tail -n 1)
          if [ -n "$id" ]; then
            gh api --silent --method PATCH "$issues/comments/$id" --field body=@"$comment"
          else
            gh api --silent --method POST "$issues/$PULL_REQUEST/comments" --field body=@"$comment"
          fi
