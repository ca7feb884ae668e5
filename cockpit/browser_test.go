package cockpit

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/templates/demo"
)

var screenshot = flag.String("screenshot", "", "where TestScreenshot saves its picture, from the repository's root")

// tab is a page in a real browser. Anything in its console fails the test.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func browserPath(t *testing.T) string {
	for _, name := range []string{"google-chrome", "chromium", "chromium-browser", "chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("CI") == "true" {
		t.Fatal("no Chromium on the PATH; .ci/run installs it")
	}
	t.Skip("no Chromium on the PATH")
	return ""
}

// The tests share a browser, since starting one takes longer than any of them.
var (
	browser     context.Context
	stopBrowser = func() {}
)

func TestMain(m *testing.M) {
	defer func() { stopBrowser() }()
	m.Run()
}

func startBrowser(t *testing.T) {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(browserPath(t)),
		chromedp.Flag("disable-background-networking", true), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.WindowSize(1280, 800))
	if os.Geteuid() == 0 { // Chromium has no sandbox for root
		options = append(options, chromedp.NoSandbox)
	}
	ctx, stopProcess := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeWindow := chromedp.NewContext(ctx)
	browser, stopBrowser = ctx, func() { closeWindow(); stopProcess() }
	must(t, chromedp.Do(browser))
}

func openTab(t *testing.T) tab {
	if browser == nil {
		startBrowser(t)
	}
	ctx, stopClock := context.WithTimeout(browser, 2*time.Minute)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(func() { closeTab(); stopClock() })

	b, console := tab{t, ctx}, chromedp.Console(ctx)
	t.Cleanup(func() {
		const end = "the end of the test"
		b.do(chromedp.Navigate("about:blank"))
		evaluate[any](b, `console.log("`+end+`")`)
		for message, err := range console {
			must(t, err)
			if message.Text == end {
				return
			}
			t.Errorf("console: %s", message)
		}
	})
	return b
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	must(b.t, chromedp.Do(b.ctx, steps...))
}

func evaluate[T any](b tab, expression string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression))
	must(b.t, err)
	return value
}

// shows checks how many of the elements that match a selector can be seen.
func (b tab) shows(selector string, want int) {
	b.t.Helper()
	const countVisible = "[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).length"
	if got := evaluate[int](b, fmt.Sprintf(countVisible, selector)); got != want {
		b.t.Errorf("%s: %d can be seen, want %d", selector, got, want)
	}
}

// goes takes steps that lead to another page, and checks its heading.
func (b tab) goes(heading string, steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	_, err := chromedp.RunResponse(b.ctx, steps...)
	must(b.t, err)
	if got := evaluate[string](b, `document.querySelector("h1").textContent`); got != heading {
		b.t.Errorf("the heading is %q, want %q", got, heading)
	}
}

func (b tab) emulate(media, scheme string) {
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Media: media, Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	must(b.t, err)
}

// troubled has a regression, a judged finding, and five unpinned actions, of which two are folded away.
func troubled(t *testing.T) (*site, *analyzer.Result) {
	s := newSite(t).steady().doctor(day).regress()
	s.write(".github/workflows/pr.yml", "on: pull_request\njobs:\n  a:\n    steps:\n    - run: agentops doctor\n"+
		"    - uses: a/one@v1\n    - uses: a/two@v1\n    - uses: a/three@v1\n"+
		"    - uses: a/four@v1\n    - uses: a/five@v1\n")
	result := withOpinion(s.analyze(0), "<script>console.error('ran')</script>"+strings.Repeat("long", 50))
	s.record(result)
	return s, result
}

