package rules

import (
	"io/fs"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/checkout"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/workspace"
)

// forbidden as a file's content makes it unreadable.
const forbidden = "<permission denied>"

// repository has the real source read files, given as name, content, name, content. They last changed 40 days ago.
// A name that starts with $ is an environment variable.
func repository(namesAndContents ...string) given {
	return func(t *testing.T, in *Inputs) {
		tree, env := lockedFS{fstest.MapFS{}}, map[string]string{}
		for pair := range slices.Chunk(namesAndContents, 2) {
			if pair[0][0] == '$' {
				env[pair[0][1:]] = pair[1]
			} else {
				tree.files[pair[0]] = &fstest.MapFile{Data: []byte(pair[1]), ModTime: today.AddDate(0, 0, -40)}
			}
		}
		specs := in.Config.OperationalExcellence.Specs
		var err error
		in.Workspace, err = workspace.Read(t.Context(), workspace.Request{
			Tree: checkout.FromFS(tree), Dir: &files.Dir{Path: "/agent"},
			Getenv:        func(name string) string { return env[name] },
			ResultsFolder: ".agentops/results", ReadSpecs: specs.Enabled, SpecDetectors: specs.Detectors,
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}

type lockedFS struct{ files fstest.MapFS }

func (l lockedFS) Open(name string) (fs.File, error) {
	if file := l.files[name]; file != nil && string(file.Data) == forbidden {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrPermission}
	}
	return l.files.Open(name)
}

func (l lockedFS) Stat(name string) (fs.FileInfo, error) { return l.files.Stat(name) }

// noCloudTarget skips the Azure sources, as happens when nothing names their targets.
func noCloudTarget(_ *testing.T, in *Inputs) {
	for _, id := range []sources.ID{sources.MonitorID, sources.FoundryID, sources.ResourcesID} {
		in.Status[id] = sources.Status{State: sources.Skipped, Detail: "no target"}
	}
}

func (tables) NoRuntimeTelemetryWithoutAzure() (Rule, []example) {
	return noRuntimeTelemetry, []example{
		{"no sign of Azure", all(projectFile("version: 1"), noCloudTarget), fires(Info)},
		{"a Foundry agent", all(projectFile("agent: support:3"), noCloudTarget), fires(Warning)},
	}
}

func (tables) NoFoundryControlWithoutAzure() (Rule, []example) {
	return noFoundryControl, []example{
		{"no sign of Azure", all(projectFile("version: 1"), noCloudTarget), notApplicable},
		{"an azd project", all(repository("azure.yaml", "name: a"), noCloudTarget), fires(Warning)},
	}
}

func projectFile(content string) given { return repository("agentops.yaml", content) }

func runBy(runner string) given {
	return func(_ *testing.T, in *Inputs) {
		in.Evals.Folder = ".agentops/results"
		in.Evals.Runs = []*evals.Run{{File: ".agentops/results/latest/results.json", Runner: runner}}
	}
}

func (w want) about(subject string) want {
	return w.with("subject "+subject, func(f Finding) bool { return f.Subject == subject })
}
