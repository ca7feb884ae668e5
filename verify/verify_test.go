package verify

import (
	"os"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/reporters/evidence"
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
