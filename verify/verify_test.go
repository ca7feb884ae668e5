package verify

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/reporters/evidence"
	"github.com/agentops/agentops/sources"
)

// The sample is of the first release, and is never regenerated.
func TestTheSampleOpens(t *testing.T) {
	pack, err := open("testdata/v1")
	if err != nil || pack.Status != analyzer.Blocked || pack.Doctor.Provenance.Files[0].SHA256 == "" {
		t.Fatalf("read %+v, %v", pack, err)
	}
	data, _ := os.ReadFile("testdata/v1/evidence.json")
	if err := json.Unmarshal(data, new(evidence.Pack), json.RejectUnknownMembers(true)); err != nil {
		t.Errorf("a key was dropped or renamed: %v", err)
	}
}

// signedSample copies the signed sample, which is never regenerated either, out of this repository.
func signedSample(t *testing.T) Request {
	root := t.TempDir()
	if err := os.CopyFS(root, os.DirFS("testdata/v1-signed")); err != nil {
		t.Fatal(err)
	}
	return Request{
		Workspace: filepath.Join(root, "workspace"), Folder: filepath.Join(root, "pack"),
		Signers: filepath.Join(root, "signers"), Require: analyzer.ReadyWithWarnings,
	}
}

func TestTheSignedSampleVerifies(t *testing.T) {
	outcome, err := Pack(t.Context(), signedSample(t))
	if err != nil || !outcome.Verified() || len(outcome.signed) != 2 {
		t.Fatalf("%v\n%v", err, outcome)
	}
	doctor := outcome.pack.Doctor
	if run := doctor.Runs[0]; run.Code != sources.ThisCode || run.Failing[0].ID != "cancel" ||
		doctor.Provenance.CI.ID != "77" || doctor.Suites[0].Status != evals.SuiteJudged {
		t.Errorf("read %+v", doctor)
	}
	data := outcome.pack.files[evidence.JSONFile]
	if err := json.Unmarshal(data, new(evidence.Pack), json.RejectUnknownMembers(true)); err != nil {
		t.Errorf("a key was dropped or renamed: %v", err)
	}
}

func TestAnyEditOfTheSignedSampleShows(t *testing.T) {
	for name, want := range map[string]string{
		"workspace/agent.py":    "Out of date",
		"workspace/prompt.md":   "Out of date",
		"pack/evidence.json":    "Not trusted",
		"pack/evidence.md":      "Not trusted",
		"pack/evidence.md.sig":  "Not trusted",
		"workspace/new_tool.py": "Out of date",
	} {
		request := signedSample(t)
		path := filepath.Join(request.Folder, "..", name)
		old, _ := os.ReadFile(path)
		if err := os.WriteFile(path, append([]byte(" "), old...), 0o666); err != nil {
			t.Fatal(err)
		}
		outcome, err := Pack(t.Context(), request)
		if err != nil || outcome.Verified() || !strings.HasPrefix(outcome.String(), want) {
			t.Errorf("%s: %v\n%v", name, err, outcome)
		}
	}
}

func TestAStatusMustFollowFromThePack(t *testing.T) {
	for _, folder := range []string{"testdata/v1", "testdata/v1-signed/pack"} {
		pack, err := open(folder)
		if err != nil {
			t.Fatal(err)
		}
		made := pack.Status
		isTrusted := func() bool {
			outcome := Outcome{pack: pack}
			outcome.checkEdits()
			return outcome.Verified()
		}
		for _, status := range append(statuses(), "approved") {
			pack.Status = status
			if isTrusted() != (status == made) {
				t.Errorf("%s was %s, and is misjudged as %s", folder, made, status)
			}
		}
		pack.Status, pack.Blockers, pack.Warnings = analyzer.Ready, nil, nil
		for i := range pack.Checks {
			pack.Checks[i].Status = analyzer.Ready
		}
		if isTrusted() {
			t.Errorf("%s is ready in spite of its findings", folder)
		}
	}
}
