package evidence

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/text"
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

func (b *builder) latestEval() Check {
	history := &b.r.Signals.Evals
	b.OfficialEval = b.officialEval()
	c := check("Latest eval gate", &b.LatestEval)
	judged := history.Current()
	switch i := slices.IndexFunc(history.Unreadable, func(u evals.UnreadableRun) bool { return u.MayBeNewest }); {
	case i >= 0:
		run := history.Unreadable[i]
		b.LatestEval = noEval{Status: sources.FileInvalid, Path: b.absolute(run.At.File), Error: run.Reason}
		c = c.is(Blocked, fmt.Sprintf("%s may be the newest run, and cannot be read: %s", run.At.File, summary.Sentence(run.Reason)))
	case len(judged) > 0:
		worst := b.worst(judged)
		b.LatestEval, c = b.scoredEval(worst.Newest(), worst.failed), c.is(worst.status, worst.summary)
		if len(judged) > 1 {
			c.Summary += fmt.Sprintf(" No other of the %d judged series has a worse result.", len(judged))
		}
	case b.workspace.OfficialEval.Status == sources.FileOK:
		b.LatestEval, b.Target, b.isOfficial = b.OfficialEval, orNull(b.workspace.OfficialEval.Metadata.AgentIDs), true
		c = c.is(Blocked, "The only eval is one of Microsoft's evaluation action, which records no scores to hold to thresholds.")
	default:
		b.LatestEval = noEval{Status: sources.FileMissing, Path: b.absolute(path.Join(b.r.Config.Sources.Results.Path, "latest", "results.json"))}
		c = c.is(Blocked, "There is no eval run, so nothing shows that the agent works. Run the eval, then Doctor.")
		if unread := b.r.Signals.Cloud.RunsUnread; unread != "" {
			c.Summary = "There is no local eval run, and Doctor cannot tell whether Foundry has one: " + summary.Sentence(unread)
		}
		if b.r.Signals.Status[sources.ResultsID].State == sources.Disabled {
			c = c.is(Unknown, "The project has switched off results_history.")
		}
	}
	return c
}

// judge answers for one series. Neither a waiver nor an exclusion makes evidence of a run that has none to give.
func judge(series *evals.Series, failed bool) (Status, string) {
	run := series.Newest()
	newest := "The newest run of " + series.Name
	switch {
	case run.Completeness().Level == evals.Severe:
		return Blocked, newest + " is too incomplete to judge."
	case failed, run.Verdict == evals.VerdictFailed:
		return Blocked, newest + " failed."
	case run.Verdict == evals.VerdictSomeRowsFailed:
		return Warning, fmt.Sprintf("%s failed on %d of %s.", newest, run.ItemsTotal-run.ItemsPassed, text.Count(run.ItemsTotal, "row"))
	case run.Verdict == evals.VerdictUnknown:
		return Warning, newest + " does not say whether it passed."
	}
	return Ready, newest + " passed."
}

// judgedSeries is a series and its answer.
type judgedSeries struct {
	*evals.Series
	status  Status
	summary string
	failed  bool
}

// worst picks the series that decides: by its answer, then by a failed run, a regression, and the time.
func (b *builder) worst(all []*evals.Series) judgedSeries {
	// With --base-ref, a run can pass its own thresholds and still fail the base's.
	failed := map[string]bool{}
	for _, f := range summary.Where(b.found("opex.release.latest_eval_failed"), isCritical) {
		failed[f.Subject] = true
	}
	judged := make([]judgedSeries, len(all))
	for i, series := range all {
		status, summary := judge(series, failed[series.Name])
		judged[i] = judgedSeries{series, status, summary, failed[series.Name]}
	}
	return slices.MaxFunc(judged, func(x, y judgedSeries) int {
		return cmp.Or(slices.Compare(x.rank(), y.rank()), x.Newest().Time.Compare(y.Newest().Time))
	})
}

