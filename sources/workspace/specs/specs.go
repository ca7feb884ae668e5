// Package specs reads spec-kit and AGENTS.md specs, and looks up what they name.
package specs

import (
	"context"
	"path"
	"slices"
	"time"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/checkout"
	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/workspace/gitfiles"
)

const (
	specKit  = "spec-kit"
	agentsMD = "agents-md"
)

// Request says what to read, and what the project has.
type Request struct {
	Tree       *checkout.Tree
	Ignore     *gitfiles.Ignore
	Detectors  []string // empty means all
	Agent      sources.Read[evals.Target]
	Datasets   sources.Read[[]string] // file names
	Evaluators func() sources.Read[[]string]
}

// Read finds the specs and what is wrong with them.
func Read(ctx context.Context, request Request) sources.Specs {
	specs := sources.Specs{Agent: request.Agent, HasDatasets: len(request.Datasets.Value) > 0}
	load(request, &specs)
	documents := specs.Documents
	keepMissing(request, documents)
	if slices.ContainsFunc(documents, func(spec sources.Spec) bool { return len(spec.Evaluators) > 0 }) {
		specs.Evaluators = request.Evaluators()
	}
	date(ctx, request.Tree, documents)
	return specs
}

// date gives each file with open tasks the last change of any file of its feature.
func date(ctx context.Context, tree *checkout.Tree, documents []sources.Spec) {
	feature := func(spec sources.Spec) string {
		if spec.Format == agentsMD {
			return agentsMD
		}
		return path.Dir(spec.File)
	}
	newest := map[string]time.Time{}
	for _, spec := range documents {
		if spec.OpenTasks > 0 {
			newest[feature(spec)] = time.Time{}
		}
	}
	if len(newest) == 0 {
		return
	}
	var names []string
	for _, spec := range documents {
		if _, open := newest[feature(spec)]; open {
			names = append(names, spec.File)
		}
	}
	changes, err := tree.LastChanged(ctx, names)
	for _, spec := range documents {
		if changed := changes[spec.File].Time; changed.After(newest[feature(spec)]) {
			newest[feature(spec)] = changed
		}
	}
	for i, spec := range documents {
		documents[i].Changed.Value = newest[feature(spec)]
		if err != nil {
			documents[i].Changed.Unread = err.Error()
		}
	}
}
