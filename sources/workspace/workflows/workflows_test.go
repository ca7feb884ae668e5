package workflows

import (
	"os"
	"testing"
	"testing/fstest"

	"github.com/agentops/agentops/internal/checkout"
	"github.com/agentops/agentops/sources"
)

const gate = "on: pull_request\njobs:\n  gate:\n    steps:\n    - uses: ./\n"

func TestOurOwnActionIsAnEnforcedGate(t *testing.T) {
	action, err := os.ReadFile("../../../action.yml")
	if err != nil {
		t.Fatal(err)
	}
	ci := Read(checkout.FromFS(fstest.MapFS{"action.yml": {Data: action},
		".github/workflows/ci.yml": {Data: []byte(gate)}}))
	if len(ci.Workflows) != 1 || len(ci.Workflows[0].Unpinned) > 0 || ci.Unknown(sources.Workflow.IsGate) != "" {
		t.Fatalf("got %+v", ci)
	}
	if calls := ci.Workflows[0].GateCalls(); len(calls) != 1 || calls[0].Swallowed != "" {
		t.Errorf("got %+v", calls)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(gate, "runs: {steps: [{run: agentops doctor || ./a.sh, shell: bash, continue-on-error: true, id: a}, "+
		"{uses: a/b@v1}]}")
	f.Add("on: [push]\njobs: {a: {uses: ./action.yml, if: github.ref == 'refs/heads/a'}}",
		"jobs: {b: {steps: [{uses: docker://a}]}}")
	f.Add("pool: a\nstages: [{stage: a, jobs: [{template: /action.yml}]}]",
		"steps: [{task: AzureCLI@2, inputs: {scriptPath: a.ps1}}, {pwsh: azd up}]")
	f.Add("on: push\njobs: {a: {steps: [{run: cd . && make a; npm test}]}}",
		"A := $(B) azd\ninclude Makefile\na b: c; $(MAKE) b\n\t-$(A) up \\\n $$x")
	f.Fuzz(func(t *testing.T, workflow, called string) {
		ci := Read(checkout.FromFS(fstest.MapFS{
			".github/workflows/ci.yml": {Data: []byte(workflow)}, "azure-pipelines.yml": {Data: []byte(workflow)},
			"action.yml": {Data: []byte(called)}, "a.sh": {Data: []byte(called)}, "a.ps1": {Data: []byte(called)},
			"Makefile": {Data: []byte(called)}, "package.json": {Data: []byte(called)},
		}))
		for _, workflow := range ci.Workflows {
			for _, call := range workflow.Calls {
				if call.At.File == "" || call.At.Line < 1 {
					t.Errorf("%+v has no place", call)
				}
			}
		}
	})
}

func TestAPipelineThatIncludesItselfIsStillAPipeline(t *testing.T) {
	const pipeline = "steps:\n- script: agentops doctor\n- template: azure-pipelines.yml\n"
	ci := Read(checkout.FromFS(fstest.MapFS{"azure-pipelines.yml": {Data: []byte(pipeline)}}))
	if len(ci.Workflows) != 1 || !ci.Workflows[0].IsGate() {
		t.Errorf("got %+v", ci)
	}
}

func TestDoctorWithAnEvalCommandRunsAnEval(t *testing.T) {
	for command, want := range map[string]bool{
		`./gate doctor --eval "npm run eval"`:    true,
		`agentops doctor --eval="$COMMAND"`:      true,
		`a=(--eval x); $DOCTOR doctor "${a[@]}"`: true,
		`agentops doctor --require-eval`:         false,
	} {
		pipeline := "steps:\n- script: " + command
		ci := Read(checkout.FromFS(fstest.MapFS{"azure-pipelines.yml": {Data: []byte(pipeline)}}))
		if workflow := ci.Workflows[0]; !workflow.Runs(sources.Doctor) || workflow.Runs(sources.Eval) != want {
			t.Errorf("%s: got %+v", command, workflow.Calls)
		}
	}
}