func (j judgedSeries) rank() []int {
	return []int{slices.Index([]Status{Ready, Warning, Blocked}, j.status), int(j.Newest().Verdict), int(j.Worst())}
}

func (b *builder) scoredEval(run *evals.Run, failed bool) scoredEval {
	b.Target = orNull(run.Target.Raw)
	e := scoredEval{
		eval: eval{
			Status: sources.FileOK, Runner: run.Runner, Path: orNull(b.absolute(run.File)), Target: b.Target,
			TargetKind: orNull(run.Target.Kind), HasComparison: run.Comparison != nil, ReadableThreshold: true,
		},
		StartedAt: cmp.Or(run.StartedAt, run.Time.UTC().Format(time.RFC3339)), ItemsTotal: run.ItemsTotal, ItemsPassed: run.ItemsPassed,
		Metrics: run.Metrics, ThresholdCount: len(run.Thresholds), time: run.Time,
		Cloud: *cmp.Or(run.CloudEvaluation, &evals.Evaluation{}), Azd: *cmp.Or(run.AzdEvaluation, &evals.Evaluation{}),
	}
	if failed || run.Verdict != evals.VerdictUnknown {
		e.Passed = new(!failed && run.Verdict == evals.VerdictPassed)
	}
	url := cmp.Or(e.Cloud.ReportURL, e.Azd.ReportURL)
	e.ReportURL = orNull(url)
	b.link("Foundry evaluation report", url)
	return e
}

func (b *builder) officialEval() any {
	official, metadata := b.workspace.OfficialEval, b.absolute(sources.OfficialMetadataFile)
	if official.Status != sources.FileOK {
		return noEval{Status: cmp.Or(official.Status, sources.FileMissing), MetadataPath: metadata, Error: official.Error}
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

func (b *builder) thresholds() Check {
	var names []string
	for _, threshold := range b.workspace.Project.Thresholds {
		names = append(names, threshold.Metric)
	}
	slices.Sort(names)
	c := check("Threshold policy", struct {
		Thresholds []string `json:"thresholds,omitempty"`
	}{names})
	switch {
	case b.r.Signals.Evals.FromAnotherRunner():
		return c.is(Unknown, "The eval runner applies pass marks of its own, and none from agentops.yaml.")
	case len(names) == 0:
		return b.warn(c, "opex.no_thresholds", "agentops.yaml sets no thresholds of its own.")
	case b.isOfficial:
		return c.is(Warning, "Microsoft's evaluation action does not apply the thresholds of agentops.yaml.")
	}
	return c.is(Ready, "agentops.yaml sets a threshold for "+text.List(names)+".")
}

// baseline asks for one that stays put. The mean of earlier runs follows a slow slide down.
func (b *builder) baseline() Check {
	c := check("Regression baseline", struct{}{})
	history := &b.r.Signals.Evals
	var lacking []string
	for _, series := range history.Current() {
		if series.Committed == nil && series.Newest().Comparison == nil {
			lacking = append(lacking, series.Name)
		}
	}
	switch unread := b.notChecked("regression"); {
	case b.r.Signals.Status[sources.ResultsID].State == sources.Disabled:
		return c.is(Unknown, "The project has switched off results_history.")
	case len(lacking) > 0:
		return b.warn(c, "opex.release.no_baseline",
			"No baseline is committed for "+text.List(lacking)+", so a slow slide would go unseen. 'agentops baseline accept' writes one.")
	case len(history.Current()) > 0 && unread != "":
		return b.warn(c, "regression", "Doctor could not look for regressions: "+summary.Sentence(unread))
	case len(history.Current()) > 0:
		return c.is(Ready, "Every judged run was compared with a fixed baseline.")
	case len(history.Baselines) > 0:
		return c.is(Ready, "A baseline is committed.")
	}
	return b.warn(c, "opex.release.no_baseline", "No baseline is committed.")
}
