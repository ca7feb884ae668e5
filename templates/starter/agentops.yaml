version: 1
<%- with .Agent%>

# The agent under test: NAME:VERSION in Foundry, the URL of a hosted agent, or model:DEPLOYMENT.
agent: <%quote .%>
<%- end%>
<%- with .Dataset%>

# The eval's cases<%if $.ForAgentOps%>, one JSON object a line<%end%>. More of them find smaller drops.
dataset: <%quote .%>
<%- end%>

# The agent's prompt, so that a regression is shown with what changed in it.
# prompt_file: prompt.txt

# The least that a run must score. Doctor also catches a drop that stays above these.
<%- if .ForAgentOps%>
thresholds:
  coherence: ">=3"
  fluency: ">=3"
<%- if .Grounded%>
  groundedness: ">=3"
  relevance: ">=3"
<%- end%>
  avg_latency_seconds: "<=30"
<%- else%>
# thresholds:
#   pass_rate: ">=0.8"
<%- end%>
