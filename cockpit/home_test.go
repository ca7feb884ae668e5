package cockpit

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/history"
	"github.com/agentops/agentops/rules"
	"github.com/agentops/agentops/sources"
)

// pythonLine is a check as Microsoft's tool records it.
func pythonLine(ago time.Duration, id, severity string) string {
	const line = `{"timestamp": %q, "findings_total": 1, "findings": [{"id": %q, "severity": %q, ` +
		`"category": "operational_excellence", "title": "Old title", "evidence": {}}]}` + "\n"
	return fmt.Sprintf(line, today.Add(-ago).Format(time.RFC3339), id, severity)
}

func waive(s *site, rule string, until time.Duration) {
	const file = "waivers:\n- {rule: %s, reason: agreed, expires: %s}\n"
	s.write(analyzer.WaiversFile, fmt.Sprintf(file, rule, today.Add(until).Format(time.DateOnly)))
}

func (s *site) remove(name string) { must(s, os.RemoveAll(s.dir.Abs(name))) }

func TestTheVerdictIsOfTheFilesAsTheyAreNow(t *testing.T) {
	const ready, fell = "Ready with warnings", "groundedness fell"
	const excludeRegressions = "checks: {posture: {exclude_rules: [regression]}}"
	for name, c := range map[string]struct {
		arrange    func(*site)
		want, says string
	}{
		"an empty folder":    {func(*site) {}, "Nothing here yet", "agentops init"},
		"no runs":            {func(s *site) { s.write("agentops.yaml", "agent: a:1") }, "Blocked", "No eval run"},
		"runs, but no check": {func(s *site) { s.steady().regress() }, "Blocked", "Critical regression: 44.4% worse"},
		"an unread cloud":    {func(s *site) { s.steady() }, ready, "cloud included"},
		"a pass":             {func(s *site) { s.steady().doctor(time.Hour) }, ready, "Gate: Pass"},
		"the last check's floor": {func(s *site) {
			s.steady().doctor(0, func(o *analyzer.Options) { o.Floor = rules.Warning })
		}, "Gate failed", "warning floor"},
		"no floor": {func(s *site) {
			s.steady().regress().doctor(0, func(o *analyzer.Options) { o.Floor = rules.Never })
		}, "Blocked", fell},
		"a check of other categories": {func(s *site) {
			s.steady().regress().doctor(0, func(o *analyzer.Options) {
				o.Categories = []rules.Category{rules.Security}
			})
		}, "Blocked", fell},
		"a worse run": {func(s *site) { s.steady().doctor(day).regress() }, "Blocked", "New: " + fell},
		"a better run": {func(s *site) {
			s.steady().regress().doctor(0).run(eval{id: "r6", version: "5"})
		}, ready, "Fixed: " + fell},
		"the good newest run is deleted": {func(s *site) {
			s.steady().regress().run(eval{id: "r6", version: "5"})
			s.doctor(0).page("/").has("Gate: Pass")
			s.remove(".agentops/results/r6")
		}, "Blocked", fell},
		"a waiver is deleted": {func(s *site) {
			waive(s.steady().regress(), "regression", day)
			s.doctor(0).page("/").has("Gate: Pass", "Critical regression (waived)")
			s.remove(analyzer.WaiversFile)
		}, "Blocked", fell},
		"a waiver runs out": {func(s *site) {
			waive(s.steady().regress(), "regression", 0)
			s.doctor(0).page("/").has("Gate: Pass")
			s.options.Now = func() time.Time { return today.Add(day) }
		}, "Blocked", "A waiver has expired"},
		"an exclusion is deleted": {func(s *site) {
			s.steady().regress().write(analyzer.ConfigFile, excludeRegressions)
			s.doctor(0).page("/").has("Gate: Pass")
			s.remove(analyzer.ConfigFile)
		}, "Blocked", fell},
		"a workflow is added": {func(s *site) {
			s.steady().doctor(0).page("/")
			s.write(".github/workflows/pr.yml", gateWorkflow)
		}, ready, "Pull requests are checked by .github/workflows/pr.yml"},
		"a corrupt newest run": {func(s *site) {
			s.steady().doctor(0).write(".agentops/results/latest/results.json", `{"version": 1, "rows": [`)
		}, "Blocked", "An eval result cannot be read"},
		"broken settings": {func(s *site) {
			s.steady().doctor(0).write(analyzer.ConfigFile, "sorces: {}")
			s.get("/runs", http.StatusUnprocessableEntity).has("agent.yaml:1")
		}, "Incomplete", "agent.yaml:1"},

		"the last check's settings": {func(s *site) {
			s.steady().regress().write("lax.yaml", excludeRegressions)
			s.doctor(0, func(o *analyzer.Options) { o.ConfigFile = s.dir.Abs("lax.yaml") })
		}, ready, "Gate: Pass"},
		"the last check's results": {func(s *site) {
			s.steady().run(eval{id: "../../out", version: "3"})
			s.regress().doctor(0, func(o *analyzer.Options) { o.Results = []string{s.dir.Abs("out")} })
			s.page("/runs").has("out").lacks("/runs/r5")
		}, ready, "1 run<"},
		"those results are gone": {func(s *site) {
			s.steady().run(eval{id: "../../out", version: "3"})
			s.doctor(0, func(o *analyzer.Options) { o.Results = []string{s.dir.Abs("out")} }).remove("out")
		}, "Incomplete", "the paths of the last check"},
		"its own results": {func(s *site) {
			s.steady().regress().run(eval{id: "../../out", version: "3"})
			s.doctor(0, func(o *analyzer.Options) { o.Results = []string{s.dir.Abs("out")} })
			s.options.Results = []string{s.dir.Abs(".agentops/results")}
			s.write("agentops.yaml", "agent: returns-desk:4")
		}, "Blocked", fell},

		"the Python tool's check": {func(s *site) {
			s.steady().write(history.File, pythonLine(time.Hour, "opex.no_thresholds", "warning"))
		}, ready, "Fixed: Old title"},
		"an unknown severity": {func(s *site) {
			s.write(history.File, s.record(s.steady().analyze(0))+pythonLine(0, "opex.no_pr_gate", "dire"))
		}, ready, "history.jsonl:2: not the record"},
		"a torn check": {func(s *site) {
			s.write(history.File, s.record(s.steady().analyze(0))+`{"timestamp": "20`)
		}, ready, "history.jsonl:2: the line is cut short"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.page("/") // what follows is picked up without a restart
			c.arrange(s)
			s.page("/").has("<h1>"+c.want+"</h1>", c.says)
		})
	}
}

