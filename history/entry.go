package history

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/reporters/summary"
	"github.com/agentops/agentops/rules"
)

// offlineMark ends the detail of a source that was not asked, which is the only trace of that flag.
const offlineMark = "--offline"

// entry is the part of a record that says what was open. It reads much faster than the whole.
type entry struct {
	Head
	Findings   []findingKey     `json:"findings"`
	Waived     []findingKey     `json:"waived"`
	Categories []rules.Category `json:"categories"`
	Exclusions []string         `json:"exclusions"`
	NotChecked []summary.Gap    `json:"not_checked"`
	Sources    []summary.Source `json:"sources"`
	Runs       []CheckedRun     `json:"judged_runs"`
}

type findingKey struct {
	ID          string         `json:"id"`
	Fingerprint string         `json:"fingerprint"`
	Category    rules.Category `json:"category"`
	Origin      rules.Origin   `json:"origin"`
	Subject     string         `json:"subject"`
	Evidence    jsontext.Value `json:"evidence"`

	series string // whose newest run it is about, if any
}

func decodeEntry(from line) (entry, error) {
	e, err := decode[entry](from)
	for _, findings := range [][]findingKey{e.Findings, e.Waived} {
		for i, f := range findings {
			if f.Origin != rules.FromRuns {
				continue
			}
			for _, run := range e.Runs {
				// A threshold's subject is "METRIC of SERIES".
				isAbout := f.Subject == run.Series || strings.HasSuffix(f.Subject, " of "+run.Series)
				if isAbout && len(run.Series) > len(findings[i].series) {
					findings[i].series = run.Series
				}
			}
		}
	}
	return e, err
}

// identity falls back on the id, which is all that the Python tool's lines have.
func (k findingKey) identity() string { return cmp.Or(k.Fingerprint, k.ID) }

// metric is empty for a finding that is about no single one.
func (k findingKey) metric() string {
	var evidence struct {
		Metric string `json:"metric"`
	}
	_ = json.Unmarshal(k.Evidence, &evidence) // evidence of another shape names none
	return evals.MetricName(evidence.Metric)
}

// lookedFor reports whether the check would have shown a finding. If not, its absence is no fix.
func (e entry) lookedFor(finding findingKey) bool {
	covers := func(selector string) bool { return rules.Selects(selector, finding.ID) }
	for _, gap := range e.NotChecked {
		if slices.ContainsFunc(gap.Rules, covers) {
			return false
		}
	}
	inCategories := len(e.Categories) == 0 || slices.Contains(e.Categories, finding.Category)
	if !inCategories || slices.ContainsFunc(e.Exclusions, covers) {
		return false
	}
	return finding.series == "" || slices.ContainsFunc(e.Runs, func(run CheckedRun) bool {
		return run.Series == finding.series && run.measured(finding.metric())
	})
}

// isOnline reports whether the check knows all that Doctor can learn from the cloud. The Python tool's lines do not
// say how their sources fared.
func (e entry) isOnline() bool {
	wasOffline := func(source summary.Source) bool { return strings.HasSuffix(source.Detail, offlineMark) }
	return len(e.Sources) > 0 && len(e.Categories) == 0 && !slices.ContainsFunc(e.Sources, wasOffline)
}
