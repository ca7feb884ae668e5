package sources

import (
	"time"

	"github.com/agentops/agentops/evals"
)

// Specs is what the project's written specs say, and what there is to hold them against.
type Specs struct {
	Documents []Spec
	Hints     []string // places that promise a spec and hold none
	Unread    string   // why a spec file could not be read

	// Evaluators are those of agentops.yaml, listed or implied, and of the bundles. They are worked out only if a spec
	// names one.
	Evaluators  Read[[]string]
	HasDatasets bool
	// Agent is the Foundry agent that the project evaluates; its Name is empty if there is none.
	Agent Read[evals.Target]
}

// Spec is one Markdown file.
type Spec struct {
	Format string // spec-kit or agents-md
	File   string

	OpenTasks int
	FirstOpen Location
	Changed   Read[time.Time] // set only if a task is open

	// Orphans are the paths of ticked tasks that exist nowhere.
	Orphans    Read[[]Mention]
	Evaluators []Mention
	// MissingDatasets are the datasets that it names and the workspace lacks.
	MissingDatasets Read[[]Mention]
	Agents          []Mention // the name:version words that stand for the project's agent
}

// Mention is a piece of text and where it stands.
type Mention struct {
	Text string
	At   Location
}
