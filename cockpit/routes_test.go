package cockpit

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"github.com/agentops/agentops/history"
)

func TestRunPages(t *testing.T) {
	s := newSite(t).steady()
	s.run(eval{id: "r5", version: "4", ago: time.Hour, metric: "fluency",
		fell: func(row int) float64 { return float64(2 + row/39*2) }})
	s.write(".agentops/results/r5/report.md", "# The runner says hello")

	for _, path := range []string{"/runs/r5", "/runs/latest", "/api/runs/r5/report"} {
		page := s.page(path).has("<h1>r5</h1>", "Critical regression", "/compare?after=r5&amp;before=r4",
			"The runner says hello")
		_, worst, _ := strings.Cut(page.text, "<h2>Cases")
		if _, first, _ := strings.Cut(worst, "Question "); !strings.HasPrefix(first, "39?") {
			t.Errorf("%s: the worst row is %.3s, want 39", path, first)
		}
	}
	s.page("/compare?before=r1&after=r5").has("Critical regression: 45.6% worse", "Same", "Newly measured",
		"Question 39?")
	s.page("/compare?before=r5&after=r1").has("better", "No longer measured")
	s.get("/compare?before=r1", http.StatusNotFound)
}

func TestRunsArePagedAndTheCorruptOnesShown(t *testing.T) {
	s := newSite(t)
	for i := range 45 {
		s.run(eval{id: fmt.Sprint("r", i), version: "3", ago: time.Duration(i) * day})
	}
	whole, err := os.ReadFile(s.dir.Abs(".agentops/results/r44/results.json"))
	must(t, err)
	s.write(".agentops/results/r44/results.json", string(whole[:len(whole)-1]))
	s.write(".agentops/results/empty/results.json", "")

	s.page("/runs").has("Page 1<", `href="/runs/r24"`,
		"empty/results.json: the file is empty").lacks(`href="/runs/r25"`)
	s.page("/runs?page=99").has("Page 2 of 2", `href="/runs/r43"`, "r44")
	s.page("/runs/r43").has("Not compared")
	s.get("/runs/r44", http.StatusUnprocessableEntity).has("cut short")
	s.get("/runs/empty", http.StatusUnprocessableEntity).has("the file is empty")
}

func TestRunsThatShareAnIDEachHaveAPage(t *testing.T) {
	s := newSite(t)
	for i, agent := range []string{"one", "two"} {
		s.write(".agentops/results/"+agent+"/results.json", fmt.Sprintf(
			`{"run_id": "same", "finished_at": "2027-01-1%dT00:00:00Z", "target": {"raw": "%s:1"},
			"aggregate_metrics": {"fluency": 4}}`, i, agent))
	}
	var runs []apiRun
	must(t, json.Unmarshal([]byte(s.page("/api/eval-runs").text), &runs))
	for i, agent := range []string{"one", "two"} {
		s.page(runs[i].Href).has("<dd>" + agent + "</dd>")
		s.page("/").has(`href="` + runs[i].Href + `"`)
	}
}

func TestAPI(t *testing.T) {
	s := newSite(t)
	for path, want := range map[string]string{
		"/healthz": `{"status":"ok"}`, "/api/history": "[]", "/api/eval-runs": "[]",
	} {
		if got := s.page(path).text; got != want {
			t.Errorf("%s gives %s, want %s", path, got, want)
		}
	}
	s.write(history.File, strings.Replace(pythonLine(day, "opex.no_pr_gate", "warning"), "{}", `{"mean": NaN}`,
		1)+"torn\n")
	s.steady().doctor(time.Hour).regress().doctor(0)
	for path, want := range map[string][]string{
		"/api/history": {"", "pass", "fail"}, "/api/history?limit=1": {"fail"},
		"/api/eval-runs": {"r1", "r2", "r3", "r4", "r5"}, "/api/eval-runs?limit=2": {"r4", "r5"},
	} {
		var entries []struct {
			Verdict string `json:"verdict"`
			ID      string `json:"run_id"`
		}
		must(t, json.Unmarshal([]byte(s.page(path).text), &entries))
		var got []string
		for _, e := range entries {
			got = append(got, e.Verdict+e.ID)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", path, diff)
		}
	}
	s.get("/api/history?limit=many", http.StatusBadRequest)
}

