package evidence

import (
	"cmp"
	"path"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/reporters/summary"
	"github.com/agentops/agentops/sources"
)

// noEval is an eval that is missing or invalid.
type noEval struct {
	Status       sources.FileStatus `json:"status"`
	Path         string             `json:"path,omitempty"`
	MetadataPath string             `json:"metadata_path,omitempty"`
	Error        string             `json:"error,omitempty"`
}

// eval is what all runners' evals have in common.
type eval struct {
	Status            sources.FileStatus `json:"status"`
	Runner            string             `json:"runner"`
	Path              *string            `json:"path"`
	Passed            *bool              `json:"passed"`
	Target            *string            `json:"target"`
	TargetKind        *string            `json:"target_kind"`
	HasComparison     bool               `json:"has_comparison"`
	ReadableThreshold bool               `json:"machine_readable_thresholds"`
}

type scoredEval struct {
	eval
	StartedAt      string             `json:"started_at"`
	ItemsTotal     int                `json:"items_total"`
	ItemsPassed    int                `json:"items_passed_all"`
	Metrics        map[string]float64 `json:"metrics"`
	ThresholdCount int                `json:"threshold_count"`
	ReportURL      *string            `json:"foundry_report_url"`
	Cloud          evals.Evaluation   `json:"cloud_evaluation"`
	Azd            evals.Evaluation   `json:"azd_evaluation"`

	time time.Time
}

type officialEval struct {
	eval
	sources.OfficialMetadata
	AgentIDs       struct{}       `json:"agent_ids,omitzero"` // hides the metadata's, which Target has
	MetadataPath   string         `json:"metadata_path"`
	ResultPath     *string        `json:"result_path"`
	ResultRecorded bool           `json:"result_recorded"`
	Result         jsontext.Value `json:"result"`
	ResultError    string         `json:"result_error,omitempty"`
}

func (b *builder) addLatestEval() {
	results := &b.r.Signals.Evals
	unreadable := slices.IndexFunc(results.Unreadable, func(u evals.UnreadableRun) bool { return u.MayBeNewest })
	switch series := summary.WorstSeries(b.r); {
	case unreadable >= 0:
		run := results.Unreadable[unreadable]
		b.LatestEval = noEval{Status: sources.FileInvalid, Path: b.absolute(run.At.File), Error: run.Reason}
	case series != nil:
		b.scored = b.scoredEval(series.Newest(), summary.FailsEvalCheck(b.r, series))
		b.LatestEval, b.Target = b.scored, b.scored.Target
	case b.workspace.OfficialEval.Status == sources.FileOK:
		b.LatestEval, b.Target = b.OfficialEval, orNull(b.workspace.OfficialEval.Metadata.AgentIDs)
	default:
		expected := path.Join(b.r.Config.Sources.Results.Path, "latest", "results.json")
		b.LatestEval = noEval{Status: sources.FileMissing, Path: b.absolute(expected)}
	}
}

func (b *builder) scoredEval(run *evals.Run, failed bool) *scoredEval {
	e := &scoredEval{
		eval: eval{
			Status: sources.FileOK, Runner: run.Runner, Path: orNull(b.absolute(run.File)),
			Target: orNull(run.Target.Raw), TargetKind: orNull(run.Target.Kind),
			HasComparison: run.Comparison != nil, ReadableThreshold: true,
		},
		StartedAt:  cmp.Or(run.StartedAt, run.Time.UTC().Format(time.RFC3339)),
		ItemsTotal: run.ItemsTotal, ItemsPassed: run.ItemsPassed,
		Metrics: run.Metrics, ThresholdCount: len(run.Thresholds), time: run.Time,
		Cloud:     *cmp.Or(run.CloudEvaluation, &evals.Evaluation{}),
		Azd:       *cmp.Or(run.AzdEvaluation, &evals.Evaluation{}),
		ReportURL: orNull(summary.ReportURL(run)),
	}
	if failed || run.Verdict != evals.VerdictUnknown {
		e.Passed = new(!failed && run.Verdict == evals.VerdictPassed)
	}
	return e
}

func (b *builder) officialEval() any {
	official, metadata := b.workspace.OfficialEval, b.absolute(sources.OfficialMetadataFile)
	if official.Status != sources.FileOK {
		status := cmp.Or(official.Status, sources.FileMissing)
		return noEval{Status: status, MetadataPath: metadata, Error: official.Error}
	}
	e := officialEval{
		eval: eval{
			Status: sources.FileOK, Runner: "official-ai-agent-evaluation", Path: &metadata, Passed: official.Passed,
			Target: orNull(official.Metadata.AgentIDs), TargetKind: new("foundry_prompt"),
		},
		OfficialMetadata: official.Metadata, MetadataPath: metadata,
		ResultRecorded: official.ResultRecorded, Result: official.Result, ResultError: official.ResultError,
	}
	if official.ResultRecorded {
		e.ResultPath = new(b.absolute(sources.OfficialResultFile))
		e.Path = e.ResultPath
	}
	if e.Result == nil {
		e.Result = jsontext.Value("{}")
	}
	return e
}

type thresholds struct {
	Metrics []string `json:"thresholds,omitempty"`
}

func (b *builder) thresholds() thresholds {
	var t thresholds
	for _, threshold := range b.r.Signals.Gate.Thresholds {
		t.Metrics = append(t.Metrics, threshold.Metric)
	}
	slices.Sort(t.Metrics)
	return t
}
