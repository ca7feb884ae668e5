# Evaluates the agent every night, against its earlier runs<%if .UsesAzure%> and production<%end%>. A warning fails the job.
trigger: none
pr: none
schedules:
  - cron: "17 6 * * *"
    displayName: Nightly
    branches:
      include: [main, master]
    always: true # an agent changes without a commit

<%template "settings" .%>

jobs:
  - job: doctor
    timeoutInMinutes: <%.JobMinutes%>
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
<%template "checkout"%>
<%template "install" .%>

      - bash:<%template "bash" .%>
          <%.Step "prepare"%>
          <%.Step "restore"%>
        displayName: Put the earlier nights in place of committed results
<%template "set up" .%>
<%template "evaluate" .%><%indent "nightly.sh" 12 .%>
<%template "report" .%>

      - bash:<%template "bash" .%>
          <%.Step "save"%>
          echo "##vso[build.addbuildtag]agentops-history"
        displayName: Keep tonight for the next night
        condition: <%template "first attempt"%>

      - task: PublishPipelineArtifact@1
        displayName: Save the runs and the history
        condition: <%template "first attempt"%> # a retry cannot replace an artifact
        inputs:
          artifact: agentops-history
          targetPath: $(Agent.TempDirectory)/history
<%- define "first attempt"%>and(succeededOrFailed(), eq(variables['System.JobAttempt'], '1'))<%end%>
