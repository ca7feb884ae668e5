//go:build unix

package analyzer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/sources/results"
)

// scored is a results.json of 30 cases, of which the first few fail.
func scored(dataset string, failing int) string {
	rows := make([]string, 30)
	for i := range rows {
		rows[i] = fmt.Sprintf(`{"input": "Q%d", "metrics": {"correct": %t}}`, i, i >= failing)
	}
	return fmt.Sprintf(`{"finished_at": %q, "target": {"raw": "helpdesk:3"}, "dataset_path": %q, "rows": [%s],
		"summary": {"overall_passed": true}}`, time.Now().Format(time.RFC3339Nano), dataset, strings.Join(rows, ","))
}

func TestFurtherAttemptsDoNotReadTheCloudAgain(t *testing.T) {
	requests := func(attempts int) int {
		d := newDeployed(t)
		d.write(".agentops/baseline/results.json", scored("orders.jsonl", 0))
		d.write("next.json", scored("orders.jsonl", 4))
		var said strings.Builder
		line := "echo >> next.json; cp next.json .agentops/results/"
		d.options.Eval, d.options.RequireEval = &EvalCommand{Line: line, Attempts: attempts, Output: &said}, true
		d.analyze()
		if made := strings.Count(said.String(), " took "); made != attempts {
			t.Fatalf("it made %d attempts:\n%s", made, said.String())
		}
		return len(d.Calls(""))
	}
	if one, two := requests(1), requests(2); one == 0 || one != two {
		t.Errorf("one attempt took %d requests, and two %d", one, two)
	}
}

func TestParallelAcceptsKeepEveryBaseline(t *testing.T) {
	const suites = 8
	d := newDeployed(t)
	var accepts sync.WaitGroup
	for i := range suites {
		name := fmt.Sprint("suite", i, ".json")
		d.write(name, scored(name, 0))
		accepts.Go(func() {
			workspace, err := OpenEvals(t.Context(), d.options)
			if err == nil {
				defer workspace.Close()
				_, err = workspace.Accept(t.Context(), Acceptance{Names: []string{name}})
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	accepts.Wait()
	if kept, _ := os.ReadDir(filepath.Join(d.options.Workspace, results.BaselineFolder)); len(kept) != suites {
		t.Errorf("the folder has %v", kept)
	}
}

func TestHalfABaselineIsNeverInItsFolder(t *testing.T) {
	dir, err := files.OpenDir(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer dir.Close()
	wantEmpty := func(folder string) {
		if entries, _ := os.ReadDir(dir.Abs(folder)); len(entries) > 0 {
			t.Errorf("%s has %v", folder, entries)
		}
	}
	ctx, interrupt := context.WithCancel(t.Context())
	err = writeWhole(ctx, dir, firstBaseline, stagingFolder, func(w io.Writer) error {
		fmt.Fprint(w, "{")
		wantEmpty(results.BaselineFolder) // as a kill would leave it
		interrupt()
		_, err := fmt.Fprint(w, "}")
		return err
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	wantEmpty(results.BaselineFolder)
	wantEmpty(stagingFolder)
}
