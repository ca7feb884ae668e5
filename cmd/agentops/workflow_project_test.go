package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/agentops/agentops/internal/fakeci"
)

const (
	// Each attempt of this eval command copies the next of the runs that the test has prepared.
	writesLatest = `echo >>"$STATE/attempts" && mapfile made <"$STATE/attempts" && ` +
		`install -D "$STATE/run${#made[@]}.json" .agentops/results/latest/results.json`

	noCloud = `sources:
  azure_monitor: {enabled: false}
  foundry_control: {enabled: false}
  azure_resources: {enabled: false}
`
	rowCount = 22
)

// project is a repository on one platform.
type project struct {
	*testing.T
	ci       *fakeci.Service
	platform string
	github   bool
	suffix   string // of the pipelines' files
	state    string
	clock    time.Time
	noise    *rand.Rand

	// score is the judge's, for a row of the next runs.
	score func(metric string, row int) float64
}

// needs skips a test without its programs, but never in CI.
func needs(t *testing.T, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil && os.Getenv("CI") == "true" {
			t.Fatal(err)
		} else if err != nil {
			t.Skip(err)
		}
	}
}

func onBothPlatforms(t *testing.T, test func(p *project)) {
	t.Parallel()
	for _, platform := range []string{"github", "azure-devops"} {
		t.Run(platform, func(t *testing.T) {
			t.Parallel()
			test(newProject(t, platform))
		})
	}
}

// newProject is an empty repository, with no variable set.
func newProject(t *testing.T, platform string) *project {
	if runtime.GOOS != "linux" {
		t.Skip("the pipelines run on Linux")
	}
	needs(t, "bash", "git", "curl", "jq")
	standIns, _ := filepath.Abs("../../testdata/pipelines")
	p := &project{
		T: t, platform: platform, github: platform == "github", state: t.TempDir(),
		clock: time.Now().UTC().Add(-20 * time.Hour), noise: rand.New(rand.NewPCG(1, 2)),
	}
	p.ci = &fakeci.Service{Origin: t.TempDir(), Env: map[string]string{
		"PATH": standIns + ":" + os.Getenv("PATH"), "STAND_INS": standIns, "STATE": p.state, "HOME": p.state,
		"HTTPS_PROXY": "http://127.0.0.1:9", "AZURE_TOKEN_CREDENTIALS": "EnvironmentCredential",
		// A job starts Doctor many times, and its idle threads and collections would cost more than its work.
		"GOMAXPROCS": "1", "GOGC": "800", "GORACE": "atexit_sleep_ms=0",
	}}
	p.steady(4.5)
	p.sh(`printf '[user]\nname = test\nemail = test@example.com\n[maintenance]\nauto = false\n' >~/.gitconfig
		git init -q --template= -b main`)
	return p
}

// withFoundryAgent scaffolds the repository, commits a baseline, and starts the branch "change".
func (p *project) withFoundryAgent(generateFlags string) *project {
	p.Helper()
	p.ci.Variables = map[string]string{
		"AGENTOPS_DOCTOR_URL": "file://" + p.ci.Env["STAND_INS"] + "/doctor", "AGENTOPS_EVAL_COMMAND": writesLatest,
		"AZURE_CLIENT_ID": "client", "AZURE_TENANT_ID": "tenant",
	}
	p.sh(`agentops init --no-prompt --agent support:3
		agentops workflow generate --kinds pr,doctor,prod --platform ` + p.platform + " " + generateFlags + `
		printf '` + noCloud + `' >>.agentops/agent.yaml`)
	p.commitBaseline()
	p.sh("git checkout -qb change")
	return p
}

func (p *project) commitBaseline() {
	p.Helper()
	p.prepareRuns()
	p.sh(`mkdir -p .agentops/results && cp "$STATE"/run?.json .agentops/results
		agentops baseline accept .agentops/results/run?.json && git add -A && git commit -qm baseline`)
}

