: "${AZURE_LOCATION:?set this variable to the Azure region to deploy to}"
: "${AZURE_SUBSCRIPTION_ID:?set this variable to the subscription to deploy to}"
export AZURE_ENV_NAME=${AZURE_ENV_NAME:-<%.Environment%>}
<%- if .GitHub%>
azd auth login --client-id "$AZURE_CLIENT_ID" --tenant-id "$AZURE_TENANT_ID" --federated-credential-provider github
<%- else%>
azd config set auth.useAzCliAuth true
<%- end%>
<%- range .Extensions%>
azd extension install <%.%> --no-prompt
<%- end%>
azd provision --no-prompt
azd deploy --no-prompt
