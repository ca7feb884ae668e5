# Evaluates the agent, uploads the evidence pack, and deploys to <%.Environment%> unless the pack is blocked.
name: AgentOps deploy <%.Environment%><%.Of%>

on:
<%- if .Continuous%>
  push:
    branches: [main, master]
<%- else if eq .Environment "dev"%>
  # push: {branches: [main, master]} # switch this on once the last step deploys
<%- end%>
  workflow_dispatch:
concurrency:
  group: agentops-deploy-<%.Environment%><%.Suffix%>
<%template "settings" .%>

jobs:
  evidence:
    runs-on: ubuntu-latest
    timeout-minutes: <%.JobMinutes%>
    permissions:
      contents: read
<%- template "sign-in permission" .%>
    steps:
<%- template "checkout"%>
<%template "install" .%>

      - name: Drop committed results
        id: prepare
        run: '<%.Step "prepare"%>'
<%template "set up" .%>

      - name: Take the key that signs the pack
        env: {AGENTOPS_SIGN_KEY: "${{ secrets.AGENTOPS_SIGN_KEY }}"} # optional: a private SSH key
        run: '<%.Step "sign-key"%>'
<%template "evaluate" .%>
<%- template "run" .%><%indent "release.sh" 10 .%>
<%template "report" .%>

  # Required reviewers of the environment are asked here, with the evidence already in the summary.
  deploy:
    needs: evidence
    runs-on: ubuntu-latest
    timeout-minutes: 60
    environment: <%.Environment%>
    permissions:
      contents: read
<%- template "sign-in permission" .%>
    steps:
<%- template "checkout"%>
<%- if eq .DeployMode "azd"%>

      - uses: Azure/setup-azd@0b7e3a35ab00f2eee7080c845eb39c3f0ebfa553 # v2.4.0
<%- end%>
<%- if .UsesAzure%>

      - name: Sign in to Azure
        if: vars.AZURE_CLIENT_ID != ''
<%- template "login"%>
<%- end%>

      - name: Deploy
<%- if eq .DeployMode "azd"%>
        env:
          AZURE_CLIENT_ID: ${{ vars.AZURE_CLIENT_ID }}
          AZURE_TENANT_ID: ${{ vars.AZURE_TENANT_ID }}
          AZURE_SUBSCRIPTION_ID: ${{ vars.AZURE_SUBSCRIPTION_ID }}
          AZURE_LOCATION: ${{ vars.AZURE_LOCATION }}
          AZURE_ENV_NAME: ${{ vars.AZURE_ENV_NAME }}
<%- else if eq .DeployMode "prompt-agent"%>
        env:
          AGENTOPS_DEPLOY_PROJECT_ENDPOINT: ${{ vars.AGENTOPS_DEPLOY_PROJECT_ENDPOINT }}
<%- end%>
        run: |<%indent (print "deploy-" .DeployMode ".sh") 10 .%>
