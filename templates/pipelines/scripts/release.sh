pack=(--evidence-pack --evidence-out "<%.Temp%>/report")
key=
if [ -f "<%.Temp%>/sign-key" ]; then # the eval must find it neither on the disk nor in its environment
  key=$(cat "<%.Temp%>/sign-key")
  rm "<%.Temp%>/sign-key"
  pack+=(--sign-key /dev/stdin)
fi
<%template "doctor.sh" .%>  --severity-fail critical "${pack[@]}" <%.EvalFlag%> <<<"$key"
<%.Doctor%> evidence verify --require ready_with_warnings "<%.Temp%>/report"
