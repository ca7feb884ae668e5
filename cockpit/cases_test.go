package cockpit

import (
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// all returns the first group of each match.
func (d markup) all(pattern string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(d.text, -1) {
		found = append(found, html.UnescapeString(match[1]))
	}
	return found
}

func (d markup) caseNames() []string { return d.all(`/cases/[^"]*">([^<]*)</a></b>`) }

// link is the address of the first link whose markup starts so, after its address.
func (d markup) link(start string) string {
	d.t.Helper()
	found := d.all(`href="([^"#]*)[^"]*"` + regexp.QuoteMeta(start))
	if len(found) == 0 {
		d.t.Fatalf("no link has %q in\n%s", start, d.text)
	}
	return found[0]
}

func TestTheDiagnosisIsOnThePageAndInTheReport(t *testing.T) {
	s := newSite(t).spanishBreaks()
	for _, page := range []markup{s.page("/"), selfContained(t, s.report(s.analyze(0), "."))} {
		card, _, _ := strings.Cut(page.text, "<h2>Trends")
		markup{t, card}.has("topic=spanish stopped working", "Next step", "<ins>English</ins>",
			"arrives on <del>Tuesday</del>", "arrives on <ins>some day</ins>", "spanish-0 names no date",
			"<b>Fixed:</b> billing-0", `class="slices"`).lacks("Polite enough")
	}
}

func TestFiltersOfCases(t *testing.T) {
	s := newSite(t)
	s.suite(suite{id: "r1", ago: 4 * day, failing: []string{"billing-0", "billing-1"}})
	s.suite(suite{id: "r2", ago: 3 * day, failing: []string{"billing-0", "billing-1", "safety-5"}})
	s.suite(suite{id: "r3", ago: 2 * day, failing: []string{"billing-0", "billing-1"}})
	s.suite(suite{id: "r4", failing: []string{"billing-1", "spanish-2"}, crashed: []string{"refunds-7"}})
	for query, want := range map[string]string{
		"show=broken": "refunds-7 spanish-2", "show=fixed": "billing-0", "show=errored": "refunds-7",
		"show=failed": "refunds-7 spanish-2 billing-1", "show=flaky": "safety-5", "show=new": "",
		"show=failed&tag=topic%3Dbilling": "billing-1", "tag=topic%3Dnone": "",
		"q=http+500": "refunds-7", "q=DATE+billing": "billing-1", "q=some+day&show=broken": "spanish-2",
	} {
		if got := strings.Join(s.page("/runs/r4?"+query).caseNames(), " "); got != want {
			t.Errorf("%s lists %q, want %q", query, got, want)
		}
	}
	s.page("/runs/r4").has(`<code class="check">regex</code> The reply to billing-1 names no date`, "Broken <b>2</b>")
	s.get("/runs/r4?show=sad", http.StatusBadRequest).has("flaky")
	s.get("/runs/r4/cases/51", http.StatusNotFound)

	// A comparison searches the old answers too.
	got := s.page("/compare?before=r3&after=r4&q=date+billing").caseNames()
	if diff := cmp.Diff([]string{"billing-1", "billing-0"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestEveryCaseOfAComparisonCanBeReached(t *testing.T) {
	s := newSite(t)
	s.suite(suite{id: "old", ago: day, only: []string{"b", "r", "sh", "sp"}})
	s.suite(suite{id: "new", only: []string{"r", "s"}})
	first := s.page("/compare?before=old&after=new").has("Missing <b>10</b>", "New <b>10</b>", "1 to 25 of 50")
	seen := map[string]bool{}
	for _, page := range []markup{first, s.page(first.link(` rel="next"`))} {
		for _, name := range page.caseNames() {
			s.page(page.link(">"+name+"<")).has("<h1>"+name+"</h1>", "Help with "+name)
			seen[name] = true
		}
	}
	if len(seen) != 50 {
		t.Errorf("%d cases were reached", len(seen))
	}
}

func TestACaseOpensWhole(t *testing.T) {
	s := newSite(t).spanishBreaks()
	page := s.page("/runs/today/cases/32?show=broken").has("<h1>spanish-1</h1>", "2 of 10", "topic=spanish",
		"<del>Tuesday</del>", "<ins>some day</ins>", "names no date", "Polite enough", "pass_rate over 3 runs",
		`href="/runs/tuesday/cases/32"`)
	s.page(page.link(` rel="next"`)).has("<h1>spanish-2</h1>", "3 of 10")

	s = newSite(t).suite(suite{id: "old", ago: day}).accept("old", false)
	s.suite(suite{id: "new", crashed: []string{"billing-0"}})
	s.page("/runs/new/cases/1").has("HTTP 500 from the agent", "This baseline keeps no answers")
}

func TestTheBaselineIsEitherSide(t *testing.T) {
	s := newSite(t).steady().regress() // another series, which has none
	s.spanishBreaks().run(eval{id: "newest", version: "4", ago: -time.Minute})
	page := s.page("/compare?before=baseline&after=latest").
		has("Broken <b>10</b>", "Fixed <b>1</b>", "<del>Tuesday</del>", "spanish-0 names no date", "<ins>English</ins>")
	s.page(page.link(">⇄ Swap")).has("Broken <b>1</b>", "Fixed <b>10</b>", "<ins>Tuesday</ins>")
	s.page("/compare?before=tuesday&after=baseline").has("Broken <b>0</b>")
	s.page("/runs/baseline").has("<h1>Baseline</h1>", "Failed <b>1</b>")
	s.get("/compare?before=baseline&after=r5", http.StatusNotFound).has("No committed baseline")
}

func TestTickedRunsLeadToTheirComparison(t *testing.T) {
	s := newSite(t).spanishBreaks()
	baseline := s.page("/runs").all(`name="run" value="([^"]*)"`)[0]
	for query, want := range map[string]string{
		"run=today&run=monday":           "/compare?after=today&before=monday",
		"run=monday&run=today":           "/compare?after=today&before=monday",
		"run=today":                      "/compare?after=today&before=tuesday",
		"run=" + baseline + "&run=today": "/compare?after=today&before=" + baseline,
	} {
		reply, _ := s.request(httptest.NewRequest(http.MethodGet, "http://localhost/compare?"+query, nil))
		if got := reply.Header().Get("Location"); got != want {
			t.Errorf("%s leads to %q, want %q", query, got, want)
		}
	}
	s.get("/compare", http.StatusBadRequest).has("Tick two runs")
}

func TestRunsByAgentAndDate(t *testing.T) {
	s := newSite(t).spanishBreaks()
	for i := range 130 {
		s.run(eval{id: fmt.Sprint("r", i), version: "3", ago: time.Duration(i) * day})
	}
	for query, want := range map[string]string{
		"agent=Support":                 "Baseline today tuesday monday",
		"agent=Support&to=2027-01-13":   "Baseline tuesday monday",
		"from=2026-09-10&to=2026-09-11": "r126 r127",
		"from=2027-02-01":               "",
	} {
		if got := strings.Join(s.page("/runs?"+query).all(`class="name" href="[^"]*">([^<]*)`), " "); got != want {
			t.Errorf("%s lists %q, want %q", query, got, want)
		}
	}
	s.get("/runs?from=yesterday", http.StatusBadRequest)
}

func TestShardsAndRetriesAreOneRun(t *testing.T) {
	s := newSite(t).suite(suite{id: "whole", ago: day})
	s.suite(suite{id: "first", ago: 3 * time.Minute, only: []string{"b", "r"}, failing: []string{"billing-4"}})
	s.suite(suite{id: "second", ago: 2 * time.Minute, only: []string{"s"}})
	s.suite(suite{id: "retry", ago: time.Minute, only: []string{"billing-4"}})
	s.page("/runs").has("2 attempts in 3 files").lacks("/runs/first", "/runs/second")
	s.page("/api/eval-runs").has("retry").lacks("/runs/first", "/runs/second")
	page := s.page("/runs/retry").has("All <b>50</b>", "Flaky <b>1</b>", "/compare?after=retry&amp;before=whole")
	s.page(page.link(">billing-4<")).has("some day", "Other draws in this run")
}

func TestAnswersStayTextAndSearchFindsNoSecret(t *testing.T) {
	const secret = "hunter2hunter2"
	const words = ` <img src=x> api_key=` + secret + " needle"
	s := newSite(t).suite(suite{id: "old", ago: day, answer: words, tag: " password=" + secret})
	s.suite(suite{id: "new", answer: words, tag: " password=" + secret, failing: []string{"spanish"}})
	for _, path := range []string{"/runs/new?", "/compare?before=old&after=new&"} {
		s.page(path+"q=needle").has("All <b>50</b>", "&lt;img").lacks("<img", secret)
		s.page(path + "q=hunter").has("All <b>0</b>")
		for _, guess := range []string{"q=api_key%3D", "tag=topic%3Dbilling+password%3D"} {
			right, wrong := s.page(path+guess+secret).text, s.page(path+guess+"hunter3hunter3").text
			if right != wrong {
				t.Errorf("%s%s tells a right guess from a wrong one", path, guess)
			}
		}
		s.page(path + "q=" + url.QueryEscape(`"><img src=x>`)).lacks("<img")
	}
	s.page("/runs/new/cases/31?before=old").has("&lt;img").lacks("<img", secret)
}

func TestAHugeAnswerIsCut(t *testing.T) {
	s := newSite(t)
	for i, word := range []string{" old", " new"} {
		answer := strings.Repeat(word+" words", 100_000) + " needle"
		ago := time.Duration(1-i) * day
		s.suite(suite{id: fmt.Sprint("r", i), ago: ago, only: []string{"billing-0"}, answer: answer})
	}
	for path, most := range map[string]int{"/runs/r1?q=needle": 20_000, "/runs/r1/cases/1?before=r0": 500_000} {
		if page := s.page(path).has("billing-0"); len(page.text) > most {
			t.Errorf("%s takes %d bytes", path, len(page.text))
		}
	}
	s.page("/runs/r1/cases/1").has("too long to show")
}
