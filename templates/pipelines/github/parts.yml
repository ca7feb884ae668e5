<%define "settings"%>permissions: {}
<%- if .UsesAzure%>

# Repository variables. AZURE_CLIENT_ID, AZURE_TENANT_ID and AZURE_SUBSCRIPTION_ID turn on the sign-in to Azure.
<%- else%>
<%end%>
env:
<%- if not .SourceURL%>
<%- if .DoctorURL%>
  AGENTOPS_DOCTOR_URL: ${{ vars.AGENTOPS_DOCTOR_URL || '<%.DoctorURL%>' }}
<%- else%>
  AGENTOPS_DOCTOR_URL: ${{ vars.AGENTOPS_DOCTOR_URL }} # required: where curl gets your Linux build of Doctor
<%- end%>
  AGENTOPS_DOCTOR_SHA256: ${{ vars.AGENTOPS_DOCTOR_SHA256 }} # its checksum, if you want it verified
<%- else if .Commit%>
  DOCTOR_COMMIT: "<%.Commit%>"
<%- end%>
  AGENTOPS_EVAL_COMMAND: <%.EvalOnGitHub%>
<%- if .UsesAzure%>
  AZURE_SUBSCRIPTION_ID: ${{ vars.AZURE_SUBSCRIPTION_ID }}
  AZURE_AI_FOUNDRY_PROJECT_ENDPOINT: ${{ vars.AZURE_AI_FOUNDRY_PROJECT_ENDPOINT }}
  AZURE_AI_MODEL_DEPLOYMENT_NAME: ${{ vars.AZURE_AI_MODEL_DEPLOYMENT_NAME }}
  AZURE_OPENAI_ENDPOINT: ${{ vars.AZURE_OPENAI_ENDPOINT }}
  AZURE_OPENAI_DEPLOYMENT: ${{ vars.AZURE_OPENAI_DEPLOYMENT }}
<%- end%>
defaults: {run: {shell: bash<%with .Folder%>, working-directory: "<%.%>"<%end%>}}
<%- end%>

<%define "sign-in permission"%>
<%- if .UsesAzure%>
      id-token: write # Azure sign-in
<%- end%>
<%- end%>

<%define "checkout"%>
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: {fetch-depth: 0, persist-credentials: false}
<%- end%>

<%define "source"%>
        env: {DOCTOR_SOURCE: "${{ secrets.AGENTOPS_DOCTOR_SOURCE || '<%.SourceURL%>' }}"}
<%- end%>

<%define "install"%>
<%- if not .SourceURL%>
      - name: Install Doctor
        run: |<%indent "download.sh" 10 .%>
<%- else%>
<%- if not .Commit%>
      - name: Find Doctor's newest commit # to pin one, set DOCTOR_COMMIT under env in place of this step
<%- template "source" .%>
        run: git ls-remote --exit-code "$DOCTOR_SOURCE" HEAD | sed -n '1s/\(\w*\).*/DOCTOR_COMMIT=\1/p' >>"$GITHUB_ENV"
<%- end%>
      - uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
        id: cache
        with: {path: "${{ runner.temp }}/doctor", key: "agentops-doctor-${{ runner.arch }}-${{ env.DOCTOR_COMMIT }}"}
      - name: Build Doctor
        if: steps.cache.outputs.cache-hit != 'true'
<%- template "source" .%>
        run: |<%indent "build.sh" 10 .%>
      - uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
        if: steps.cache.outputs.cache-hit != 'true'
        with: {path: "${{ runner.temp }}/doctor", key: "${{ steps.cache.outputs.cache-primary-key }}"}
<%- end%>
<%- end%>

<%define "if evaluated"%>
<%- if .PullRequest%>
        if: steps.prepare.outputs.has-secrets == 'true'
<%- end%>
<%- end%>

<%define "set up"%>
<%- range .Stack.Toolchains%>
<%- if eq .Language "node"%>
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with: {node-version: "<%.Version%>", package-manager-cache: false}
<%- else%>
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with: {python-version: "<%.Version%>"}
<%- end%>
<%- end%>
<%- if .Stack.Installs%>
      - name: Install the eval's packages
