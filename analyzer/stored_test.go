package analyzer

import (
	"os"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestStoredWaiversOpen(t *testing.T) {
	data, err := os.ReadFile("testdata/waivers-v1.yaml")
	if err != nil {
		t.Fatal(err)
	}
	waivers, err := parseWaivers(data)
	var got []string
	for _, w := range waivers {
		got = append(got, w.Rule, w.Subject, w.Path, w.Reason, w.Expires.Format(time.DateOnly))
	}
	if diff := cmp.Diff([]string{
		"regression.groundedness", "support on smoke.jsonl", "", "Tracked in OPS-12", "2027-03-01",
		"opex.workflow_action_sha_pinning", "", ".github/workflows/release.yml",
		"The vendor publishes tags only", "2027-06-30",
	}, got); err != nil || diff != "" {
		t.Errorf("%v: %s", err, diff)
	}
}
