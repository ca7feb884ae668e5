package cockpit

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/history"
	"github.com/agentops/agentops/rules"
	"github.com/agentops/agentops/sources"
)

// pythonLine is a check as Microsoft's tool records it.
func pythonLine(ago time.Duration, id, severity string) string {
	return `{"timestamp": "` + today.Add(-ago).Format(time.RFC3339) + `", "findings_total": 1, "findings": [{"id": "` + id +
		`", "severity": "` + severity + `", "category": "operational_excellence", "title": "Old title", "evidence": {}}]}` + "\n"
}

func waive(s *site, rule string, until time.Duration) {
	s.write(analyzer.WaiversFile, "waivers:\n- {rule: "+rule+", reason: agreed, expires: "+today.Add(until).Format(time.DateOnly)+"}\n")
}

func TestVerdict(t *testing.T) {
	const ready = "Ready with warnings"
	for name, c := range map[string]struct {
		arrange func(*site)
		want    string
		says    string
	}{
		"an empty folder":    {func(*site) {}, "Nothing here yet", "agentops init"},
		"no runs":            {func(s *site) { s.write("agentops.yaml", "agent: a:1") }, "Not checked yet", "agentops eval run"},
		"runs, but no check": {func(s *site) { s.steady().regress() }, "Not checked yet", "Critical regression: 44.4% worse"},
		"a pass":             {func(s *site) { s.steady().doctor(time.Hour) }, ready, "Gate: Pass"},
		"a regression":       {func(s *site) { s.steady().regress().doctor(0) }, "Blocked", "regression.groundedness"},
		"a lower floor": {func(s *site) {
			s.steady().doctor(0, func(o *analyzer.Options) { o.Floor = rules.Warning })
		}, "Gate failed", "warning floor"},
		"no floor": {func(s *site) {
			s.steady().regress().doctor(0, func(o *analyzer.Options) { o.Floor = rules.Never })
		}, "Blocked", "groundedness fell"},
		"some categories": {func(s *site) {
			s.steady().regress().doctor(0, func(o *analyzer.Options) { o.Categories = []rules.Category{rules.Security} })
		}, "Checked in part", "agentops doctor"},
		"a source in error": {func(s *site) {
			result := s.steady().analyze(0)
			result.Signals.Status[sources.MonitorID] = sources.Status{State: sources.Failed, Detail: "throttled"}
			s.record(result)
		}, "Incomplete", "throttled"},
		"the Python tool's check": {func(s *site) {
			s.steady().write(history.File, pythonLine(time.Hour, "opex.no_pr_gate", "warning"))
		}, "No verdict", "Old title"},

		"a newer run": {func(s *site) { s.steady().doctor(day).regress() }, "Out of date", "Run r5 is newer than the last check"},
		"a run that arrived late": {func(s *site) {
			s.steady().doctor(0).run(eval{id: "late", version: "3", ago: day})
		}, "Out of date", "Run late is newer"},
		"a run written over": {func(s *site) {
			s.steady().doctor(0).run(eval{id: "r4", version: "3", ago: 2 * day, fell: byTwo})
		}, "Out of date", "Run r4 is newer"},
		"the same files written again": {func(s *site) { s.steady().doctor(0).steady() }, ready, "Gate: Pass"},
		"another agent version": {func(s *site) {
			s.steady().doctor(0).write("agentops.yaml", "agent: returns-desk:4\nthresholds: {groundedness: '>=3'}")
		}, "Out of date", "The agent, a threshold or a baseline has changed"},
		"a stricter threshold": {func(s *site) {
			s.steady().doctor(0).write("agentops.yaml", "agent: returns-desk:3\nthresholds: {groundedness: '>=4.8'}")
		}, "Out of date", `</h3> <span class="pill warning">`},
		"a new baseline": {func(s *site) {
			s.steady().doctor(0).run(eval{id: "../baseline", version: "2", ago: 9 * day})
		}, "Out of date", "a baseline has changed"},
		"a check with another config": {func(s *site) {
			s.steady().write("strict.yaml", "checks: {regression: {threshold_drop: 0.01}}")
			s.doctor(0, func(o *analyzer.Options) { o.ConfigFile = s.dir.Abs("strict.yaml") })
		}, ready, "Gate: Pass"},
		"a last check with an unknown severity": {func(s *site) {
			s.write(history.File, s.record(s.steady().analyze(0))+pythonLine(0, "opex.no_pr_gate", "dire"))
		}, "Out of date", "history.jsonl:2: not the record"},
		"a run of another agent": {func(s *site) {
			s.steady().doctor(0).run(eval{id: "other", agent: "-eu", version: "1", ago: 2*day + time.Hour})
		}, "Out of date", "Run other"},
		"an old run copied in": {func(s *site) { s.steady().doctor(0).run(eval{id: "old", version: "2", ago: 30 * day}) }, ready, "5 runs"},
		"a run after the Python tool's check": {func(s *site) {
			s.steady().regress().write(history.File, pythonLine(day, "opex.no_pr_gate", "warning"))
		}, "Out of date", "Run r5"},
		"a block outlives a newer run": {func(s *site) {
			s.steady().regress().doctor(0).run(eval{id: "r6", version: "5"})
		}, "Blocked", "Run r6 is newer"},
		"a corrupt newest run": {func(s *site) {
			s.steady().doctor(0).write(".agentops/results/latest/results.json", `{"version": 1, "rows": [`)
		}, "Out of date", "1 corrupt or unreadable run"},
		"a torn last check": {func(s *site) {
			s.write(history.File, s.record(s.steady().analyze(0))+`{"timestamp": "20`)
		}, "Out of date", "history.jsonl:2: the line is cut short"},
		"a torn earlier check": {func(s *site) {
			s.write(history.File, "{\"timest\n"+s.record(s.steady().analyze(0)))
		}, ready, "1 corrupt line in the history"},
		"a waiver that has run out": {func(s *site) {
			waive(s.steady(), "opex.results_not_gitignored", -day)
			s.doctor(day)
		}, "Out of date", "The waiver for opex.results_not_gitignored has expired"},
		"broken settings": {func(s *site) { s.steady().doctor(0).write(analyzer.ConfigFile, "sorces: {}") }, "Out of date", "agent.yaml:1"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.page("/") // what follows is picked up without a restart
			c.arrange(s)
			page := s.page("/").has("<h1>"+c.want+"</h1>", c.says)
			if c.want == "Out of date" {
				page.lacks("Gate: Pass", "Ready", "Release checks")
			}
		})
	}
}

