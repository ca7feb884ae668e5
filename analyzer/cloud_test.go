package analyzer

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	fake "github.com/agentops/agentops/internal/fakeazure"
	"github.com/agentops/agentops/rules"
	"github.com/agentops/agentops/sources"
)

const (
	azdEnvironment = "AZURE_SUBSCRIPTION_ID=" + fake.GUID + "\nAZURE_AI_PROJECT_ENDPOINT=" + fake.Endpoint + "\n"
	cloudConfig    = `sources:
  azure_monitor: {log_analytics_workspace_id: ` + fake.GUID + `}
  foundry_control: {project_endpoint: "` + fake.Endpoint + `"}
  azure_resources: {subscription_id: ` + fake.GUID + `, resource_group: rg-help, cognitive_services_account: ai-help}
`
)

// deployed is a project that azd has set up, with no Doctor config, and the Azure that it lives in.
type deployed struct {
	*fake.Azure
	t       *testing.T
	options Options
}

func newDeployed(t *testing.T) *deployed {
	d := &deployed{Azure: fake.New(t), t: t, options: Options{
		Workspace: t.TempDir(), Floor: rules.Critical, Timeout: time.Minute, Now: time.Now(), LookupEnv: os.LookupEnv,
	}}
	d.write("agentops.yaml", "version: 1\nagent: helpdesk:3\ndataset: evals/orders.jsonl\n")
	d.write("evals/orders.jsonl", `{"input": "Where is my order?", "expected": "On its way."}`+"\n")
	d.write(".azure/dev/.env", azdEnvironment)
	return d
}

func (d *deployed) write(name, content string) {
	path := filepath.Join(d.options.Workspace, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777),
		os.WriteFile(path, []byte(content), 0o666)); err != nil {
		d.t.Fatal(err)
	}
}

func (d *deployed) analyze() *Result {
	d.t.Helper()
	result, err := (&shared{azure: d.Session()}).analyze(d.t.Context(), d.options)
	if err != nil {
		d.t.Fatal(err)
	}
	return result
}

func cloudStates(r *Result) string {
	status := r.Signals.Status
	return fmt.Sprintf("%s %s %s %s", status[sources.MonitorID].State, status[sources.FoundryID].State,
		status[sources.ResourcesID].State, status[sources.JudgeID].State)
}

func outcomeOf(r *Result, id string) rules.Outcome {
	return r.Rules[slices.IndexFunc(r.Rules, func(o RuleOutcome) bool { return o.Rule.ID == id })].Outcome
}

func TestAnAzdProjectNeedsNoConfig(t *testing.T) {
	result := newDeployed(t).analyze()
	for _, rule := range result.Rules {
		inAzure := slices.Contains([]sources.ID{sources.MonitorID, sources.FoundryID, sources.ResourcesID,
			sources.JudgeID}, sources.ID(rule.Rule.Source))
		if inAzure && rule.Outcome != rules.Passed && !strings.Contains(rule.Rule.ID, "spec_conformance") {
			t.Errorf("%s: %s: %s", rule.Rule.ID, rule.Outcome, rule.Reason)
		}
	}
	if links := result.Signals.Cloud.Links; len(links) != 4 {
		t.Errorf("got the links %v", links)
	}
}

