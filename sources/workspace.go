package sources

import "github.com/agentops/agentops/evals"

// Workspace is what the repository says about the agent.
type Workspace struct {
	Path    string // absolute
	Project Project
	// UsesAzure is true if its agent, files, settings or variables show any sign of Azure.
	UsesAzure bool

	CI             CI
	ResultsFolder  string     // empty if runs are kept outside the workspace
	ResultsIgnored Read[bool] // whether Git ignores them, or would

	DataFiles Read[[]string] // .agentops/data/*.jsonl, in name order
	Datasets  Read[[]Definition]
	Bundles   Read[[]Definition]

	Specs       Specs
	LandingZone Read[*LandingZone] // nil unless one is detected

	Traces       Traces
	OfficialEval OfficialEval
	Governance   Governance
	Identity     Identity
}

// Project is agentops.yaml.
type Project struct {
	Present bool
	Empty   bool // it is there, and holds only comments

	Agent       evals.Target // a bare name is a foundry_prompt with no version
	AgentAt     Location
	Dataset     string // a clean slash path from the workspace, or a URL
	DatasetKind string // auto, single-turn or multi-turn
	PromptFile  string // a clean slash path from the workspace
	Thresholds  []evals.Threshold
	// Evaluators are the class names that the file lists. With none, the eval runner picks its own, which
	// workspace.Evaluators works out from the dataset.
	Evaluators    []string
	Rubrics       []Rubric
	Observability *Observability // nil without the block
}

// Rubric is a custom scoring guide.
type Rubric struct {
	Name        string `json:"name" yaml:"name"`
	Description string `json:"description,omitempty" yaml:"description"`
	Evaluator   string `json:"evaluator,omitempty" yaml:"evaluator"`
	Dimensions  []struct {
		Name        string   `json:"name" yaml:"name"`
		Description string   `json:"description" yaml:"description"`
		Weight      *float64 `json:"weight,omitempty" yaml:"weight"`
	} `json:"dimensions" yaml:"dimensions"`
}

// Observability is the block of that name in agentops.yaml.
type Observability struct {
	Sampling struct {
		Enabled bool   `yaml:"enabled"`
		Mode    string `yaml:"mode" oneof:"manual foundry scheduled"` // empty means manual
	} `yaml:"trace_sampling"`
	ReplayURL      string `yaml:"trace_replay_url"`
	EvaluationsURL string `yaml:"evaluations_url"`
	DatasetsURL    string `yaml:"datasets_url"`
}

// Definition is a YAML file of .agentops/datasets or .agentops/bundles.
type Definition struct {
	File      string
	Text      string
	Broken    string // why it is no YAML map
	Versioned bool

	Evaluators []string
	ModelLine  int // where it first names a model, a deployment or evaluators; 0 if it does not
	TokenLimit bool
}

// Identity is the agent's Entra identity, as far as the repository and the environment show it.
type Identity struct {
	Declared    bool // agentops.yaml has an identity block
	At          Location
	Verify      bool
	DisplayName string
	AgentID     string          // from the environment, else the record; empty if neither has one
	Record      *IdentityRecord // nil if there is none, or it is not valid
	Unread      string          // why a record that exists could not be read
}

// IdentityRecordFile is where the identity is recorded.
const IdentityRecordFile = ".agentops/identity/agent-identity.json"

// IdentityRecord is the content of IdentityRecordFile.
type IdentityRecord struct {
	AppID       string `json:"app_id"`
	ObjectID    string `json:"object_id"`
	DisplayName string `json:"display_name"`
	RecordedAt  string `json:"recorded_at"`
}

// ProjectFile is the eval runner's config, which names the agent.
const ProjectFile = "agentops.yaml"
