<%define "settings"%>variables:
<%- with .DoctorURL%>
  - name: AGENTOPS_DOCTOR_URL # AGENTOPS_DOCTOR_SHA256, if you set it, is its checksum
    value: '<%.%>'
<%- end%>
<%- with .SourceURL%>
  - name: DOCTOR_SOURCE
    value: '<%.%>'
<%- with $.Commit%>
  - name: DOCTOR_COMMIT
    value: '<%.%>'
<%- end%>
<%- end%>
<%- if and .Stack.Eval (not .Eval)%>
  - name: AGENTOPS_EVAL_COMMAND
    value: <%quote .Stack.Eval%>
<%- end%>
<%- if .NeedsGroup%>
  # This group (Pipelines > Library) beats what is above it.
<%- if .NeedsURL%>
  # It needs AGENTOPS_DOCTOR_URL: where curl gets your Linux build of Doctor. AGENTOPS_DOCTOR_SHA256 is its checksum.
<%- end%>
<%- if not .EvalCommand%>
  # It needs AGENTOPS_EVAL_COMMAND: what runs your eval into .agentops/results.
<%- end%>
  - group: agentops
<%- end%>
<%- with .Eval%>
  - name: AGENTOPS_EVAL_COMMAND
    value: <%quote .%>
<%- end%>

pool:
  vmImage: ubuntu-latest
<%- end%>

<%define "start"%>set -euo pipefail
<%with .Folder%>cd "./<%.%>"<%end%>
<%- end%>

<%define "bash"%> |<%indent "start" 10 .%><%end%>

<%define "checkout"%>
      - checkout: self
        clean: true
        fetchDepth: 0
<%- end%>

<%define "install"%>
<%- if not .SourceURL%>
      - bash: |
          set -euo pipefail<%indent "download.sh" 10 .%>
        displayName: Install Doctor
<%- else%>
<%- if not .Commit%>
      # To pin a commit, set DOCTOR_COMMIT under variables in place of this step.
      - bash: |
          set -euo pipefail<%template "private source"%>
          commit=$(git ls-remote --exit-code "$DOCTOR_SOURCE" HEAD | sed -n 1p | cut -f 1)
          echo "##vso[task.setvariable variable=DOCTOR_COMMIT]$commit"
        displayName: Find Doctor's newest commit
<%- template "source secret"%>
<%- end%>
      - task: Cache@2
        inputs:
          key: agentops-doctor | "$(Agent.OSArchitecture)" | "$(DOCTOR_COMMIT)"
          path: $(Agent.TempDirectory)/doctor
          cacheHitVar: DOCTOR_CACHED
      - bash: |
          set -euo pipefail<%template "private source"%><%indent "build.sh" 10 .%>
        displayName: Build Doctor
        condition: and(succeeded(), ne(variables['DOCTOR_CACHED'], 'true'))
<%- template "source secret"%>
<%- end%>
<%- end%>

<%/* A variable that is not defined arrives as its own macro, with the dollar sign and the brackets. */%>
<%define "private source"%>
          if [[ $PRIVATE_SOURCE == *://* ]]; then DOCTOR_SOURCE=$PRIVATE_SOURCE; fi
<%- end%>

<%define "source secret"%>
        env:
          PRIVATE_SOURCE: $(AGENTOPS_DOCTOR_SOURCE) # optional: a secret variable with a URL that holds a token
<%- end%>

<%define "if evaluated"%>
<%- if .PullRequest%>
        condition: and(succeeded(), ne(variables['System.PullRequest.IsFork'], 'True'))
<%- end%>
<%- end%>

<%define "set up"%>
<%- range .Stack.Toolchains%>
<%- if eq .Language "node"%>
      - task: UseNode@1
        inputs: {version: '<%.Version%>'}
<%- else%>
      - task: UsePythonVersion@0
        inputs: {versionSpec: '<%.Version%>'}
<%- end%>
<%- end%>
<%- if .Stack.Installs%>
      - bash:<%template "bash" .%>
          <%join .Stack.Installs " && "%>
        displayName: Install the eval's packages
<%- template "if evaluated" .%>
<%- else if not .Stack.Toolchains%>
      # Install what your eval needs here.
<%- end%>
<%- end%>

<%define "evaluate"%>
      # Secret variables reach your eval only if you list them here, under env.
      - task: <%if .UsesAzure%>AzureCLI@2<%else%>Bash@3<%end%>
        displayName: Evaluate the agent
<%- template "if evaluated" .%>
        timeoutInMinutes: <%.StepMinutes%> # three attempts, if the verdict is in doubt
<%- with .Stack.Keys%>
        env:
<%- range .%>
          <%.%>: $(<%.%>)
<%- end%>
<%- end%>
        inputs:
<%- if .UsesAzure%>
          azureSubscription: agentops
          keepAzSessionActive: true # or new tokens stop after ten minutes; needs workload identity federation
          scriptType: bash
          scriptLocation: inlineScript
          inlineScript: |
<%- else%>
          targetType: inline
          script: |
<%- end%><%indent "start" 12 .%>
<%- range .Stack.Keys%>
            if [[ $<%.%> == \$* ]]; then unset <%.%>; fi # not defined
<%- end%>
<%- end%>

<%define "report"%>
      - bash:<%template "bash" .%>
          <%.Step "report"%>
        displayName: Write the summary<%if .PullRequest%> and the comment<%end%>
        condition: succeededOrFailed()
<%- if .PullRequest%>
        env:
          SYSTEM_ACCESSTOKEN: $(System.AccessToken) # the build service needs "Contribute to pull requests"
<%- end%>

      - task: PublishTestResults@2
        displayName: List the findings under Tests
        condition: succeededOrFailed()
        inputs:
          testResultsFormat: JUnit
          testResultsFiles: junit.xml
          searchFolder: $(Agent.TempDirectory)/report
          testRunTitle: AgentOps Doctor

      - task: PublishPipelineArtifact@1
        displayName: Upload the <%if .Environment%>evidence pack<%else%>report<%end%>
        condition: succeededOrFailed()
        inputs:
          artifact: agentops-<%if .Environment%>evidence<%else%>report<%end%>-$(System.JobAttempt)
          targetPath: $(Agent.TempDirectory)/report
<%- end%>
