git init -q "<%.Temp%>/source"
cd "<%.Temp%>/source"
git fetch -q --depth 1 "$DOCTOR_SOURCE" "$DOCTOR_COMMIT" ||
  { echo "Doctor's source lacks DOCTOR_COMMIT, or is private and needs the secret AGENTOPS_DOCTOR_SOURCE." >&2 && exit 1; }
git checkout -q "$DOCTOR_COMMIT"
CGO_ENABLED=0 GOTOOLCHAIN=auto go build -trimpath -o <%.Doctor%> ./cmd/agentops
