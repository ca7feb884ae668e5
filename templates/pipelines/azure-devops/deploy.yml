# Evaluates the agent, uploads the evidence pack, and deploys to <%.Environment%> unless the pack is blocked.
<%- if .Continuous%>
trigger:
  batch: true
  branches:
    include: [main, master]
<%- else%>
trigger: none<%if eq .Environment "dev"%> # make this [main, master] once the last step deploys<%end%>
<%- end%>
pr: none
lockBehavior: sequential # takes effect with an exclusive lock on the environment

<%template "settings" .%>

# Two stages, so that the approvers of the environment are asked with the evidence already in the summary.
stages:
- stage: evidence
  jobs:
  - job: evidence
    timeoutInMinutes: <%.JobMinutes%>
    steps:
<%- template "checkout"%>
<%template "install" .%>

      - bash:<%template "bash" .%>
          <%.Step "prepare"%>
        displayName: Drop committed results
<%template "set up" .%>

      - bash:<%template "bash" .%>
          <%.Step "sign-key"%>
        displayName: Take the key that signs the pack
        env:
          AGENTOPS_SIGN_KEY: $(AGENTOPS_SIGN_KEY) # optional: a secret variable with a private SSH key
<%template "evaluate" .%><%indent "release.sh" 12 .%>
<%template "report" .%>

- stage: deploy
  dependsOn: evidence
<%- if ne .DeployMode "placeholder"%>
  variables:
    - group: agentops-<%.Environment%>
<%- end%>
  jobs:
  - deployment: deploy
    environment: <%.Environment%>
    strategy:
      runOnce:
        deploy:
          steps:
<%- indent "deploy steps" 12 .%>
<%- define "deploy steps"%>- checkout: self
<%- if eq .DeployMode "azd"%>
- task: setup-azd@1 # from the marketplace extension "Install azd"
<%- end%>
<%- if .UsesAzure%>
- task: AzureCLI@2
  displayName: Deploy
  inputs:
    azureSubscription: agentops-<%.Environment%>
    keepAzSessionActive: true
    scriptType: bash
    scriptLocation: inlineScript
    inlineScript: |<%indent "start" 6 .%><%indent (print "deploy-" .DeployMode ".sh") 6 .%>
<%- else%>
- bash: |<%indent "start" 4 .%><%indent "deploy-placeholder.sh" 4 .%>
  displayName: Deploy
<%- end%>
<%- end%>
