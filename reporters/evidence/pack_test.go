package evidence

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/redact"
	"github.com/agentops/agentops/rules"
	"github.com/agentops/agentops/sources"
)

func series(name string, verdict evals.Verdict) *evals.Series {
	run := &evals.Run{Target: evals.Target{Raw: name}, Verdict: verdict, Metrics: map[string]float64{"fluency": 4}}
	return &evals.Series{Name: name, Runs: []*evals.Run{run}, Current: true, Committed: run}
}

// ready is an analysis with one run and no finding.
func ready() *analyzer.Result {
	results := evals.Results{Series: []*evals.Series{series("support", evals.VerdictPassed)}}
	r := &analyzer.Result{Signals: &sources.Signals{Evals: results}}
	r.Readiness = analyzer.DecideReadiness(r)
	return r
}

func TestTheWorstSeriesIsTheLatestEval(t *testing.T) {
	const id = "opex.release.latest_eval_failed"
	r := ready()
	all := &r.Signals.Evals.Series
	*all = append(*all, series("billing", evals.VerdictPassed), series("search", evals.VerdictSomeRowsFailed))
	// It passed by its own thresholds, and not by the base's.
	failed := rules.Finding{ID: id, Rule: id, Severity: rules.Critical, Subject: "billing"}
	r.Findings = []analyzer.Finding{{Finding: failed}}
	r.Readiness = analyzer.DecideReadiness(r)
	if pack := Build(r); pack.Status != analyzer.Blocked || *pack.Target != "billing" || *pack.scored.Passed {
		t.Errorf("got %s for %s", pack.Status, *pack.Target)
	}
}

func TestThePackAnchorsGuardsLog(t *testing.T) {
	r := ready()
	r.Signals.Guard.LogHead = sources.GuardHead{Seq: 7, Hash: "c0ffee"}
	data, _ := redact.JSON(Build(r))
	if !strings.Contains(string(data), `"guard_log_head":{"seq":7,"hash":"c0ffee"}`) ||
		!strings.Contains(string(Build(r).markdown()), "--anchor 7:c0ffee") {
		t.Errorf("the head is missing from a file:\n%s", data)
	}
}

func TestThePackHasThePythonToolsKeys(t *testing.T) {
	data, err := redact.JSON(Build(ready()))
	var pack map[string]any
	if err != nil || json.Unmarshal(data, &pack) != nil {
		t.Fatal(err, string(data))
	}
	for want, object := range map[string]map[string]any{
		"agent_identity ailz blockers checks doctor foundry generated_at governance latest_eval links " +
			"monitoring observability official_eval ready status " +
			"target trace_dataset version warnings workflows workspace": pack,
		"evidence findings name status summary": pack["checks"].([]any)[0].(map[string]any),
	} {
		if diff := cmp.Diff(strings.Fields(want), slices.Sorted(maps.Keys(object))); diff != "" {
			t.Error(diff)
		}
	}
}