func TestTextStaysTextAndSecretsStayOut(t *testing.T) {
	const tag, secret = `"><img src=x onerror=alert(1)>`, "hunter2hunter2"
	const words = tag + " \u202e ##vso[task.complete] api_key=" + secret
	s := newSite(t)
	for i := range 4 {
		s.run(eval{id: fmt.Sprint("r", i), agent: words, version: words, metric: words, input: words,
			ago:  time.Duration(4-i) * time.Hour,
			fell: func(int) float64 { return float64(i / 3 * 2) }})
	}
	s.write(".agentops/results/r3/report.md",
		words+"\n-----BEGIN PRIVATE KEY-----\n"+secret+"\n-----END PRIVATE KEY-----")
	s.write(history.File, pythonLine(day, "password="+secret, "info"))
	result := withOpinion(s.analyze(0), words)
	s.record(result)
	pages := []markup{{t, s.report(result, words)}}
	for _, path := range []string{
		"/", "/runs", "/runs/r3", "/runs/r3/cases/1", "/compare?before=r0&after=r3",
	} {
		pages = append(pages, s.page(path))
	}
	for _, page := range pages {
		page.has("&lt;img src=x").lacks("<img", secret, "\u202e", "##vso[")
	}
	s.page("/api/history").lacks(secret, "<img")
	s.page("/api/eval-runs").lacks(secret, "<img")
}

func TestARunIDReachesNoOtherFile(t *testing.T) {
	s := newSite(t).steady()
	outside := filepath.Join(filepath.Dir(s.dir.Path), "report.md")
	must(t, os.WriteFile(outside, []byte("private words"), 0o666))
	s.write("report.md", "private words")
	for _, id := range []string{"../..", "../../..", `..\..`, filepath.Dir(outside), "r1/../../..", "r1\x00"} {
		s.get("/api/runs/"+url.PathEscape(id)+"/report", http.StatusNotFound).lacks("private words")
	}
	s.get("/api/runs/../../report.md/report", http.StatusNotFound)
	if err := os.Symlink(outside, s.dir.Abs(".agentops/results/r4/report.md")); err != nil {
		t.Skip(err)
	}
	s.page("/api/runs/r4/report").lacks("private words")
}

func TestLoopbackRefusesAForeignHost(t *testing.T) {
	s := newSite(t)
	for host, want := range map[string]int{
		"127.0.0.1:8090": 200, "localhost:9000": 200, "LOCALHOST": 200, "[::1]:8090": 200,
		"example.com:8090": 403, "localhost.example.com": 403, "127.0.0.1.example.com": 403, "192.0.2.1:8090": 403,
		"": 403,
	} {
		for _, path := range []string{"/", "/api/history", healthRoute} {
			r := httptest.NewRequest(http.MethodGet, path, nil)
			r.Host = host
			reply, _ := s.request(r)
			csp := reply.Header().Get("Content-Security-Policy")
			if reply.Code != want || !strings.HasPrefix(csp, "default-src 'none'") || strings.Contains(csp, "unsafe") {
				t.Errorf("%s%s: status %d, want %d; policy %q", host, path, reply.Code, want, csp)
			}
		}
	}
	reply, _ := s.request(httptest.NewRequest(http.MethodPost, "http://localhost/", nil))
	if reply.Code != http.StatusMethodNotAllowed {
		t.Errorf("POST: status %d", reply.Code)
	}
}

