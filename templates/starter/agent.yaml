## Doctor's settings. All are optional: remove the "# " before a key, and before the keys that it is under.
## "agentops doctor explain" says what each rule checks and which keys tune it.
version: 1

<%if .Azure -%>
## How many days of production telemetry are read.
# lookback_days: 7

## A cloud source with no target is skipped, with a warning. Name its target, or switch it off with "enabled: false".
<%end -%>
# sources:
#   results_history:
#     path: .agentops/results
#     lookback_runs: 10
<%- if .Azure%>
#   azure_monitor:
#     enabled: true
#     app_insights_resource_id: "" # or log_analytics_workspace_id; unset, the Foundry project's own
#   foundry_control:
#     enabled: true
#     project_endpoint: "" # unset, AZURE_AI_FOUNDRY_PROJECT_ENDPOINT
#   azure_resources:
#     enabled: true
#     subscription_id: "" # unset, AZURE_SUBSCRIPTION_ID
#     resource_group: ""
#     cognitive_services_account: ""
<%- end%>

# checks:
#   regression:
#     threshold_drop: 0.10 # a metric that really falls by 10% is critical
#     min_runs: 3
<%- if .Azure%>
#   errors:
#     rate_threshold: 0.05
<%- end%>
#   safety:
#     severity_floor: Medium
#   opex:
#     stale_after_days: 14
#   posture:
#     exclude_rules: [] # for good; to live with a finding for a while, use waivers.yaml
<%- if .Azure%>
#   llm_assist:
#     enabled: true # a model's advice on prompts and datasets, which never fails the gate
<%- end%>