func TestInABrowser(t *testing.T) {
	s, _ := troubled(t)
	address, b := s.serve(), openTab(t)
	type css = chromedp.CSS

	b.goes("Blocked", chromedp.Navigate(address))
	b.do(chromedp.SendKeys(css("[name=text]"), "A/FIVE"))
	b.shows(".finding", 1)
	b.shows(".group", 1)
	b.do(chromedp.SendKeys(css("[name=severity]"), "Crit"))
	b.shows(".finding", 0)
	b.shows(".no-match", 1)
	b.do(chromedp.SendKeys(css("[name=text]"), strings.Repeat(kb.Backspace, len("A/FIVE"))))
	b.shows(".finding[data-severity=critical]", 1)
	b.shows(".finding", 1)

	b.goes("Blocked", chromedp.Navigate(address+"?again"))
	b.do(chromedp.SendKeys(css("[name=category]"), "Resp"))
	b.shows(".finding", 1)
	b.shows(".fixes", 0)
	b.do(chromedp.Click(css("details:has(> .fixes) > summary")))
	b.shows(".fixes", 1)

	for range 2 { // the second time, the address names the finding already
		b.do(chromedp.SendKeys(css("[name=text]"), "no such words"))
		b.shows(".finding", 0)
		b.do(chromedp.Click(css(`aside a[href^="#finding"]`)))
		b.shows(".finding:target", 1)
	}

	b.goes("r5", chromedp.Click(css(".plot a.critical rect")))

	b.goes("Blocked", chromedp.Navigate(address))
	b.goes("r4", chromedp.Focus(css(".plot a.critical")), chromedp.KeyEvent(kb.ArrowLeft), chromedp.KeyEvent(kb.Enter))

	b.shows("#newer", 0)
	s.run(eval{id: "r6", version: "5"})
	evaluate[any](b, `void document.dispatchEvent(new Event("visibilitychange"))`)
	b.do(chromedp.WaitVisible(css("#newer")))
}

// faintText lists the text whose contrast is under 4.5 to 1.
const faintText = `{
  const light = (colour) => {
    const [r, g, b] = colour.match(/[\d.]+/g)
      .map((v) => (v /= 255) <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = (e) =>
    ((c) => c.startsWith("rgba") ? behind(e.parentElement) : c)(getComputedStyle(e).backgroundColor);
  [...document.querySelectorAll("body *")].filter((e) => e.checkVisibility() && e.firstChild?.data?.trim())
  .filter((e) => {
    const ratio = light(getComputedStyle(e)[e instanceof SVGTextElement ? "fill" : "color"]) / light(behind(e));
    return Math.max(ratio, 1 / ratio) < 4.5;
  }).map((e) => e.textContent);
}`

func TestAnInvestigationInABrowser(t *testing.T) {
	s := newSite(t).spanishBreaks()
	address, b := s.serve(), openTab(t)
	type css = chromedp.CSS
	isAt := func(want string) {
		t.Helper()
		if got := evaluate[string](b, "location.pathname + location.search"); got != want {
			t.Errorf("the address is %s, want %s", got, want)
		}
	}

	b.do(chromedp.EmulateViewport(1366, 650))
	b.goes("Blocked", chromedp.Navigate(address))
	if end := evaluate[float64](b, `document.querySelector(".next").getBoundingClientRect().bottom`); end > 650 {
		t.Errorf("the next step ends %.0f pixels down", end)
	}
	b.goes("today", chromedp.Click(css(".next .button")))
	b.shows(".case", 10)
	b.goes("today", chromedp.SendKeys(css("[name=q]"), "SPANISH-3"+kb.Enter))
	isAt("/runs/today?show=broken&q=SPANISH-3")
	b.goes("spanish-3", chromedp.Click(css(".case a")))
	b.shows(".answer del", 1)
	b.shows(".plot", 1)
	b.goes("today", chromedp.Click(css("main a")))
	b.shows(".case", 1)
	b.goes("today", chromedp.Click(css(`.slices a[href*="billing"]`)))
	b.shows(".case", 10)
	b.goes("today", chromedp.SendKeys(css("[name=tag]"), "All"))
	b.goes("today", chromedp.Click(css("[rel=next]")))
	isAt("/runs/today?page=2")

	b.goes("Runs", chromedp.Navigate(address+"runs"))
	b.do(chromedp.Click(css("[value=monday]")), chromedp.Click(css("[value=today]")),
		chromedp.Click(css("[value=tuesday]")))
	b.shows(":checked[name=run]", 2)
	b.goes("Compare two runs", chromedp.Click(css(".ticks button")))
	isAt("/compare?after=today&before=tuesday")
	b.goes("Compare two runs", chromedp.Click(css(".swap")))
	isAt("/compare?after=tuesday&before=today")
	b.goes("Compare two runs", chromedp.SendKeys(css("[name=after]"), "m"))
	isAt("/compare?before=today&after=monday")
}