const gateWorkflow = "on: pull_request\njobs:\n  a:\n    steps:\n    - run: agentops doctor\n"

// withOutage makes an analysis one in which Azure Monitor showed many errors.
func withOutage(r *analyzer.Result) *analyzer.Result {
	const id = "errors.production_rate"
	r.Signals.Status[sources.MonitorID] = sources.Status{State: sources.OK}
	r.Findings = analyzer.Where(r.Findings, func(f analyzer.Finding) bool {
		return f.Source != string(sources.MonitorID)
	})
	r.Findings = append(r.Findings, analyzer.Finding{Standing: analyzer.Outside, Finding: rules.Finding{
		ID: id, Rule: id, Severity: rules.Critical, Origin: rules.FromCloud, Title: "Production is failing",
	}})
	return r
}

func TestTheCloudIsThatOfTheLastCheckThatReadIt(t *testing.T) {
	s := newSite(t).steady()
	s.record(withOutage(s.analyze(3 * day)))
	s.doctor(day, func(o *analyzer.Options) { o.Offline = true })
	s.page("/").has("<h1>Blocked</h1>", "Production is failing", "From the check of 3 days ago", "cloud checked")

	waive(s, "errors.production_rate", day)
	s.page("/").has("<h1>Ready with warnings</h1>", "It covers 1 finding (critical)")
	s.remove(analyzer.WaiversFile)
	s.write(analyzer.ConfigFile, "sources: {azure_monitor: {enabled: false}}")
	s.page("/").has("<h1>Ready with warnings</h1>").lacks("Production is failing")

	s.remove(analyzer.ConfigFile)
	throttled := s.analyze(0)
	throttled.Signals.Status[sources.MonitorID] = sources.Status{State: sources.Failed, Detail: "throttled"}
	s.record(throttled)
	s.page("/").has("<h1>Incomplete</h1>", "throttled")
}

