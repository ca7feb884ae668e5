package history

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"github.com/agentops/agentops/internal/files"
)

// outline describes each line of a history in a few words.
func outline(content string) []string {
	var got []string
	file := logFile{content: strings.NewReader(content), size: int64(len(content))}
	for line, err := range file.lines(stretch{0, file.size}, 1) {
		var record Record
		if err == nil {
			record, err = decode[Record](line)
		}
		if err != nil {
			got = append(got, strings.TrimPrefix(err.Error(), File))
		} else {
			got = append(got, fmt.Sprintf("v%d %s %d", record.Version, record.Timestamp.UTC().Format("2006-01-02T15"),
				len(record.Findings)))
		}
	}
	return got
}

const pythonLine = `{"timestamp": "2026-11-30T06:00:01.123456+00:00", "findings_total": 1, ` +
	`"max_severity": "warning", "findings_by_severity": {"critical": 0, "warning": 1, "info": 0}, ` +
	`"findings_by_category": {"quality": 1}, "sources_enabled": ["results_history"], "lookback_days": null, ` +
	`"duration_seconds": null, "findings": [{"id": "regression.fluency", "severity": "warning", ` +
	`"category": "quality", "title": "t", "summary": "s", "recommendation": "r", "source": "x", "evidence": {}}]}`

func TestACorruptLineSpoilsNoOther(t *testing.T) {
	content := "\ufeff" + pythonLine + "\r\n\r\n" + `{"timestamp": "2026-01-0` + "\n{}\n[1]\n" +
		`{"version": 2, "timestamp": 5}` + "\n" + pythonLine
	want := []string{
		"v0 2026-11-30T06 1", ":3: the line is cut short", ":4: not the record of a Doctor run",
		":5: not the record of a Doctor run",
		":6: written by a newer agentops; upgrade to read it", "v0 2026-11-30T06 1",
	}
	if diff := cmp.Diff(want, outline(content)); diff != "" {
		t.Error(diff)
	}
}

func TestPythonsBareNumbersAreRead(t *testing.T) {
	line := strings.Replace(pythonLine, `"evidence": {}`, `"evidence": {"mean": NaN, "drop": -Infinity}`, 1)
	want := []string{"v0 2026-11-30T06 1", ":2: not the record of a Doctor run"}
	if diff := cmp.Diff(want, outline(line+"\n"+line+line)); diff != "" {
		t.Error(diff)
	}
}

func TestALinePastTheLimitIsRefused(t *testing.T) {
	want := []string{":1: the line is longer than the limit of 16 MiB", "v0 2026-11-30T06 1"}
	if diff := cmp.Diff(want, outline(strings.Repeat("x", 2*files.MaxWhole)+"\n"+pythonLine)); diff != "" {
		t.Error(diff)
	}
}

// The sample is of the first release, and is never regenerated.
func TestTheSampleOpens(t *testing.T) {
	data, err := os.ReadFile("testdata/history.v1.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	record, err := decode[Record](line{1, data})
	if err != nil || record.Version != 1 || record.Verdict != "fail" || record.Readiness.Status != "blocked" ||
		record.Findings[0].Fingerprint == "" {
		t.Errorf("read %+v, %v", record, err)
	}
	if err := json.Unmarshal(data, new(Record), json.RejectUnknownMembers(true)); err != nil {
		t.Errorf("a key was dropped or renamed: %v", err)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(pythonLine)
	f.Fuzz(func(t *testing.T, content string) {
		if record, err := decode[Record](line{1, []byte(content)}); err == nil && record.Timestamp.IsZero() {
			t.Error("took a line with no time for a record")
		}
	})
}