func TestSourceStates(t *testing.T) {
	configured := func(d *deployed) { d.write(ConfigFile, cloudConfig) }
	failing := func(pattern string, status int) func(*deployed) {
		return func(d *deployed) { d.Override(pattern, fake.Always(fake.Failure(status, "Fault"))) }
	}
	signedOut := func(d *deployed) { d.t.Setenv("AZURE_CLIENT_SECRET", "") }
	type steps = []func(*deployed)
	for _, test := range []struct {
		name    string
		given   steps
		states  string // of Monitor, Foundry, the resources and the judge
		verdict Verdict
		silent  bool // nothing is sent
	}{
		{
			"no setting", steps{func(d *deployed) { d.write(".azure/dev/.env", "") }},
			"skipped skipped skipped skipped", Pass, true,
		},
		{
			"offline", steps{configured, func(d *deployed) { d.options.Offline = true }},
			"skipped skipped skipped skipped", Pass, true,
		},
		{"inferred and signed out", steps{signedOut}, "skipped skipped skipped skipped", Pass, true},
		{
			"the same, but strict", steps{signedOut, func(d *deployed) { d.options.StrictPreflight = true }},
			"skipped skipped skipped skipped", Incomplete, true,
		},
		{"configured and signed out", steps{configured, signedOut}, "error error error error", Incomplete, true},
		{"inferred and forbidden", steps{failing("services.ai", 403)}, "skipped skipped ok skipped", Pass, false},
		{
			"configured and forbidden", steps{configured, failing("services.ai", 403)}, "ok error ok error", Incomplete,
			false,
		},
		{"inferred and down", steps{failing("management", 503)}, "ok ok error ok", Incomplete, false},
		{
			"side reads", steps{failing("rules$|schedules$|assistants$|evals$|settings$|models$", 500)}, "ok ok ok ok",
			Pass, false,
		},
		{"only the judge", steps{configured, failing("completions", 500)}, "ok ok ok error", Pass, false},
		{"hung", steps{configured, func(d *deployed) {
			d.Override("", fake.Hang)
			d.options.Timeout = time.Second
		}}, "error error error error", Incomplete, false},
		{"a file cannot choose the cloud", steps{func(d *deployed) {
			d.write(".azure/dev/.env", azdEnvironment+"AZURE_AUTHORITY_HOST=https://login.microsoftonline.us/\n")
		}}, "ok ok ok ok", Pass, false},
		{"US Government", steps{func(d *deployed) {
			d.t.Setenv("AZURE_AUTHORITY_HOST", "https://login.microsoftonline.us/")
			d.write(".azure/dev/.env", strings.Replace(azdEnvironment, "azure.com", "azure.us", 1))
		}}, "ok ok ok ok", Pass, false},
	} {
		t.Run(test.name, func(t *testing.T) {
			d := newDeployed(t)
			for _, step := range test.given {
				step(d)
			}
			result := d.analyze()
			if cloudStates(result) != test.states || result.Verdict() != test.verdict ||
				(len(d.Calls("")) == 0) != test.silent {
				t.Errorf("got %s after %d requests, with %+v", result.Verdict(), len(d.Calls("")),
					result.Signals.Status)
			}
			for _, f := range result.Findings {
				if f.Origin == rules.FromCloud && f.ID != "errors.no_runtime_telemetry" &&
					f.ID != "opex.no_foundry_control_configured" {
					t.Errorf("%s was found in what could not be read", f.ID)
				}
			}
		})
	}
}

func TestAVariableThatHoldsASecretIsNeverEchoed(t *testing.T) {
	const key, guid = "f3a91c0de4b7428bb1d07a55c6e2f980", "f3a91c0d-e4b7-428b-b1d0-7a55c6e2f980"
	for _, test := range []struct {
		config, secret string
		source         sources.ID
	}{
		{"sources: {foundry_control: {project_endpoint_env: %s}}", key, sources.FoundryID},
		{"sources: {azure_resources: {subscription_id_env: %s}}", key, sources.ResourcesID},
		{"sources: {azure_resources: {subscription_id_env: %s}}", guid, sources.ResourcesID},
		{"sources: {microsoft365_agents: {enabled: true, tenant_id_env: %s}}", key, sources.M365ID},
		{"sources: {microsoft365_agents: {enabled: true, tenant_id_env: %s}}", guid, sources.M365ID},
		{"checks: {llm_assist: {project_endpoint_env: %s}}", key, sources.JudgeID},
		{"checks: {llm_assist: {deployment_name_env: %s}}", key, sources.JudgeID},
	} {
		d := newDeployed(t)
		t.Setenv("DEPLOYMENT_PAT", test.secret)
		d.write(ConfigFile, fmt.Sprintf(test.config, "DEPLOYMENT_PAT"))
		d.Override(guid, fake.Always(fake.Reply{
			Status: 404, Body: fake.Object{"error": fake.Object{"message": "There is no " + guid}},
		}))
		result := d.analyze()
		status := result.Signals.Status[test.source]
		// Only Resource Manager can tell a subscription from another GUID. A Foundry host may be anyone's.
		if status.State != sources.Failed || strings.Contains(fmt.Sprint(result.Signals, result.Findings,
			d.Calls("services.ai|graph|login")), test.secret) {
			t.Errorf("%s: got %+v", test.config, status)
		}
	}
}