<%- template "if evaluated" .%>
        run: <%join .Stack.Installs " && "%>
<%- else if not .Stack.Toolchains%>
      # Install what your eval needs here.
<%- end%>
<%- if .UsesAzure%>

      # A sign-in gets new tokens for five minutes only, so it comes after the set-up, and the next step renews it.
      - name: Sign in to Azure
        if: <%if .PullRequest%>steps.prepare.outputs.has-secrets == 'true' && <%end%>vars.AZURE_CLIENT_ID != ''
        id: azure
<%- template "login"%>
<%- end%>
<%- end%>

<%define "login"%>
        uses: azure/login@532459ea530d8321f2fb9bb10d1e0bcf23869a43 # v3.0.0
        with:
          client-id: ${{ vars.AZURE_CLIENT_ID }}
          tenant-id: ${{ vars.AZURE_TENANT_ID }}
          subscription-id: ${{ vars.AZURE_SUBSCRIPTION_ID }}
<%- end%>

<%define "evaluate"%>
      - name: Evaluate the agent
        timeout-minutes: <%.StepMinutes%> # three attempts, if the verdict is in doubt
<%- if or .PullRequest .UsesAzure .Stack.Keys%>
        env: # your eval's keys go here
<%- else%>
        # Your eval's keys go here, under env.
<%- end%>
<%- range .Stack.Keys%>
          <%.%>: ${{ secrets.<%.%> }}
<%- end%>
<%- if .UsesAzure%>
          APPLICATIONINSIGHTS_CONNECTION_STRING: ${{ secrets.APPLICATIONINSIGHTS_CONNECTION_STRING }}
          SIGN_IN: ${{ steps.azure.outcome }}
          SIGN_IN_CLIENT: ${{ vars.AZURE_CLIENT_ID }}
          SIGN_IN_TENANT: ${{ vars.AZURE_TENANT_ID }}
<%- end%>
<%- end%>

<%define "run"%>
        run: |
<%- if .UsesAzure%>
          if [ "$SIGN_IN" = success ]; then
            <%.Doctor%> ci stay-signed-in --every 4m --client-id "$SIGN_IN_CLIENT" --tenant-id "$SIGN_IN_TENANT" &
            trap 'kill $! || true' EXIT
          fi
<%- end%>
<%- end%>

<%define "prepared"%>${{ !cancelled() && steps.prepare.outcome == 'success' }}<%end%>

<%define "report"%>
      - name: Write the summary<%if .PullRequest%> and the comment<%end%>
        if: ${{ !cancelled() && steps.prepare.outcome != 'skipped' }}
<%- if .PullRequest%>
        env: {GH_TOKEN: "${{ github.token }}"}
<%- end%>
        run: '<%.Step "report"%>'
<%- if .PullRequest%>
      - name: Withdraw the last verdict if Doctor could not be installed
        if: ${{ !cancelled() && steps.prepare.outcome == 'skipped' }}
        env: {GH_TOKEN: "${{ github.token }}", NUMBER: "${{ github.event.number }}", MARKER: "<%.CommentMarker%>"}
<%- if .Folder%>
        working-directory: . # the change may have removed the agent's folder
<%- end%>
        run: |
          issues="repos/$GITHUB_REPOSITORY/issues" mine='.user.login == "github-actions[bot]" and (.body | startswith(env.MARKER))'
          gh api --paginate "$issues/$NUMBER/comments" --jq ".[] | select($mine) | .id" |
            xargs -I {} gh api --silent --method PATCH "$issues/comments/{}" --raw-field body="$MARKER"$'\n\nDoctor could not be installed, so nothing was checked.'
<%- end%>
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        if: ${{ !cancelled() }}
        with: {name: "agentops-<%if .Environment%>evidence<%else%>report<%end%>-${{ github.run_attempt }}", path: "${{ runner.temp }}/report"}
<%- end%>
