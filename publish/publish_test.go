package publish

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/reporters"
	"github.com/agentops/agentops/rules"
	"github.com/agentops/agentops/sources"
)

// incomplete is the analysis of an empty folder, but for a source that failed.
func incomplete(t testing.TB) *analyzer.Result {
	r, err := analyzer.Analyze(t.Context(), analyzer.Options{
		Workspace: t.TempDir(), Floor: rules.Critical, Offline: true, Now: time.Now(),
		LookupEnv: func(string) (string, bool) { return "", false },
	})
	must(t, err)
	r.Signals.Status[sources.MonitorID] = sources.Status{State: sources.Failed, Detail: "throttled"}
	return r
}

// outputsFor has a report, a pack and the formats, and prints into the buffers that it returns.
func outputsFor(t testing.TB, flags ...string) (o Outputs, stdout, stderr *bytes.Buffer) {
	stdout, stderr = &bytes.Buffer{}, &bytes.Buffer{}
	o = Outputs{Report: "report.md", Evidence: "pack", Stdout: stdout, Stderr: stderr}
	for _, flag := range flags {
		format, err := reporters.ParseFormat(flag)
		must(t, err)
		o.Formats = append(o.Formats, format)
	}
	return o, stdout, stderr
}

func exists(path ...string) bool {
	_, err := os.Stat(filepath.Join(path...))
	return err == nil
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestOutputsThatWouldSpoilEachOther(t *testing.T) {
	for flags, want := range map[string]string{
		"json sarif=a junit=b": "",
		"text github":          "",
		"JSON json=-":          "",
		"json sarif":           "mixed on standard output",
		"text json":            "mixed on standard output",
		"json=a sarif=./a":     "two outputs",
		"comment=report.md":    "two outputs",
	} {
		o, _, _ := outputsFor(t, strings.Fields(flags)...)
		if err := o.Check(".", false); (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", flags, err, want)
		}
	}
	if err := (Outputs{Report: "../report.md"}).Check(".", true); err == nil {
		t.Error("several workspaces may share one report")
	}
}

func TestMachineOutputHasNothingMixedIn(t *testing.T) {
	o, stdout, stderr := outputsFor(t, "json", "text=summary.txt")
	o.Color = true
	r := incomplete(t)
	must(t, Publish(r, o))
	if !jsontext.Value(stdout.Bytes()).IsValid() || !strings.Contains(stderr.String(), "azure_monitor") {
		t.Errorf("stdout: %s\nstderr: %s", stdout, stderr)
	}
	summary, err := os.ReadFile(filepath.Join(r.Workspace, "summary.txt"))
	must(t, err)
	if !strings.HasPrefix(string(summary), "Verdict: Incomplete.") {
		t.Errorf("the file has colour, or no verdict: %q", summary)
	}
}

func TestAFailedWriteLeavesNoPack(t *testing.T) {
	for name, spoil := range map[string]func(workspace string, o *Outputs){
		"report": func(workspace string, _ *Outputs) {
			must(t, os.MkdirAll(filepath.Join(workspace, "report.md", "x"), 0o777))
		},
		"markdown": func(workspace string, _ *Outputs) {
			must(t, os.MkdirAll(filepath.Join(workspace, "pack", "evidence.md", "x"), 0o777))
		},
		"closed pipe": func(_ string, o *Outputs) {
			reader, writer := io.Pipe()
			reader.Close()
			o.Stdout = writer
		},
	} {
		o, _, _ := outputsFor(t)
		r := incomplete(t)
		spoil(r.Workspace, &o)
		err := Publish(r, o)
		if err != nil {
			_ = Fail(r.Workspace, o, err) // it cannot remove the folder that is in the way
		}
		if err == nil || exists(r.Workspace, "pack", "evidence.json") {
			t.Errorf("%s: the error is %v, or the pack is still there", name, err)
		}
	}
}

func TestALostHistoryLineIsSaidAndNotFatal(t *testing.T) {
	o, stdout, stderr := outputsFor(t)
	r := incomplete(t)
	must(t, os.WriteFile(filepath.Join(r.Workspace, ".agentops"), nil, 0o666))
	must(t, Publish(r, o))
	if !strings.Contains(stderr.String(), "history.jsonl") || strings.Contains(stdout.String(), "Appended history") {
		t.Errorf("stdout: %s\nstderr: %s", stdout, stderr)
	}
}

func TestBeginCreatesNothing(t *testing.T) {
	root := t.TempDir()
	o, _, _ := outputsFor(t, "json=d.json")
	must(t, Begin(filepath.Join(root, "mistyped"), o))
	must(t, Begin(root, o))
	if entries, _ := os.ReadDir(root); len(entries) > 0 {
		t.Errorf("created %v", entries)
	}
}

func TestSeveralWorkspaces(t *testing.T) {
	root, shared := t.TempDir(), filepath.Join(t.TempDir(), "all.xml")
	o, stdout, _ := outputsFor(t, "sarif=out.sarif", "junit="+shared)
	r := incomplete(t)
	must(t, Store(r, o.OfOne(root, r.Workspace)))
	if stdout.Len() > 0 || exists(shared) || !exists(r.Workspace, "out.sarif") {
		t.Error("Store went beyond the workspace's own files")
	}
	broken := analyzer.WorkspaceResult{Path: "agents/b", Err: errors.New("agent.yaml:2: unknown key")}
	must(t, Summarize(root, []analyzer.WorkspaceResult{{Path: "agents/a", Result: r}, broken}, o))
	if !exists(root, "out.sarif") || !exists(shared) || !strings.Contains(stdout.String(), broken.Err.Error()) {
		t.Errorf("a file or the error is missing:\n%s", stdout)
	}
}

func BenchmarkPublish(b *testing.B) {
	for _, count := range []int{10, 1000, 10000} {
		b.Run(fmt.Sprint(count, " findings"), func(b *testing.B) {
			r := incomplete(b)
			for i := range count {
				f := r.Findings[0]
				f.ID = fmt.Sprint("rule.", i%(count/5))
				r.Findings = append(r.Findings, f)
			}
			o, _, _ := outputsFor(b, "json=a", "sarif=b", "junit=c", "github=d", "comment=e")
			for b.Loop() {
				must(b, Publish(r, o))
			}
		})
	}
}
