package cockpit

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/history"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/internal/redact"
	"github.com/agentops/agentops/reporters/html"
	"github.com/agentops/agentops/rules"
	"github.com/agentops/agentops/sources"
)

var today = time.Date(2027, time.January, 15, 12, 0, 0, 0, time.UTC)

const day = 24 * time.Hour

// site is a workspace with its cockpit.
type site struct {
	testing.TB
	*project
	handler http.Handler
}

func newSite(t testing.TB) *site { return newSiteNamed(t, "returns-desk") }

func newSiteNamed(t testing.TB, name string) *site {
	folder := filepath.Join(t.TempDir(), name)
	must(t, os.Mkdir(folder, 0o777))
	dir, err := files.OpenDir(folder)
	must(t, err)
	options := Options{Workspace: folder, Host: "127.0.0.1", Now: func() time.Time { return today }, LookupEnv: noEnv}
	s := &site{TB: t, project: &project{dir: dir, options: options}}
	s.handler = newAccess("127.0.0.1", netip.MustParseAddrPort("127.0.0.1:8090")).protect(s.routes())
	t.Cleanup(func() { dir.Close() })
	return s
}

func noEnv(string) (string, bool) { return "", false }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (s *site) write(name, content string) {
	s.Helper()
	must(s, os.MkdirAll(filepath.Dir(s.dir.Abs(name)), 0o777))
	must(s, os.WriteFile(s.dir.Abs(name), []byte(content), 0o666))
}

// eval is a run to write. Its rows ask "Question N?" and score 4 or 5, less what fell.
type eval struct {
	id, agent, version, metric, input string
	ago                               time.Duration
	fell                              func(row int) float64 // in groundedness
	seed                              int                   // of the noise; 0 for none
}

func byTwo(int) float64 { return 2 }

func (s *site) run(e eval) {
	s.Helper()
	type object = map[string]any
	const rows = 40
	metrics := []string{"groundedness", "coherence", "relevance"}
	if e.metric != "" {
		metrics = append(metrics, e.metric)
	}
	var list []object
	noise := rand.New(rand.NewPCG(uint64(e.seed), 2))
	for row := range rows {
		var scores []object
		for i, metric := range metrics {
			value := float64(4 + row%2)
			if e.seed != 0 && noise.IntN(8) == 0 {
				value--
			}
			if e.fell != nil && i == 0 {
				value -= e.fell(row)
			}
			scores = append(scores, object{"name": metric, "value": value})
		}
		list = append(list, object{
			"row_index": row, "input": fmt.Sprintf("Question %d?%s", row, e.input), "metrics": scores,
		})
	}
	data, err := json.Marshal(object{
		"version": 1, "finished_at": today.Add(-e.ago), "dataset_path": "returns.jsonl", "rows": list,
		"aggregate_metrics": object{},
		"target": object{"kind": "foundry_prompt", "raw": "returns-desk" + e.agent + ":" + e.version,
			"name": "returns-desk" + e.agent, "version": e.version},
		"summary": object{"items_total": rows, "items_passed_all": rows, "overall_passed": true},
	}, json.Deterministic(true))
	must(s, err)
	s.write(".agentops/results/"+e.id+"/results.json", string(data))
}

// steady adds the runs r1 to r4, all alike, a day apart and ending two days ago.
func (s *site) steady() *site {
	s.write("agentops.yaml", "version: 1\nagent: returns-desk:3\nthresholds:\n  groundedness: '>=2'\n")
	for i := 1; i <= 4; i++ {
		s.run(eval{id: fmt.Sprint("r", i), version: "3", ago: time.Duration(6-i) * day})
	}
	return s
}

// regress adds r5, which is far worse.
func (s *site) regress() *site {
	s.run(eval{id: "r5", version: "4", ago: time.Hour, fell: byTwo})
	return s
}

// analyze is a Doctor check of some time ago.
func (s *site) analyze(ago time.Duration, changes ...func(*analyzer.Options)) *analyzer.Result {
	s.Helper()
	options := analyzer.Options{
		Workspace: s.dir.Path, Floor: rules.Critical, Timeout: time.Minute, Now: today.Add(-ago),
		LookupEnv: noEnv, Trends: analyzer.RecentTrends,
	}
	for _, change := range changes {
		change(&options)
	}
	result, err := analyzer.Analyze(s.Context(), options)
	must(s, err)
	return result
}

// record adds a check to the history, and returns its line.
func (s *site) record(result *analyzer.Result) string {
	s.Helper()
	line, err := redact.JSON(history.New(result))
	must(s, err)
	must(s, s.dir.AppendLine(history.File, line))
	return string(line)
}

func (s *site) doctor(ago time.Duration, changes ...func(*analyzer.Options)) *site {
	s.Helper()
	s.record(s.analyze(ago, changes...))
	return s
}

// withOpinion adds a finding of the judge's, with words wherever the judge has a say.
func withOpinion(r *analyzer.Result, words string) *analyzer.Result {
	const id = "responsible_ai.llm.prompt_transparency"
	r.Signals.Status[sources.JudgeID] = sources.Status{State: sources.OK}
	opinion := rules.Finding{
		ID: id, Rule: id, Severity: rules.Warning, Category: rules.ResponsibleAI, Origin: rules.FromJudge,
		Title: "The prompt hides that it is an AI", Summary: words, Recommendation: words,
		Fixes: []string{"Say so. " + words}, Evidence: map[string]string{"reasoning": words},
	}
	r.Findings = append(r.Findings, analyzer.Finding{Finding: opinion, Fingerprint: "a1", Standing: analyzer.Advisory})
	return r
}

// report is the html format of one workspace.
func (s *site) report(r *analyzer.Result, path string) string {
	changes := map[*analyzer.Result]*history.Changes{r: history.ReadUntil(s.dir.FS(), r.GeneratedAt).Changes(r)}
	data, err := html.Report([]analyzer.WorkspaceResult{{Path: path, Result: r}}, changes, path != ".")
	must(s, err)
	return string(data)
}

func (s *site) request(r *http.Request) (*httptest.ResponseRecorder, string) {
	reply := httptest.NewRecorder()
	s.handler.ServeHTTP(reply, r)
	return reply, reply.Body.String()
}

func (s *site) get(path string, status int) markup {
	s.Helper()
	reply, body := s.request(httptest.NewRequest(http.MethodGet, "http://127.0.0.1:8090"+path, nil))
	if reply.Code != status {
		s.Fatalf("GET %s: status %d, want %d\n%s", path, reply.Code, status, withoutAssets(body))
	}
	return markup{s.TB, withoutAssets(body)}
}

func (s *site) page(path string) markup {
	s.Helper()
	return s.get(path, http.StatusOK)
}

var assets = regexp.MustCompile(`(?s)<style>.*?</style>|<script>.*?</script>`)

func withoutAssets(page string) string { return assets.ReplaceAllString(page, "") }

type markup struct {
	t    testing.TB
	text string
}

func (d markup) has(parts ...string) markup {
	d.t.Helper()
	for _, part := range parts {
		if !strings.Contains(d.text, part) {
			d.t.Fatalf("%q is missing from\n%s", part, d.text)
		}
	}
	return d
}

func (d markup) lacks(parts ...string) markup {
	d.t.Helper()
	for _, part := range parts {
		if strings.Contains(d.text, part) {
			d.t.Fatalf("%q is in\n%s", part, d.text)
		}
	}
	return d
}
