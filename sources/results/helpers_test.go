package results

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/checkout"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/results/formats"
)

// now is after every date in the fixtures. Files are written with a time before it, unless a test says otherwise.
var now = time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC)

// tree maps paths in the results folder to contents. A path that ends in a slash is an empty folder.
type tree map[string]string

func workspace(t testing.TB, contents tree) Request {
	t.Helper()
	root := t.TempDir()
	for name, content := range contents {
		path := filepath.Join(root, ".agentops/results", name)
		if strings.HasSuffix(name, "/") {
			must(t, os.MkdirAll(path, 0o777))
		} else {
			must(t, os.MkdirAll(filepath.Dir(path), 0o777))
			must(t, os.WriteFile(path, []byte(content), 0o666))
		}
		must(t, os.Chtimes(path, now, now))
	}
	dir, err := files.OpenDir(root)
	must(t, err)
	t.Cleanup(func() { dir.Close() })
	return Request{Config: DefaultConfig(), Dir: dir, Tree: checkout.Open(dir, nil), Now: now}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t testing.TB, request Request) evals.Results {
	t.Helper()
	history, status, err := Read(t.Context(), request)
	must(t, err)
	if status.State != sources.OK {
		t.Fatalf("status %+v", status)
	}
	return history
}

func folderOf(hoursAgo int) string {
	return now.Add(-time.Duration(hoursAgo)*time.Hour).Format("2006-01-02T15-04-05Z") + "/"
}

func fileOf(hoursAgo int) string { return folderOf(hoursAgo) + formats.RunFile }

// result is a results.json with a row for each score.
func result(hoursAgo int, dataset string, scores ...float64) string {
	rows := make([]string, len(scores))
	for i, score := range scores {
		rows[i] = fmt.Sprintf(`    {
      "row_index": %d,
      "input": "Question %[1]d?",
      "response": "It was \"shipped\" on Monday, and the café's refund policy applies for thirty days.",
      "latency_seconds": 1.5,
      "metrics": [{"name": "coherence", "value": %v, "error": null, "reason": "Clear and to the point."}],
      "error": null
    }`, i, score)
	}
	mean, _ := evals.Mean(scores)
	return fmt.Sprintf(`{
  "finished_at": %q,
  "target": {"kind": "foundry_prompt", "raw": "support:3", "name": "support", "version": "3"},
  "dataset_path": "/ci/data/%s",
  "rows": [
%s
  ],
  "aggregate_metrics": {"coherence": %v},
  "summary": {"items_total": %d, "overall_passed": true}
}`, now.Add(-time.Duration(hoursAgo)*time.Hour).Format(time.RFC3339), dataset,
		strings.Join(rows, ",\n"), mean, len(scores))
}

func fixture(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile("formats/testdata/" + name + ".json")
	must(t, err)
	return string(data)
}

func same(t *testing.T, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}
