package rules

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentops/agentops/sources"
)

var noTraceManifest = Rule{
	ID: "opex.release.no_trace_regression_dataset", Title: "Promoted traces have no valid manifest",
	Category: OperationalExcellence, Severity: Warning, Origin: FromRepository,
	Source: releaseSource, Needs: fromWorkspace,
	Check: checkTraceManifest,
}

func checkTraceManifest(p *Pass) {
	data, _ := known(p, p.Workspace.DataFiles)
	promoted := slices.IndexFunc(data, func(file string) bool {
		return strings.HasPrefix(path.Base(file), "trace-regression")
	})
	switch traces := p.Workspace.Traces; {
	case promoted < 0:
		p.NotApplicable("no production traces have been promoted to a dataset")
	case traces.Unread != "":
		p.NotChecked(traces.Unread)
	case traces.Status != sources.FileOK:
		p.Report(Finding{
			Subject: sources.TraceManifestFile, At: sources.Location{File: data[promoted]},
			Summary: "Nothing says where the rows of " + data[promoted] + " came from: " +
				cmp.Or(traces.Error, sources.TraceManifestFile+" is missing") + ".",
			Recommendation: "Promote the traces again with your eval runner, and commit " + sources.TraceManifestFile +
				" with the dataset.",
			Evidence: struct {
				Manifest string `json:"manifest"`
			}{filepath.Join(p.Workspace.Path, sources.TraceManifestFile)},
		})
	}
}

// These are advice for a project that already evaluates an agent in Foundry.
var fromWorkspaceAndFoundry = []sources.ID{sources.WorkspaceID, sources.FoundryID}

var noMultiTurn = Rule{
	ID: "observability.multiturn_coverage_missing", Title: "No eval covers a conversation",
	Category: Quality, Severity: Info, Origin: FromRepository,
	Source: "observability", Needs: fromWorkspaceAndFoundry,
	Check: func(p *Pass) {
		adviseUnless(p, p.Workspace.Tracing().MultiTurn,
			"The dataset is not marked as multi-turn, so faults that take several turns to appear may go unseen.",
			"Add rows that hold whole conversations, and set dataset_kind: multi-turn in agentops.yaml.")
	},
}

var noTraceSampling = Rule{
	ID: "observability.trace_sampling_missing", Title: "Production traces are not sampled",
	Category: OperationalExcellence, Severity: Info, Origin: FromRepository,
	Source: "observability", Needs: fromWorkspaceAndFoundry,
	Check: func(p *Pass) {
		adviseUnless(p, p.Workspace.Tracing().Sampling,
			"Nothing says that production traces are sampled for evals, so the dataset may drift away from "+
				"what users ask.",
			"Sample traces in Foundry, then set observability.trace_sampling.enabled: true in agentops.yaml.")
	},
}

var noTraceReplay = Rule{
	ID: "observability.trace_replay_missing", Title: "Reviewers have no trace to replay",
	Category: OperationalExcellence, Severity: Info, Origin: FromRepository,
	Source: "observability", Needs: fromWorkspaceAndFoundry,
	Check: func(p *Pass) {
		adviseUnless(p, len(p.Workspace.Tracing().ReplayURLs) > 0,
			"The release evidence links to no trace, so a reviewer cannot watch the agent at work.",
			"Copy the address of a typical trace in Foundry into observability.trace_replay_url in agentops.yaml.")
	},
}

func adviseUnless(p *Pass, inPlace bool, summary, recommendation string) {
	switch w := p.Workspace; {
	case len(p.Evals.Runs) == 0:
		p.NotApplicable("there are no eval runs yet")
	case inPlace:
	case p.Evals.FromAnotherRunner() && !w.Project.Present:
		p.NotApplicable("the evals come from a runner that does not read agentops.yaml")
	case w.Traces.Status == sources.FileInvalid:
		p.NotChecked(w.Traces.Error)
	default:
		f := Finding{Subject: "agentops.yaml", Summary: summary, Recommendation: recommendation}
		if w.Project.Present {
			f.At.File = f.Subject
		}
		p.Report(f)
	}
}
