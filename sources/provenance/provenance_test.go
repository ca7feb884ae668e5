package provenance

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/checkout"
	"github.com/agentops/agentops/sources"
)

func TestRecord(t *testing.T) {
	flagged := filepath.ToSlash(filepath.Join(t.TempDir(), "strict.yaml"))
	if err := os.WriteFile(flagged, []byte("x"), 0o666); err != nil {
		t.Fatal(err)
	}
	x, sum := &fstest.MapFile{Data: []byte("x")}, fmt.Sprintf("%x", sha256.Sum256([]byte("x")))
	tree := checkout.FromFS(fstest.MapFS{
		"agentops.yaml": x, "data/judged.jsonl": x, "data/other.jsonl": x, ".agentops/baseline/a.json": x,
		".agentops/baseline/.gitkeep": x,
	})
	run := &evals.Run{File: "run.json", SHA256: "as it was read", Dataset: "judged.jsonl"}
	signals := &sources.Signals{
		Evals: evals.Results{Series: []*evals.Series{
			{Runs: []*evals.Run{run}, Current: true}, {Runs: []*evals.Run{run}, Current: true},
			{Runs: []*evals.Run{{File: "retired.json"}}},
		}},
		Workspace: sources.Workspace{
			Project: sources.Project{
				PromptFile: flagged + ".md", Dataset: "https://a.blob.core.windows.net/b/c.jsonl",
			},
			DataFiles: sources.Read[[]string]{Value: []string{"data/judged.jsonl", "data/other.jsonl"}},
		},
	}
	want := []sources.HashedFile{
		{Path: "agentops.yaml", Role: sources.ConfigRole, SHA256: sum},
		{Path: "absent.yaml", Role: sources.ConfigRole},
		{Path: flagged, Role: sources.ConfigRole, SHA256: sum},
		{Path: flagged + ".md", Role: sources.PromptRole, Unread: outside},
		{Path: "https://a.blob.core.windows.net/b/c.jsonl", Role: sources.DatasetRole, Unread: outside},
		{Path: "data/judged.jsonl", Role: sources.DatasetRole, SHA256: sum},
		{Path: ".agentops/baseline/a.json", Role: sources.BaselineRole, SHA256: sum},
		{Path: "run.json", Role: sources.RunRole, SHA256: "as it was read"},
	}
	if diff := cmp.Diff(want, Record(tree, []string{"agentops.yaml", "absent.yaml", flagged},
		signals, time.Now()).Files); diff != "" {
		t.Error(diff)
	}
}
