package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"agentops": main, "renamed": main})
}

// TestScripts runs the whole-command scripts in testdata/scripts.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("..", "..", "testdata", "scripts"),
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, isolatedEnv()...)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "run": run, "backdate": backdate,
		},
	})
}

// isolatedEnv has a closed loopback port as its proxy, so that no command can reach another address.
func isolatedEnv() []string {
	return []string{
		"HTTPS_PROXY=http://127.0.0.1:9", "HTTP_PROXY=http://127.0.0.1:9",
		"AZURE_TOKEN_CREDENTIALS=EnvironmentCredential",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
	}
}

// exits runs a program and demands an exact exit code, which "! exec" cannot: exits 2 agentops doctor.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit code %d, want %s", got, args[0])
	}
}

// run stores a passed eval of support:3 in a folder, some hours old and with one groundedness score: run FOLDER 2 4.5.
func run(ts *testscript.TestScript, _ bool, args []string) {
	age, err := time.ParseDuration(args[1] + "h")
	ts.Check(err)
	ts.Check(os.MkdirAll(ts.MkAbs(args[0]), 0o777))
	ts.Check(os.WriteFile(filepath.Join(ts.MkAbs(args[0]), "results.json"), fmt.Appendf(nil, `{
		"finished_at": %q, "target": {"kind": "foundry_prompt", "raw": "support:3", "name": "support", "version": "3"},
		"dataset_path": "smoke.jsonl", "rows": [{"input": "Why?", "metrics": [{"name": "groundedness", "value": %s}]}],
		"aggregate_metrics": {"groundedness": %[2]s}, "summary": {"items_total": 1, "overall_passed": true}}`,
		time.Now().Add(-age).Format(time.RFC3339), args[2]), 0o666))
}

// backdate makes a file an hour old.
func backdate(ts *testscript.TestScript, _ bool, args []string) {
	then := time.Now().Add(-time.Hour)
	ts.Check(os.Chtimes(ts.MkAbs(args[0]), then, then))
}
