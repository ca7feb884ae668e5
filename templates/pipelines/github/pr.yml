# Holds a pull request to the gate of the branch that it merges into. Make "AgentOps gate<%.Of%>" a required check.
name: AgentOps pull request<%.Of%>

on:
  pull_request: # no path filter: a required check that does not run stays pending
    types: [opened, synchronize, reopened, edited, labeled, unlabeled] # "edited" is how a new target branch shows
concurrency: {group: "agentops-pr<%.Suffix%>-${{ github.event.pull_request.number }}", cancel-in-progress: true}
<%template "settings" .%>

jobs:
  gate:
    name: AgentOps gate<%.Of%>
    runs-on: ubuntu-latest
    timeout-minutes: <%.JobMinutes%>
    permissions:
      contents: read
      actions: read # when the commit was pushed
      pull-requests: write # the comment and the label
<%- template "sign-in permission" .%>
    steps:
<%- template "checkout"%>
<%template "install" .%>

      - name: Drop committed results, and read the label <%.Label%>
        id: prepare
        env: {GH_TOKEN: "${{ github.token }}"}
        run: '<%.Step "prepare"%>'
<%template "set up" .%>
<%template "evaluate" .%>
          HAS_SECRETS: ${{ steps.prepare.outputs.has-secrets }} # a fork or Dependabot has none, and is not evaluated
          ACCEPTED: ${{ steps.prepare.outputs.accepted }}
<%- template "run" .%>
          mode=(<%.Unevaluated%>)
          if [ "$HAS_SECRETS" != false ]; then mode=(<%.EvalFlag%>); fi
<%- indent "doctor.sh" 10 .%>
            --base-ref "origin/$GITHUB_BASE_REF" --accept-gate-changes="$ACCEPTED" --severity-fail <%.Gate%> "${mode[@]}"
<%template "report" .%>
