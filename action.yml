name: AgentOps Doctor
description: Builds AgentOps Doctor from this action's own checkout, and tells whether an AI agent is fit to merge and release.

inputs:
  workspace:
    description: The agent's folder.
    default: .
  eval:
    description: The command that runs your eval into .agentops/results. Doctor repeats it while the verdict is in doubt.
    default: ""
  comment:
    description: "true keeps one comment on the pull request up to date. The job needs pull-requests: write."
    default: "false"
  severity-fail:
    description: "What fails the step: info, warning, critical or none."
    default: critical
  base-ref:
    description: Judge the change against this revision, such as origin/main. The checkout must have it.
    default: ""
  args:
    description: More flags of "agentops doctor", separated by spaces or line breaks.
    default: ""

outputs:
  exit-code:
    description: 0 if nothing reached the floor, 2 if a finding did, 1 if Doctor could not do its job.
    value: ${{ steps.doctor.outputs.exit-code }}
  path:
    description: The binary, which is not put on PATH, since the eval runner may have the same name.
    value: ${{ steps.build.outputs.path }}

runs:
  using: composite
  steps:
    - uses: actions/setup-go@b7ad1dad31e06c5925ef5d2fc7ad053ef454303e # v7.0.0
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false # its key can only come from files of the caller's checkout

    - id: build
      name: Build Doctor
      shell: bash
      env:
        CGO_ENABLED: "0"
        GOWORK: "off"
      run: |
        binary="$RUNNER_TEMP/doctor/agentops$(go env GOEXE)"
        go build -C "$GITHUB_ACTION_PATH" -trimpath -o "$binary" ./cmd/agentops
        echo "path=$binary" >>"$GITHUB_OUTPUT"

    - id: doctor
      name: Run Doctor
      shell: bash
      env:
        BINARY: ${{ steps.build.outputs.path }}
        WORKSPACE: ${{ inputs.workspace }}
        FLOOR: ${{ inputs.severity-fail }}
        BASE_REF: ${{ inputs.base-ref }}
        EVAL: ${{ inputs.eval }}
        ARGS: ${{ inputs.args }}
      run: |
        read -ra args <<<"${ARGS//$'\n'/ }"
        if [ -n "$BASE_REF" ]; then args+=(--base-ref "$BASE_REF"); fi
        if [ -n "$EVAL" ]; then args+=(--eval "$EVAL"); fi
        status=0
        "$BINARY" doctor --workspace "$WORKSPACE" --severity-fail "$FLOOR" \
          --format text --format github --format comment="$RUNNER_TEMP/report/comment.md" "${args[@]}" || status=$?
        echo "exit-code=$status" >>"$GITHUB_OUTPUT"
        exit "$status"

    # A step of its own, so that the eval does not get the token.
    - name: Write the summary and the comment
      if: ${{ !cancelled() && steps.build.outcome == 'success' }}
      shell: bash
      env:
        BINARY: ${{ steps.build.outputs.path }}
        WORKSPACE: ${{ inputs.workspace }}
        GH_TOKEN: ${{ inputs.comment == 'true' && github.token || '' }}
      run: '"$BINARY" ci report --folder "$WORKSPACE"'
