package workspace

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/checkout"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/sources"
)

// filesOf takes name, content, name, content.
func filesOf(namesAndContents ...string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for pair := range slices.Chunk(namesAndContents, 2) {
		fsys[pair[0]] = &fstest.MapFile{Data: []byte(pair[1])}
	}
	return fsys
}

func requestFor(tree *checkout.Tree) Request {
	return Request{Tree: tree, Dir: &files.Dir{}, Getenv: func(string) string { return "" },
		ResultsFolder: ".agentops/results", ReadSpecs: true}
}

func read(t *testing.T, namesAndContents ...string) sources.Workspace {
	t.Helper()
	w, err := Read(t.Context(), requestFor(checkout.FromFS(filesOf(namesAndContents...))))
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func TestProject(t *testing.T) {
	got := read(t, ProjectFile, "\uFEFF"+strings.ReplaceAll(`agent: support:3
dataset: .\data\smoke.jsonl
thresholds:
  a: ">= 3.5"
  b: 4
  c: <=30
  d: True
publish: foundry
identity: {a_key_of_a_later_runner: [1]}
`, "\n", "\r\n")).Project
	at := func(line int) sources.Location { return sources.Location{File: ProjectFile, Line: line} }
	want := sources.Project{
		Present: true, Agent: evals.Target{Kind: "foundry_prompt", Raw: "support:3", Name: "support", Version: "3"},
		AgentAt: at(1),
		Dataset: "data/smoke.jsonl",
		Thresholds: []evals.Threshold{
			{Metric: "a", Operator: ">=", Value: 3.5, At: at(4)}, {Metric: "b", Operator: ">=", Value: 4, At: at(5)},
			{Metric: "c", Operator: "<=", Value: 30, At: at(6)}, {Metric: "d", Operator: "==", Value: 1, At: at(7)},
		},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestABrokenProjectNamesItsLineAndKey(t *testing.T) {
	for content, want := range map[string]string{
		"version: 1\nagent: a: b":              "agentops.yaml:2: not valid YAML",
		"- agent":                              "agentops.yaml:1: expected a section",
		"version: 1\nagent: [a, b]":            "agentops.yaml:2: agent: ",
		"thresholds:\n  coherence: \">=3,5\"":  "agentops.yaml:2: thresholds.coherence: ",
		"thresholds:\n  coherence: =>3":        "agentops.yaml:2: thresholds.coherence: ",
		"thresholds: {a: 1}\nthresholds: {}":   "agentops.yaml:2: thresholds: already set",
		"identity:\n  verify: when it is calm": "agentops.yaml:2: identity.verify: ",
	} {
		if _, err := ReadProject(filesOf(ProjectFile, content)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", content, err, want)
		}
	}
}

func TestAgentKinds(t *testing.T) {
	for raw, want := range map[string]string{
		"model:gpt-4o": "model_direct  ",
		"https://a.services.ai.azure.com/api/projects/p/agents/desk/versions/7?api-version=1": "foundry_hosted desk 7",
		"https://a.azurewebsites.net/chat": "foundry_hosted  ",
		"HTTP://localhost:8080/chat":       "http_json  ",
	} {
		if got := evals.ParseTarget(raw); got.Kind+" "+got.Name+" "+got.Version != want {
			t.Errorf("%s gives %+v, want %s", raw, got, want)
		}
	}
}

func TestImpliedEvaluators(t *testing.T) {
	for rows, want := range map[string]string{
		`{"context": null, "tool_calls": [ ]}`: "Similarity ResponseCompleteness",
		"\uFEFF{\"context\": \"a\"}\r\n\r\n{\"context\": \"\"}\r\n": "Groundedness Relevance Retrieval " +
			"ResponseCompleteness",
		`{"tool_definitions": [{"name": "a"}]}`: "ToolCallAccuracy IntentResolution TaskAdherence",
	} {
		got := Evaluators(filesOf("a.jsonl", rows), sources.Project{Present: true, Dataset: "a.jsonl"})
		if names := strings.ReplaceAll(strings.Join(got.Value, " "), "Evaluator", ""); names != "Coherence Fluency "+
			want || got.Unread != "" {
			t.Errorf("%q gives %+v, want %s", rows, got, want)
		}
	}
}

func TestGovernanceSummary(t *testing.T) {
	const results = `{"runs": [{"total": 9, "failed": "2"}, {"failed": 1}], "total": 12, ` +
		`"campaign": "Spring \ud83d\ude00", "version": 1.10}`
	got := read(t, "redteam-results.json", results, "redteam-results.yaml", "[").Governance.RedTeam
	if got.Status != sources.FilePresent || *got.Name != "Spring 😀" || got.SchemaVersion != "1.10" ||
		*got.Size != len(results) || len(*got.SHA256) != 64 {
		t.Errorf("got %+v", got)
	}
	if diff := cmp.Diff(map[string]int{"total": 12, "failed": 1}, got.Counts); diff != "" {
		t.Error(diff)
	}
}

func TestOfficialEval(t *testing.T) {
	for result, want := range map[string]*bool{
		`{"status": "completed", "conclusion": "Timed_Out"}`: new(false),
		`{"job_status": "Succeeded"}`:                        new(true),
		`{"status": "queued"}`:                               nil,
		`{"status": "success"`:                               nil,
	} {
		got := read(t, sources.OfficialMetadataFile, `{"agent_ids": ["a:1", "b:2"]}`, sources.OfficialResultFile,
			result).OfficialEval
		if got.Status != sources.FileOK || got.Metadata.AgentIDs != "a:1,b:2" || !got.ResultRecorded ||
			!cmp.Equal(got.Passed, want) {
			t.Errorf("%s gives %+v", result, got)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("agent: a:1\ndataset: a.jsonl\nthresholds: {a: '<=1'}\nacs_path: acs.yml\ncheckpoints: [input]\n" +
		"hooks: {a: {run: b.sh}}")
	f.Add(`{"ailz_tag": 1, "lineage": {}, "agent_ids": "a", ` +
		`"parameters": {"networkIsolation": {"value": "${A=true}"}}}`)
	f.Fuzz(func(t *testing.T, content string) {
		fsys := filesOf("AGENTS.md", "AnEvaluator")
		for _, name := range []string{
			ProjectFile, "a.jsonl", "acs.yml", "assert.json", "azure.yaml", "manifest.json", "main.parameters.json",
			"main.bicep",
			".agentops/bundles/a.yaml", sources.TraceManifestFile, sources.OfficialMetadataFile,
			sources.OfficialResultFile,
		} {
			fsys[name] = &fstest.MapFile{Data: []byte(content)}
		}
		if _, err := Read(t.Context(), requestFor(checkout.FromFS(fsys))); err != nil &&
			!strings.HasPrefix(err.Error(), ProjectFile) {
			t.Errorf("an error that is not about %s: %v", ProjectFile, err)
		}
	})
}
