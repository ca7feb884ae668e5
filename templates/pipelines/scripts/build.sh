git init -q "<%.Temp%>/source"
cd "<%.Temp%>/source"
git fetch -q --depth 1 "$DOCTOR_SOURCE" "$DOCTOR_COMMIT"
git checkout -q "$DOCTOR_COMMIT"
CGO_ENABLED=0 GOTOOLCHAIN=auto go build -trimpath -o <%.Doctor%> ./cmd/agentops
