<%if not .DoctorURL%>: "${AGENTOPS_DOCTOR_URL:?set this variable to the URL of your Linux build of AgentOps Doctor}"
<%end%>download="<%.Temp%>/doctor/download"
curl --fail --silent --show-error --location --retry 3 --create-dirs --output "$download" --url "$AGENTOPS_DOCTOR_URL"
if [ -n "${AGENTOPS_DOCTOR_SHA256:-}" ]; then sha256sum --check <<<"$AGENTOPS_DOCTOR_SHA256  $download"; fi
install -m 755 "$download" <%.Doctor%>
if ! <%.Doctor%> --version | grep "^agentops version"; then
  echo "AGENTOPS_DOCTOR_URL must give the binary itself, for this machine: not an archive or a sign-in page." >&2 && exit 1
fi
