pack=(--evidence-pack --evidence-out "<%.Temp%>/report")
if [ -f "<%.Temp%>/sign-key" ]; then pack+=(--sign-key "<%.Temp%>/sign-key"); fi
<%template "doctor.sh" .%>  --severity-fail critical "${pack[@]}" <%.EvalFlag%>
<%.Doctor%> evidence verify --require ready_with_warnings "<%.Temp%>/report"