func TestAnyOtherAddressNeedsTheToken(t *testing.T) {
	s, d := newSite(t), newAccess("0.0.0.0", netip.MustParseAddrPort("0.0.0.0:8090"))
	s.handler = d.protect(s.routes())
	first, _ := s.request(httptest.NewRequest(http.MethodGet, d.url, nil))
	cookie, _, _ := strings.Cut(first.Header().Get("Set-Cookie"), ";")
	if first.Code != http.StatusOK || cookie == "" {
		t.Fatalf("%s: status %d, cookie %q", d.url, first.Code, cookie)
	}
	for _, c := range []struct {
		path, header, value string
		want                int
	}{
		{"/runs", "Cookie", cookie, 200}, {
			"/api/history", "Authorization", "Bearer " + d.token, 200,
		}, {healthRoute, "", "", 200},
		{"/", "", "", 401}, {"/?token=", "", "", 401}, {"/?token=wrong", "", "", 401},
		{"/api/history", "Cookie", cookie + "x", 401},
	} {
		r := httptest.NewRequest(http.MethodGet, c.path, nil)
		r.Header.Set(c.header, c.value)
		if reply, body := s.request(r); reply.Code != c.want || strings.Contains(body, d.token) {
			t.Errorf("%+v: status %d", c, reply.Code)
		}
	}
}

// serve starts the real server, and returns its address.
func (s *site) serve() string {
	ctx, stop := context.WithCancel(context.Background())
	ready, done := make(chan string, 1), make(chan error, 1)
	go func() {
		done <- Serve(ctx, s.options, func(url string) { ready <- url })
		close(ready)
	}()
	s.Cleanup(func() { stop(); must(s, <-done) })
	return <-ready
}

func TestServingChangesNothing(t *testing.T) {
	s := newSite(t).steady().doctor(0)
	before := stampOf(s.dir.FS(), ".")
	address := s.serve()
	for _, path := range []string{"", "runs", "runs/r1", "guard", "api/history", "api/eval-runs"} {
		reply, err := http.Get(address + path)
		must(t, err)
		reply.Body.Close()
		if reply.StatusCode != http.StatusOK {
			t.Errorf("/%s: status %d", path, reply.StatusCode)
		}
	}
	if stampOf(s.dir.FS(), ".") != before {
		t.Error("a file changed")
	}
}

func BenchmarkPages(b *testing.B) {
	s := newSite(b)
	for i := range 1000 {
		s.run(eval{
			id: fmt.Sprint("r", i), version: fmt.Sprint(i / 10), ago: time.Duration(1000-i) * time.Hour, seed: i,
		})
	}
	s.write(history.File, strings.Repeat(s.record(s.analyze(0)), 10_000))
	b.Run("first", func(b *testing.B) {
		for b.Loop() {
			fresh := &project{dir: s.dir, options: s.options}
			must(b, fresh.homePage(fresh.snapshot(b.Context()), nil).err)
		}
	})
	for name, path := range map[string]string{
		"again": "/", "runs": "/runs", "run": "/runs/r999", "compare": "/compare?before=r1&after=r999",
	} {
		s.page(path)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				s.request(httptest.NewRequest(http.MethodGet, "http://localhost"+path, nil))
			}
		})
	}
}

func TestChartsLeadToARunWhoseIDComesAfterItsRows(t *testing.T) {
	s := newSite(t)
	s.write(".agentops/results/monday/results.json", `{"finished_at": "2027-01-04T09:00:00Z",
		"target": {"raw": "desk:1"}, "dataset_path": "d.jsonl",
		"rows": [{"input": "Why?", "metrics": [{"name": "fluency", "value": 4}]}], "run_id": "late"}`)
	links := regexp.MustCompile(`href="(/runs/[^"]+)"`).FindAllStringSubmatch(fmt.Sprint(s.page("/")), -1)
	if len(links) == 0 {
		t.Fatal("the overview links to no run")
	}
	for _, link := range links {
		s.page(link[1])
	}
}
