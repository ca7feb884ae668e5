package history

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/rules"
	"github.com/agentops/agentops/sources"
)

var start = time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)

// longHistory has a check a day, each of 64 KiB, with a regression of that day's run. Only the second read the cloud.
func longHistory(checks int, end string) fstest.MapFS {
	var content strings.Builder
	for i := range checks {
		detail := map[bool]string{true: "ok", false: "skipped by --offline"}[i == 1]
		fmt.Fprintf(&content, `{"timestamp":%q,"reason":%q,"sources":[{"name":"foundry","detail":%q,"status":"ok"}],`+
			`"findings":[{"id":"regression.a","fingerprint":"f","severity":"critical",`+
			`"evidence":{"latest_run_id":"r%d"}}]}`+"\n",
			start.AddDate(0, 0, i).Format(time.RFC3339), strings.Repeat("x", 64<<10), detail, i)
	}
	return fstest.MapFS{File: {Data: []byte(content.String() + end)}}
}

func TestALongHistoryIsReadFromItsEnd(t *testing.T) {
	l := Read(longHistory(100, "torn\n"))
	if !l.Last.Timestamp.Equal(start.AddDate(0, 0, 99)) || l.checks > 40 {
		t.Errorf("read %d checks, the last of %s", l.checks, l.Last.Timestamp)
	}
	if diff := cmp.Diff([]string{File + ":101: " + notARecord}, l.Faults); diff != "" {
		t.Error(diff)
	}
	if cloud := l.CloudCheck().Time; !cloud.Equal(start.AddDate(0, 0, 1)) {
		t.Errorf("the cloud was last read at %s", cloud)
	}
	open := analyzer.Finding{Finding: rules.Finding{ID: "regression.a", Severity: rules.Critical}, Fingerprint: "f"}
	result := &analyzer.Result{Findings: []analyzer.Finding{open}, Signals: &sources.Signals{}}
	if age := l.Changes(result).Ages["f"]; !age.AtLeast {
		t.Errorf("the finding is said to be open since just %s", age.Since)
	}
}

func TestTheNewestRecordsAreStreamed(t *testing.T) {
	workspace := longHistory(100, "torn\n")
	for most, want := range map[int]int{0: 0, 3: 3, 70: 70, 1000: 100} {
		count := 0
		for record := range Records(workspace, most) {
			if id := fmt.Sprintf(`"r%d"`, 100-want+count); !strings.Contains(string(record), id) {
				t.Fatalf("of %d, record %d is not of %s", most, count, id)
			}
			count++
		}
		if count != want {
			t.Errorf("asked for %d, got %d", most, count)
		}
	}
}

func TestRegressedRunsReachBackAsFarAsTheyAreAsked(t *testing.T) {
	regressed := RegressedRuns(longHistory(100, ""))
	for _, day := range []int{99, 50, 0} {
		at := start.AddDate(0, 0, day)
		if !regressed(&evals.Run{ID: fmt.Sprint("r", day), Time: at}) || regressed(&evals.Run{ID: "sound", Time: at}) {
			t.Errorf("wrong about day %d", day)
		}
	}
}