func TestCloudRunsStandInForLocalOnes(t *testing.T) {
	const evidence = "opex.release.no_eval_evidence"
	for _, test := range []struct {
		name                 string
		given                func(*deployed)
		regression, evidence rules.Outcome
	}{
		{"no local run", func(*deployed) {}, rules.Fired, rules.Passed},
		{"--require-eval", func(d *deployed) { d.options.RequireEval = true }, rules.NotChecked, rules.Fired},
		{
			"another agent", func(d *deployed) { d.write("agentops.yaml", "agent: billing:1") }, rules.NotChecked,
			rules.Fired,
		},
		{
			"unread rows", func(d *deployed) { d.Override("output_items", fake.Always(fake.Failure(403, "No"))) },
			rules.NotChecked, rules.NotChecked,
		},
	} {
		d := newDeployed(t)
		for i, score := range []float64{5, 5, 3} {
			d.AddRun("smoke", "helpdesk", d.options.Now.Add(time.Duration(i-3)*time.Hour), score, score)
		}
		test.given(d)
		result := d.analyze()
		if outcomeOf(result, "regression") != test.regression || outcomeOf(result, evidence) != test.evidence {
			t.Errorf("%s: regression %s, %s %s", test.name, outcomeOf(result, "regression"), evidence,
				outcomeOf(result, evidence))
		}
	}

	d := newDeployed(t)
	d.write(".agentops/results/latest/results.json", `{"version": 1, "ro`)
	d.analyze()
	if len(d.Calls("/evals")) > 0 {
		t.Error("cloud runs were read in place of a broken local one")
	}
}

func TestACloudRegressionOutlastsTheLookback(t *testing.T) {
	d := newDeployed(t)
	scores := slices.Concat(slices.Repeat([]float64{5}, 3), slices.Repeat([]float64{3}, 15))
	for night, score := range scores {
		d.AddRun(fmt.Sprint("night-", night), "helpdesk", d.options.Now.AddDate(0, 0, night-len(scores)), score, score)
	}
	isRegression := func(f Finding) bool { return f.ID == "regression.groundedness" && f.Severity == rules.Critical }
	if !slices.ContainsFunc(d.analyze().Findings, isRegression) {
		t.Error("fifteen bad runs became the baseline")
	}
}

func TestGraphIsAskedOnlyToVerify(t *testing.T) {
	d := newDeployed(t)
	d.Applications = []fake.Object{{"displayName": "Help desk", "appId": fake.GUID}}
	d.analyze()
	if len(d.Calls("graph")) > 0 {
		t.Error("Graph was asked without identity.verify")
	}
	d.write("agentops.yaml", "identity: {display_name: Help desk, verify: true}")
	if got := d.analyze().Signals.Cloud.EntraAppID; got == nil || got.Value != fake.GUID {
		t.Errorf("got %+v", got)
	}
}

func TestProgressNamesWhatIsSlowAndCancellingEndsIt(t *testing.T) {
	d := newDeployed(t)
	d.Override("/query$", fake.Hang)
	ctx, cancel := context.WithCancel(t.Context())
	var shown []string
	d.options.Progress = func(waitingFor string) {
		shown = append(shown, waitingFor)
		if waitingFor == "Azure Monitor" {
			cancel()
		}
	}
	if _, err := (&shared{azure: d.Session()}).analyze(ctx, d.options); !errors.Is(err, context.Canceled) ||
		shown[len(shown)-1] != "" {
		t.Errorf("got %v after %q", err, shown)
	}
}

func TestWorkspacesShareTheirSignIn(t *testing.T) {
	d := newDeployed(t)
	s := shared{azure: d.Session()}
	for range 2 {
		if _, err := s.analyze(t.Context(), d.options); err != nil {
			t.Fatal(err)
		}
	}
	if tokens := len(d.Calls("/token$")); tokens != 3 {
		t.Errorf("fetched %d tokens for 3 scopes", tokens)
	}
}