func TestRunsThatOnlyFoundryHasAreRecalled(t *testing.T) {
	s := newSite(t).steady()
	result := s.analyze(day)
	result.Signals.Evals.Current()[0].Newest().File = ""
	s.record(result)
	s.remove(".agentops/results")
	s.page("/").has("<h1>Ready with warnings</h1>").lacks("No eval run", "was not evaluated")
}

func TestTheCockpitAgreesWithDoctor(t *testing.T) {
	s := newSite(t).steady().regress()
	s.write(".github/workflows/pr.yml", gateWorkflow)
	checked := s.analyze(0)
	s.record(checked)
	shown := s.snapshot(t.Context()).analysis()
	must(t, shown.err)
	want, got := history.New(checked), history.New(shown.Result)
	outline := func(r history.Record) []string {
		lines := []string{r.Headline, r.Reason, string(r.Readiness.Status)}
		for _, f := range r.Findings {
			lines = append(lines, fmt.Sprint(f.ID, f.Severity, f.Summary))
		}
		for _, check := range r.Readiness.Checks {
			lines = append(lines, fmt.Sprint(check.Name, check.Status, check.Summary))
		}
		return lines
	}
	if diff := cmp.Diff(outline(want), outline(got)); diff != "" {
		t.Error(diff)
	}
}

func TestTheStandardDigestChangesWithWhatRunsAreHeldTo(t *testing.T) {
	s := newSite(t).steady()
	digest := func() string { return history.New(s.analyze(0)).Standard }
	first := digest()
	s.regress()
	if first == "" || digest() != first {
		t.Errorf("a new run turns the digest %q into %q", first, digest())
	}
	s.write("agentops.yaml", "version: 1\nagent: returns-desk:3\nthresholds:\n  groundedness: '>=3'\n")
	if digest() == first {
		t.Error("a new threshold leaves the digest as it was")
	}
}

func TestAnOpenPageHearsOnlyOfChangesThatMatter(t *testing.T) {
	s := newSite(t).steady().doctor(0)
	before := s.page("/api/stamp").text
	s.write("notes.txt", "to do")
	s.page("/api/stamp").has(before)
	s.write(".gitignore", ".agentops/results/\n")
	s.page("/api/stamp").lacks(before)
}

func TestCharts(t *testing.T) {
	s := newSite(t).steady().regress()
	s.run(eval{id: "eu", agent: "-eu", version: "1", ago: 9 * day})
	page := s.page("/").has("returns-desk on returns.jsonl", "returns-desk-eu on returns.jsonl",
		"Not judged: idle since 2027-01-06")
	if got := strings.Count(page.text, `<svg class="plot"`); got != 6 {
		t.Errorf("%d charts, want one for each of 3 metrics of 2 series", got)
	}
	_, first, _ := strings.Cut(page.text, "<figure")
	first, _, _ = strings.Cut(first, "</figure>")
	markup{t, first}.has("<b>groundedness</b>", "−2.000 vs rolling 4.5 · needs ≥ 2", `class="baseline"`,
		`class="threshold`,
		">v3</text>", ">v4</text>", `<a class="critical" href="/runs/r5">`)
}

func TestEarlierRunsAreHeldToTheCommittedBaseline(t *testing.T) {
	s := newSite(t).steady().regress()
	s.run(eval{id: "../baseline", version: "2", ago: 9 * day})
	s.run(eval{id: "r6", version: "4", fell: byTwo})
	s.page("/").has(`<a class="info" href="/runs/r4"`, `<a class="critical" href="/runs/r5"`, "vs committed 4.5")
	s.page("/runs/r5").has("Critical regression", "40 cases broke")
}

