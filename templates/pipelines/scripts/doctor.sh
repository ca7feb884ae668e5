<%.Doctor%> doctor --results .agentops/results --out "<%.Temp%>/report/report.md" \
  --format text --format <%if .GitHub%>github<%else%>junit="<%.Temp%>/report/junit.xml"<%end%> --format comment="<%.Temp%>/report/comment.md" \
  --format html="<%.Temp%>/report/report.html" --format json="<%.Temp%>/report/report.json" \