func TestCharts(t *testing.T) {
	s := newSite(t).steady().regress()
	s.run(eval{id: "eu", agent: "-eu", version: "1", ago: 9 * day})
	page := s.page("/").has("returns-desk on returns.jsonl", "returns-desk-eu on returns.jsonl", "Not judged: idle since 2027-01-06")
	if got := strings.Count(page.text, `<svg class="plot"`); got != 6 {
		t.Errorf("%d charts, want one for each of 3 metrics of 2 series", got)
	}
	_, first, _ := strings.Cut(page.text, "<figure")
	first, _, _ = strings.Cut(first, "</figure>")
	markup{t, first}.has("<b>groundedness</b>", "−2.000 vs rolling 4.5 · needs ≥ 3", `class="baseline"`, `class="threshold`,
		">v3</text>", ">v4</text>", `<a class="critical" href="/runs/r5">`)
}

func TestWhatIsHealthyFoldsAwayAndTroubleComesFirst(t *testing.T) {
	s := newSite(t).steady().regress()
	for i := range 3 {
		s.run(eval{id: fmt.Sprint("new", i), agent: fmt.Sprint("-", i), version: "1", ago: time.Duration(i) * time.Minute})
	}
	var got []string
	for _, match := range regexp.MustCompile(`"series"( open)?>\s*<summary><h3>(\S+)`).FindAllStringSubmatch(s.page("/").text, -1) {
		got = append(got, match[2]+match[1])
	}
	if diff := cmp.Diff([]string{"returns-desk open", "returns-desk-0 open", "returns-desk-1", "returns-desk-2"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestChangesAndAges(t *testing.T) {
	s := newSite(t).steady()
	s.write(".github/workflows/lint.yml", "on: push\njobs: {}")
	s.write(history.File, pythonLine(30*day, "opex.no_pr_gate", "warning"))
	s.doctor(2*day).page("/").has("Open for 30 days", "Open for 2 days", "0 fixed")

	s.write(".gitignore", ".agentops/results/\n")
	waive(s, "errors.no_runtime_telemetry", 3*day)
	s.regress().doctor(time.Minute, func(o *analyzer.Options) { o.ExcludeRules = []string{"opex.no_pr_gate"} })
	s.page("/").has("1 new and 1 fixed", "New: groundedness fell", "Fixed: Eval results can be committed",
		"Waived or not checked: ", "Expires soon, on 2027-01-18", "It covers 1 finding (warning).", "Excluded by a flag")

	s.doctor(time.Minute).page("/").has("Open for 30 days", "0 new and 0 fixed")
}

func TestThePythonToolsFixesGetTheirPanel(t *testing.T) {
	s := newSite(t)
	s.write(history.File, strings.Replace(pythonLine(0, "responsible_ai.llm.dataset_pii_risk", "warning"), `"evidence": {}`,
		`"recommendation": "Clean it.\n\n**Fixes:**\n- Mask names", "evidence": {"suggestions": ["Mask names"]}`, 1))
	s.page("/").has("Clean it.</p>", "<summary>Suggested fixes</summary>", "<li>Mask names</li>", "WAF: ")
}

func TestALongHistoryIsSkimmedWithoutLoss(t *testing.T) {
	s := newSite(t).steady()
	plain := s.record(s.analyze(40 * day))
	s.write(".github/workflows/lint.yml", "on: push\njobs: {}") // which is no gate
	opened, reopened, last := s.record(s.analyze(20*day)), s.record(s.analyze(7*day)), s.record(s.analyze(0))
	torn := reopened[:strings.LastIndex(reopened, "}]")+1] + "\n"
	s.write(history.File, strings.Repeat(plain, decodedChecks)+opened+opened+plain+reopened+torn+last+last)
	s.page("/").has("Open for 40 days", "Open for 7 days", "1 corrupt line", "history.jsonl:1005").lacks("Open for 20 days")
}

func TestALongPythonHistoryIsSkimmedWithoutLoss(t *testing.T) {
	s := newSite(t)
	none := `{"timestamp": "2026-01-01T00:00:00+00:00", "findings": []}` + "\n"
	found := func(ago time.Duration) string { return pythonLine(ago, "opex.no_pr_gate", "warning") }
	s.write(history.File, strings.Repeat(found(40*day), decodedChecks+1)+none+"{}\nwords\n"+none+found(7*day)+found(day)+found(0))
	s.page("/").has("Open for 7 days", "2 corrupt lines")
}

func TestOperations(t *testing.T) {
	s := newSite(t).steady()
	s.write(".github/workflows/pr.yml", "on: pull_request\njobs:\n  a:\n    steps:\n    - run: agentops doctor\n")
	result := s.analyze(0)
	result.Signals.Status[sources.MonitorID] = sources.Status{State: sources.OK}
	result.Signals.Cloud.Telemetry = sources.Telemetry{Requests: 120, Errors: 3, P95Seconds: new(2.5)}
	result.Signals.Cloud.Links = []sources.Link{{Label: "Portal", URL: "https://portal.azure.com/#resource/a?tid=1"}, {Label: "Bad", URL: "javascript:alert(1)"}}
	s.record(result)
	s.page("/").has(`PR gate<p class="soft small">.github/workflows/pr.yml`, "120 requests and 3 errors in 7 days; p95 2.5 s.",
		`href="https://portal.azure.com/#resource/a"`, "<h2>Not checked</h2>", "waf.security.managed_identity").lacks("javascript:")
}

func TestAMissingWorkflowWarnsUnlessItIsWaived(t *testing.T) {
	const warned = `Warning: </span>Deploy workflows<p class="soft small">None found.`
	s := newSite(t).steady()
	s.write(".github/workflows/pr.yml", "on: pull_request\njobs:\n  a:\n    steps:\n    - run: agentops doctor\n")
	s.doctor(0).page("/").has(warned)
	waive(s, "opex.no_deploy_workflow", 30*day)
	s.doctor(0).page("/").lacks(warned)
}

func FuzzAnyHistoryGivesAPage(f *testing.F) {
	s := newSite(f).steady().regress()
	f.Add(s.record(judged(s.analyze(0), "words")))
	f.Add(pythonLine(0, "opex.no_pr_gate", "none"))
	f.Add(`{"timestamp": "2027-01-01T00:00:00Z", "verdict": "pass", "waivers": [null], "waived": [{}], "readiness": {}}`)
	f.Add(`{"timestamp": "2027-01-01T00:00:00Z", "verdict": "pass", "findings": [{}], "waived": [{}], "readiness": {}}`)
	now := s.snapshot(f.Context())
	f.Fuzz(func(t *testing.T, line string) {
		j := readJournal(fstest.MapFS{history.File: {Data: []byte(line + "\n" + line)}}, nil)
		now.journal = func() *journal { return j }
		view, err := now.home()
		must(t, err)
		must(t, s.draw(now, "", "", "overview", view).err)
	})
}
