<%template "doctor.sh" .%>  --severity-fail warning <%.EvalFlag%>
