package script

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/agentops/agentops/sources"
)

func never(string) bool { return false }

var bashScripts = []string{
	"agentops doctor",
	"agentops doctor\necho done",
	"agentops doctor\nexit 0",
	"agentops doctor\nexit",
	"agentops doctor || true",
	"agentops doctor || :",
	"agentops doctor || exit 0",
	"agentops doctor || exit",
	"agentops doctor || exit $?\necho done",
	"agentops doctor || echo \"exit 1 ($?)\"",
	"agentops doctor || { echo failed; exit 1; }\necho done",
	"agentops doctor || true\n[ -d . ] || exit 1",
	"agentops doctor || code=$?\necho $code",
	"agentops doctor || code=$?\necho done\nexit \"${code:-0}\"",
	"agentops doctor || failed=1\nif [ -n \"$failed\" ]; then exit 1; fi",
	"die() { echo \"$1\"; exit 1; }\nagentops doctor || die failed\necho done",
	"agentops doctor && echo passed",
	"agentops doctor && echo passed\necho done",
	"agentops doctor && echo passed || echo failed",
	"echo start && agentops doctor\necho done",
	"agentops doctor | cat",
	"agentops doctor 2>&1 | cat\necho done",
	"echo | agentops doctor",
	"set -o pipefail\nagentops doctor | cat",
	"set -euo pipefail\nagentops doctor | cat\necho done",
	"set +o pipefail\nagentops doctor | cat",
	"agentops doctor | cat\nexit ${PIPESTATUS[0]}",
	"set +e\nagentops doctor",
	"set +e\nagentops doctor\necho done",
	"set +e\nagentops doctor\necho \"status $?\"",
	"set +e\nagentops doctor\ncode=$?\nset -e\necho \"$code\"",
	"set +e\nagentops doctor\ncode=$?\necho done\nexit $code",
	"set +e\nagentops doctor\ncode=$?\ntest \"$code\" -eq 0",
	"set +e\nagentops doctor\nif [ $? -ne 0 ]; then\n  exit 1\nfi",
	"set +e\nagentops doctor\nif [ $? -ne 0 ]; then echo failed; fi",
	"set +e\nagentops doctor\necho done\nexit $?",
	"set +e\necho start\nset -e\nagentops doctor\necho done",
	"set +o errexit\nagentops doctor\necho done",
	"if agentops doctor; then echo passed; fi",
	"if agentops doctor; then echo passed; else exit 1; fi",
	"if ! agentops doctor; then echo failed; exit 2; fi",
	"if true; then agentops doctor; fi\necho done",
	"! agentops doctor",
	"agentops doctor &\necho done",
	"agentops doctor &\nwait $!",
	"(agentops doctor) || true",
	"{ echo start; agentops doctor; } | cat",
	"for w in a b; do agentops doctor -w $w; done",
	"case a in a) agentops doctor ;; esac",
	"out=$(agentops doctor)\necho \"$out\"",
	"export out=$(agentops doctor)",
	"echo \"$(agentops doctor)\"",
	"exec agentops doctor\necho done",
	"bash -c 'agentops doctor || true'",
	"sh -c 'agentops doctor'",
	"args=(doctor --offline)\nagentops \"${args[@]}\" || true",
}

// Bash itself says whether each script fails when Doctor does.
func TestBashAgrees(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil || runtime.GOOS == "windows" {
		t.Skip("needs bash")
	}
	bin := t.TempDir()
	if err := os.WriteFile(filepath.Join(bin, "agentops"), []byte("#!/bin/sh\nexit 2\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	for shell, flags := range map[string]string{"": "-e", "bash": "-eo pipefail", "bash {0}": "",
		"bash --norc -eux {0}": "-eu"} {
		for _, source := range bashScripts {
			fails := exec.CommandContext(t.Context(), "bash",
				append(strings.Fields(flags), "-c", source)...).Run() != nil
			commands, err := Read(source, shell, never)
			if err != nil || len(commands) != 1 || (commands[0].Swallowed == "") != fails {
				t.Errorf("shell %q fails: %v, but %q gives %+v, %v", shell, fails, source, commands, err)
			}
		}
	}
}

func TestPrograms(t *testing.T) {
	for program, lines := range map[sources.Program][]string{
		sources.Doctor: {
			"./bin/agentops-linux-amd64 -v doctor", `"$RUNNER_TEMP/doctor/agentops" doctor`, `"$DOCTOR" doctor`,
			"${{ inputs.binary }} doctor",
			"$(Agent.TempDirectory)/agentops doctor", "A=b timeout 60 agentops \\\r\n  doctor",
			"go run ./cmd/agentops doctor",
			"docker run --rm example.com/agentops:1 doctor", "./tools/check doctor --severity-fail=warning",
			"CMD='agentops doctor'\n$CMD",
		},
		sources.Eval: {"python -m agentops eval run", "uvx --from agentops-accelerator agentops eval run",
			"agentops eval \\\n run"},
		sources.AzdProvision: {"azd up", "azd --cwd infra provision"},
		sources.AzdDeploy:    {"/usr/bin/azd deploy api"},
	} {
		for _, line := range lines {
			if got, err := Read(line, "", never); err != nil || len(got) != 1 || got[0].Program != program ||
				got[0].File != "" {
				t.Errorf("%q gives %+v, %v; want program %d", line, got, err, program)
			}
		}
	}
	for _, line := range []string{
		"brew doctor", "flutter doctor -v", "# agentops doctor", "echo agentops doctor", "agentops doctor explain",
		"agentops doctor --help",
		"cat <<EOF\nagentops doctor\nEOF", `gh pr comment --body "agentops doctor"`, "agentops eval analyze && run",
		"azd env set mode deploy",
		"azd auth login", "chmod +x gate.sh", "agentops workflow generate --kinds doctor",
		"pip install agentops doctor",
	} {
		if got, err := Read(line, "", never); err != nil || len(got) != 0 {
			t.Errorf("%q gives %+v, %v; want nothing", line, got, err)
		}
	}
}

func TestPowerShell(t *testing.T) {
	for source, swallowed := range map[string]bool{
		"agentops doctor\nWrite-Host 'agentops doctor'":                            false,
		"& \"$env:TEMP\\agentops.exe\" `\r\n  doctor | Tee-Object log":             false,
		"$out = agentops doctor":                                                   false,
		"agentops doctor\nif ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }\nexit 0": false,
		"agentops doctor || $(throw 'failed')":                                     false,
		"<# agentops doctor #>\nagentops doctor\nexit 0":                           true,
		"agentops doctor\n$global:LASTEXITCODE = 0":                                true,
		"agentops doctor || Write-Host failed":                                     true,
	} {
		if got,
			err := Read(source, "pwsh", never); err != nil || len(got) != 1 || (got[0].Swallowed != "") != swallowed {
			t.Errorf("%q gives %+v, %v; want swallowed: %v", source, got, err, swallowed)
		}
	}
}

func TestAScriptPastTheLimitIsRefused(t *testing.T) {
	if _, err := Read("agentops doctor\n"+strings.Repeat("(", MaxSize), "", never); err == nil {
		t.Error("it was read")
	}
}

func FuzzRead(f *testing.F) {
	for _, source := range bashScripts {
		f.Add(source, "")
		f.Add(source, "pwsh")
	}
	f.Fuzz(func(t *testing.T, source, shell string) {
		commands, _ := Read(source, shell, never)
		for _, command := range commands {
			if command.Line < 1 || command.Line > 1+strings.Count(source, "\n") {
				t.Errorf("line %d is outside the script", command.Line)
			}
		}
	})
}