// sh runs commands in the repository.
func (p *project) sh(script string) string {
	p.Helper()
	cmd := exec.CommandContext(p.Context(), "bash", "-ec", script)
	cmd.Dir = p.ci.Origin
	for name, value := range p.ci.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	out, err := cmd.CombinedOutput()
	if err != nil {
		p.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

func (p *project) store(name, content string) {
	if err := os.WriteFile(filepath.Join(p.state, name), []byte(content), 0o600); err != nil {
		p.Error(err)
	}
}

// comment is the job's comment on the pull request, or "". There must be no second one.
func (p *project) comment() string {
	p.Helper()
	var bodies []string
	for _, comment := range p.ci.CommentsOn(7) {
		if comment.User.Login == fakeci.Bot {
			bodies = append(bodies, comment.Body)
		}
	}
	if len(bodies) > 1 {
		p.Fatalf("there are several comments: %q", bodies)
	}
	return strings.Join(bodies, "")
}

// steady gives hard and easy rows around a groundedness, from a judge that is never more than 0.2 off.
func (p *project) steady(groundedness float64) {
	p.score = func(metric string, row int) float64 {
		if metric != "groundedness" {
			return 4
		}
		return groundedness + []float64{-0.3, 0.3}[row%2] + 0.4*p.noise.Float64() - 0.2
	}
}

// noisy gives whole scores from 1 to 5, from a judge that is half a point off on average.
func (p *project) noisy() {
	quality := map[string]float64{}
	p.score = func(metric string, row int) float64 {
		key := fmt.Sprint(metric, row)
		if quality[key] == 0 {
			quality[key] = 4.1 + 0.6*p.noise.NormFloat64()
		}
		return min(5, max(1, math.Round(quality[key]+0.5*p.noise.NormFloat64())))
	}
}

// prepareRuns makes enough for the attempts of one job or one baseline.
func (p *project) prepareRuns() {
	p.store("attempts", "")
	for attempt := range 5 {
		p.clock = p.clock.Add(time.Minute)
		p.store(fmt.Sprintf("run%d.json", attempt+1), p.runFile())
	}
	p.store("now", p.clock.Format("2006-01-02T15-04-05Z"))
}

func (p *project) runFile() string {
	rows := make([][]string, rowCount)
	means := []string{`"avg_latency_seconds": 1`}
	for _, metric := range []string{"groundedness", "relevance", "coherence", "fluency"} {
		sum := 0.0
		for i := range rows {
			value := p.score(metric, i)
			sum += value
			rows[i] = append(rows[i], fmt.Sprintf(`{"name": %q, "value": %g}`, metric, value))
		}
		means = append(means, fmt.Sprintf("%q: %g", metric, sum/rowCount))
	}
	var written []string
	for i, metrics := range rows {
		written = append(written,
			fmt.Sprintf(`{"row_index": %d, "input": "Question %[1]d?", "metrics": [%s]}`, i,
				strings.Join(metrics, ",")))
	}
	return fmt.Sprintf(`{"version": 1, "started_at": %q, "finished_at": %[1]q,
		"dataset_path": ".agentops/data/smoke.jsonl",
		"target": {"kind": "foundry_prompt", "raw": "support:3", "name": "support", "version": "3"},
		"rows": [%s], "aggregate_metrics": {%s},
		"summary": {"items_total": %d, "items_passed_all": %[4]d, "overall_passed": true}}`,
		p.clock.Format(time.RFC3339), strings.Join(written, ","), strings.Join(means, ","), rowCount)
}

func (p *project) file(pipeline string) string {
	if p.github {
		return ".github/workflows/agentops-" + pipeline + p.suffix + ".yml"
	}
	return ".azuredevops/pipelines/agentops-" + pipeline + p.suffix + ".yml"
}

func (p *project) start(pipeline string, event fakeci.Event) fakeci.Run {
	p.Helper()
	p.prepareRuns()
	return p.ci.Start(p.T, p.file(pipeline), event)
}

func (p *project) night() fakeci.Run   { return p.start("doctor", fakeci.Event{Branch: "main"}) }
func (p *project) release() fakeci.Run { return p.start("deploy-prod", fakeci.Event{Branch: "main"}) }

// push runs the gate on the branch "change", after a push by a member of the team.
func (p *project) push() fakeci.Run { return p.pullRequest(fakeci.PullRequest{}) }

func (p *project) pullRequest(request fakeci.PullRequest) fakeci.Run {
	if request.Target == "" {
		request.Target = "main"
	}
	return p.start("pr", fakeci.Event{Branch: "change", PullRequest: &request})
}

// passes and fails check a run's verdict, and that its summary has some words.
func (p *project) passes(run fakeci.Run, words ...string) { p.Helper(); p.ends(run, false, words) }
func (p *project) fails(run fakeci.Run, words ...string)  { p.Helper(); p.ends(run, true, words) }

func (p *project) ends(run fakeci.Run, failed bool, words []string) {
	p.Helper()
	if run.Failed != failed {
		p.Fatalf("failed is %v, want %v\n%s\n%s", run.Failed, failed, run.Log, run.Summary)
	}
	for _, word := range words {
		if !strings.Contains(run.Summary, word) {
			p.Fatalf("%q is missing from the summary\n%s\n%s", word, run.Log, run.Summary)
		}
	}
}

func (p *project) has(text string, words ...string) {
	p.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			p.Fatalf("%q is missing from:\n%s", word, text)
		}
	}
}

func (p *project) lacks(text string, words ...string) {
	p.Helper()
	for _, word := range words {
		if strings.Contains(text, word) {
			p.Fatalf("%q is in:\n%s", word, text)
		}
	}
}
