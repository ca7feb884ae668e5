# Evaluates the agent every night, against its earlier runs<%if .UsesAzure%> and production<%end%>. A warning fails the job and opens an issue.
name: AgentOps nightly<%.Of%>

on:
  schedule:
    - cron: "17 6 * * *" # off the hour, when GitHub drops fewer runs
  workflow_dispatch:
concurrency:
  group: agentops-nightly<%.Suffix%>
<%template "settings" .%>

jobs:
  doctor:
    runs-on: ubuntu-latest
    timeout-minutes: <%.JobMinutes%>
    permissions:
      contents: read
      issues: write # the issue about failed nights
<%- template "sign-in permission" .%>
    steps:
<%- template "checkout"%>
<%template "install" .%>

      - uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
        with:
<%- template "history" .%>
          restore-keys: agentops-history<%.Suffix%>@
      - name: Put the earlier nights in place of committed results
        id: prepare
        run: |
          <%.Step "prepare"%>
          <%.Step "restore"%>
<%template "set up" .%>
<%template "evaluate" .%>
<%- template "run" .%><%indent "nightly.sh" 10 .%>
<%template "report" .%>

      - name: Keep tonight for the next night
        if: <%template "prepared"%>
        run: '<%.Step "save"%>'
      - uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
        if: <%template "prepared"%>
        with:
<%- template "history" .%>

      - name: Open, update or close the issue
        if: ${{ !cancelled() && (github.event_name == 'schedule' || github.ref_name == github.event.repository.default_branch) }}
        continue-on-error: true # a repository may have issues switched off
        env:
          GH_TOKEN: ${{ github.token }}
          STATUS: ${{ job.status }}
          PREPARED: ${{ steps.prepare.outcome }}
          ISSUE_MARKER: "<%.NightlyMarker%>"
<%- if .Folder%>
        working-directory: .
<%- end%>
        run: |
          if [ "$PREPARED" != skipped ]; then exec <%.Step "issue"%> --status "$STATUS"; fi
          issues="repos/$GITHUB_REPOSITORY/issues"
          open=$(gh api --paginate "$issues?creator=github-actions%5Bbot%5D" --jq '.[] | select(.body // "" | startswith(env.ISSUE_MARKER))')
          if [ -z "$open" ]; then
            gh api --silent --method POST "$issues" --raw-field title="<%.NightlyTitle%>" --raw-field \
              body="$ISSUE_MARKER"$'\n\n'"Doctor could not be installed: $GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID"
          fi
<%- define "history"%>
          path: ${{ runner.temp }}/history
          key: agentops-history<%.Suffix%>@${{ github.run_id }}-${{ github.run_attempt }}
<%- end%>
