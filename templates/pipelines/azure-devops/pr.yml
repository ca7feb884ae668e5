# Holds a pull request to the gate of the branch that it merges into.
# Azure Repos ignores the pr key: add this pipeline as a required build validation policy, with no path filter.
# To accept a change to the gate, a maintainer queues a run with AGENTOPS_ACCEPT_GATE_CHANGES=true.
trigger: none
pr:
  branches:
    include: ["*"]

<%template "settings" .%>

jobs:
  - job: gate
    displayName: AgentOps gate<%.Of%>
    timeoutInMinutes: <%.JobMinutes%>
    steps:
<%- template "checkout"%>
        persistCredentials: true # for the next step

      # A run that is queued by hand is told no target. The merge commit of a pull request has it as its first parent,
      # and any other branch is held to the default one.
      - bash: |
          set -euo pipefail
          target=${SYSTEM_PULLREQUEST_TARGETBRANCH:-}
          if [ -n "$target" ]; then
            git fetch --no-tags origin "+refs/heads/${target#refs/heads/}:refs/remotes/origin/pr-target"
          elif [[ $BUILD_SOURCEBRANCH == refs/pull/*/merge ]]; then
            git update-ref refs/remotes/origin/pr-target HEAD^1
          else
            git fetch --no-tags origin +HEAD:refs/remotes/origin/pr-target
          fi
          # The eval runs the pull request's code, which must not find the job's token in the checkout.
          for key in $(git config --local --name-only --get-regexp '^http\..*extraheader$'); do
            git config --local --replace-all "$key" ""
          done
        displayName: Fetch the target branch
<%template "install" .%>

      - bash:<%template "bash" .%>
          <%.Step "prepare"%>
        displayName: Drop committed results
<%template "set up" .%>
<%template "evaluate" .%><%indent "check" 12 .%> <%.EvalFlag%>

      - bash:<%template "bash" .%><%indent "check" 10 .%> <%.Unevaluated%>
        displayName: Check a fork, which gets no secrets and is not evaluated
        condition: and(succeeded(), eq(variables['System.PullRequest.IsFork'], 'True'))
<%template "report" .%>
<%- define "check"%>accept=()
if [[ ${AGENTOPS_ACCEPT_GATE_CHANGES:-} == [Tt]rue ]]; then accept=(--accept-gate-changes); fi
<%template "doctor.sh" .%>  --base-ref origin/pr-target --severity-fail <%.Gate%> "${accept[@]}"
<%- end%>