// offScreen lists what a reader would have to scroll sideways for.
const offScreen = `[...document.querySelectorAll("main :is(th, td, .pill, dd)")]
  .filter((e) => e.checkVisibility() && e.getBoundingClientRect().right > 360).map((e) => e.textContent)`

func TestEveryPageFitsAPhoneAndIsLegible(t *testing.T) {
	s, _ := troubled(t)
	s.spanishBreaks()
	s.guardedWrites()
	address, b := s.serve(), openTab(t)
	b.do(chromedp.EmulateViewport(360, 740))
	for _, path := range []string{
		"", "runs", "runs/r5", "compare?before=r1&after=r5", "runs/today", "runs/today/cases/31",
		"compare?before=baseline&after=latest", "guard", "guard/capped", "guard/too-big",
	} {
		b.do(chromedp.Navigate(address + path))
		if width := evaluate[int](b, "document.documentElement.scrollWidth"); width > 360 {
			t.Errorf("/%s is %d pixels wide", path, width)
		}
		if hidden := evaluate[[]string](b, offScreen); len(hidden) > 0 {
			t.Errorf("/%s has %q off the screen", path, hidden)
		}
		for _, scheme := range []string{"light", "dark"} {
			b.emulate("screen", scheme)
			if faint := evaluate[[]string](b, faintText); len(faint) > 0 {
				t.Errorf("/%s, %s: too little contrast in %q", path, scheme, faint)
			}
		}
	}
}

func TestTheReportNeedsNoScriptAndPrintsWhole(t *testing.T) {
	s, result := troubled(t)
	s.write("report.html", s.report(result, "."))
	b := openTab(t)
	for _, off := range []bool{true, false} {
		_, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled,
			emulation.SetScriptExecutionDisabledParams{Value: off})
		must(t, err)
		b.do(chromedp.Navigate("file:///" + strings.TrimPrefix(filepath.ToSlash(s.dir.Abs("report.html")), "/")))
		b.shows(".plot", 3)
		b.shows(".finding", len(result.Findings)-2)
		b.shows("form", map[bool]int{false: 1, true: 0}[off])
	}
	b.emulate("print", "dark")
	b.shows(".finding", len(result.Findings))
	b.shows(".fixes", 1)
	b.shows("form", 0)
	paper := evaluate[string](b, "getComputedStyle(document.querySelector('.card')).backgroundColor")
	if paper != "rgb(255, 255, 255)" {
		t.Errorf("it prints on %s", paper)
	}
}

// TestScreenshot draws the README's picture, which is of the demo.
func TestScreenshot(t *testing.T) {
	if *screenshot == "" {
		t.Skip("it runs with -screenshot docs/cockpit.png")
	}
	s := newSiteNamed(t, "shop-support")
	good, err := demo.Write(s.dir, today)
	must(t, err)
	must(t, demo.EditPrompt(s.acceptAll(good, true).dir, today))
	address, b := s.doctor(0).serve(), openTab(t)
	b.emulate("screen", "light")
	b.do(chromedp.EmulateViewport(1200, 1240, chromedp.EmulateScale(1.25)))
	b.goes("Blocked", chromedp.Navigate(address))
	picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
	must(t, err)
	if len(picture) >= 300_000 {
		t.Fatalf("the picture takes %d kB", len(picture)/1000)
	}
	repository, err := files.OpenDir("..")
	must(t, err)
	defer repository.Close()
	must(t, repository.Write(*screenshot, picture))
}