func TestWhatIsHealthyFoldsAwayAndTroubleComesFirst(t *testing.T) {
	s := newSite(t).steady().regress()
	for i := range 3 {
		for earlier := range 3 { // enough for a rolling baseline
			ago := time.Duration(i)*time.Minute + time.Duration(earlier)*day
			s.run(eval{id: fmt.Sprint("new", i, "-", earlier), agent: fmt.Sprint("-", i), version: "1", ago: ago})
		}
	}
	var got []string
	series := regexp.MustCompile(`"series"( open)?>\s*<summary><h3>(\S+)`)
	for _, match := range series.FindAllStringSubmatch(s.page("/").text, -1) {
		got = append(got, match[2]+match[1])
	}
	want := []string{"returns-desk open", "returns-desk-0 open", "returns-desk-1", "returns-desk-2"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestChangesAndAges(t *testing.T) {
	s := newSite(t).steady()
	s.write(".github/workflows/lint.yml", "on: push\njobs: {}")
	s.write(history.File, pythonLine(30*day, "opex.no_pr_gate", "warning"))
	s.doctor(2*day).page("/").has("Open for 30 days", "Open for 2 days", "Since the previous check")

	s.write(".gitignore", ".agentops/results/\n")
	s.write(analyzer.ConfigFile, "checks: {posture: {exclude_rules: [opex.no_pr_gate]}}")
	waive(s, "errors.no_runtime_telemetry", 3*day)
	s.regress()
	for range 2 { // before the next check, and after it
		s.page("/").has("1 new, 1 not checked, 1 waived, 1 fixed", "New: groundedness fell",
			"Fixed: Eval results can be committed",
			"Not checked: ", "Waived: ", "Expires soon, on 2027-01-18", "It covers 1 finding (warning).",
			"Excluded by a flag")
		s.doctor(time.Minute)
	}
	s.remove(analyzer.ConfigFile)
	s.page("/").has("Open for 30 days", "1 back since")
}

func TestAFindingThatReturnsIsOpenSinceThen(t *testing.T) {
	s := newSite(t).steady()
	plain := s.record(s.analyze(40 * day))
	s.write(".github/workflows/lint.yml", "on: push\njobs: {}") // which is no gate
	opened, reopened, last := s.record(s.analyze(20*day)), s.record(s.analyze(7*day)), s.record(s.analyze(0))
	torn := reopened[:strings.LastIndex(reopened, "}]")+1] + "\n"
	s.write(history.File, plain+opened+plain+reopened+torn+last)
	s.page("/").has("Open for 40 days", "Open for 7 days", "1 corrupt line",
		"history.jsonl:5").lacks("Open for 20 days")
}

func TestOperations(t *testing.T) {
	s := newSite(t).steady()
	s.write(".github/workflows/pr.yml", gateWorkflow)
	result := s.analyze(0)
	result.Signals.Status[sources.MonitorID] = sources.Status{State: sources.OK}
	result.Signals.Cloud.Telemetry = sources.Telemetry{Requests: 120, Errors: 3, P95Seconds: new(2.5)}
	result.Signals.Cloud.Links = []sources.Link{
		{
			Label: "Portal", URL: "https://portal.azure.com/#resource/a?tid=1",
		}, {Label: "Bad", URL: "javascript:alert(1)"},
	}
	s.record(result)
	s.page("/").has("120 requests and 3 errors in 7 days; p95 2.5 s.", `href="https://portal.azure.com/#resource/a"`).
		has("<h2>Not checked</h2>", "waf.security.managed_identity").lacks("javascript:")
}

func TestAMissingWorkflowWarnsUnlessItIsWaived(t *testing.T) {
	const warned = `Warning: </span>Deploy workflows`
	s := newSite(t).steady()
	s.write(".github/workflows/pr.yml", gateWorkflow)
	s.page("/").has(warned)
	waive(s, "opex.no_deploy_workflow", 30*day)
	s.page("/").lacks(warned)
}

func FuzzAnyHistoryGivesAPage(f *testing.F) {
	s := newSite(f).steady().regress()
	f.Add(s.record(withOpinion(s.analyze(0), "words")))
	f.Add(pythonLine(0, "opex.no_pr_gate", "none"))
	const start = `{"timestamp": "2027-01-01T00:00:00Z", "verdict": "pass", "readiness": {}, "sources": [{}], `
	f.Add(start + `"waivers": [null], "waived": [{}]}`)
	f.Add(start + `"findings": [{}], "results_paths": [""], "config_file": "."}`)
	f.Fuzz(func(t *testing.T, line string) {
		s := newSite(t).steady()
		s.write(history.File, line+"\n"+line)
		s.page("/")
	})
}
