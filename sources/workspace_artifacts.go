package sources

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// The files that the eval runner leaves for a release.
const (
	TraceManifestFile    = ".agentops/data/trace-regression-manifest.json"
	OfficialMetadataFile = ".agentops/official-eval/metadata.json"
	OfficialResultFile   = ".agentops/official-eval/result.json"
)

// FileStatus is what was found at a known path.
type FileStatus string

// The statuses. The last three are for governance files, which are never FileOK.
const (
	FileOK            FileStatus = "ok"
	FileMissing       FileStatus = "missing"
	FileInvalid       FileStatus = "invalid"
	FileNotConfigured FileStatus = "not_configured"
	FilePartial       FileStatus = "partial"
	FilePresent       FileStatus = "present"
)

// Traces is the manifest of the production traces that were promoted to a dataset.
type Traces struct {
	Status  FileStatus
	Error   string
	Unread  string                    // the Error, if the file could not be read at all
	Keys    map[string]jsontext.Value // the whole manifest
	Lineage *Lineage
}

// Lineage says where promoted traces came from.
type Lineage struct {
	ReplayURLs       []string `json:"replay_urls"`
	EvaluationURLs   []string `json:"evaluation_urls"`
	SamplingPolicies []string `json:"sampling_policies"`
	MultiTurnRows    Count    `json:"multi_turn_rows"`
}

// Count is a whole number that a file may also spell 2.0 or "2".
type Count int

// UnmarshalJSON takes null for 0.
func (c *Count) UnmarshalJSON(value []byte) error {
	var number float64
	err := json.Unmarshal(bytes.Trim(value, `"`), &number)
	*c = Count(number)
	return err
}

// Tracing is what agentops.yaml and the trace manifest say together. It marshals as the evidence pack has it.
type Tracing struct {
	Status           FileStatus `json:"status"` // FileOK or FileNotConfigured
	DatasetKind      string     `json:"dataset_kind"`
	MultiTurn        bool       `json:"multi_turn_ready"`
	MultiTurnRows    Count      `json:"multi_turn_rows"`
	RubricsCount     int        `json:"rubrics_count"`
	Rubrics          []Rubric   `json:"rubrics"`
	Sampling         bool       `json:"trace_sampling_enabled"`
	SamplingMode     string     `json:"trace_sampling_mode"`
	SamplingPolicies []string   `json:"sampling_policies"`
	ReplayURLs       []string   `json:"trace_replay_urls"`
	EvaluationURLs   []string   `json:"evaluation_urls"`
	DatasetsURL      *string    `json:"datasets_url"`
}

// Tracing sums up how the project learns from production.
func (w *Workspace) Tracing() Tracing {
	var block Observability
	var lineage Lineage
	status := FileNotConfigured
	if w.Project.Observability != nil {
		block, status = *w.Project.Observability, FileOK
	}
	if w.Traces.Lineage != nil {
		lineage, status = *w.Traces.Lineage, FileOK
	}
	if len(w.Project.Rubrics) > 0 {
		status = FileOK
	}
	tracing := Tracing{
		Status: status, DatasetKind: cmp.Or(w.Project.DatasetKind, "auto"),
		MultiTurn:     w.Project.DatasetKind == "multi-turn" || lineage.MultiTurnRows > 0,
		MultiTurnRows: lineage.MultiTurnRows,
		RubricsCount:  len(w.Project.Rubrics), Rubrics: w.Project.Rubrics,
		Sampling:     block.Sampling.Enabled || len(lineage.SamplingPolicies) > 0,
		SamplingMode: cmp.Or(block.Sampling.Mode, "manual"), SamplingPolicies: lineage.SamplingPolicies,
		ReplayURLs:     orOne(lineage.ReplayURLs, block.ReplayURL),
		EvaluationURLs: orOne(lineage.EvaluationURLs, block.EvaluationsURL),
	}
	if block.DatasetsURL != "" {
		tracing.DatasetsURL = &block.DatasetsURL
	}
	return tracing
}

func orOne(list []string, fallback string) []string {
	if len(list) > 0 || fallback == "" {
		return list
	}
	return []string{fallback}
}

// OfficialEval is what Microsoft's own evaluation action left behind.
type OfficialEval struct {
	Status   FileStatus // of the metadata
	Error    string
	Metadata OfficialMetadata

	ResultRecorded bool
	Result         jsontext.Value // the whole result file; nil unless it is a JSON object
	ResultError    string
	Passed         *bool
}

// OfficialMetadata holds values that are only handed on to the evidence pack. An absent one is null there.
type OfficialMetadata struct {
	AgentIDs          string         `json:"agent_ids"`
	Action            jsontext.Value `json:"action"`
	AzureDevOpsTask   jsontext.Value `json:"azure_devops_task"`
	DeploymentName    jsontext.Value `json:"deployment_name"`
	DataPath          jsontext.Value `json:"data_path"`
	ItemsTotal        jsontext.Value `json:"items_total"`
	Evaluators        []string       `json:"official_evaluators"`
	SkippedEvaluators []string       `json:"skipped_agentops_evaluators"`
	Warnings          []string       `json:"warnings"`
}

// Governance is the three kinds of governance file. It marshals as the evidence pack has it.
type Governance struct {
	Assert  Artifact `json:"assert"`
	ACS     Artifact `json:"acs"`
	RedTeam Artifact `json:"redteam"`
}

// Has reports whether any of the three is in one of the states.
func (g Governance) Has(statuses ...FileStatus) bool {
	return slices.Contains(statuses, g.Assert.Status) || slices.Contains(statuses, g.ACS.Status) ||
		slices.Contains(statuses, g.RedTeam.Status)
}

// Artifact sums up a governance file, and never holds its text.
type Artifact struct {
	SummaryVersion     int            `json:"summary_schema_version"`
	Kind               string         `json:"kind"`
	Status             FileStatus     `json:"status"`
	Path               *string        `json:"path"`
	SHA256             *string        `json:"sha256"`
	Size               *int           `json:"size_bytes"`
	SchemaVersion      string         `json:"schema_version"`
	Name               *string        `json:"name"`
	Configured         bool           `json:"configured"`
	Message            string         `json:"message"`
	Counts             map[string]int `json:"counts"`
	CheckpointsCovered []string       `json:"checkpoints_covered"`
	CheckpointsMissing []string       `json:"checkpoints_missing"`
	// Failures are in any file of the kind, and leave the status alone.
	Failures []RecordedFailure `json:"failures,omitempty"`

	At     Location `json:"-"` // the file, or the setting that names a missing one
	Unread bool     `json:"-"` // it is FileInvalid only because it could not be read
}

// RecordedFailure is a governance file's own word that its tests failed.
type RecordedFailure struct {
	File string `json:"file"`
	Line int    `json:"line"`
	Says string `json:"says"` // such as "passed: false"
}
