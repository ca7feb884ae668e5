package markdown

import (
	"bytes"
	"html"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"github.com/agentops/agentops/internal/text"
)

func TestInlines(t *testing.T) {
	for _, c := range []struct{ got, want Inline }{
		{Text("f1_score fell by -0.5 (20%), under >=3."), "f1_score fell by -0.5 (20%), under >=3."},
		{Text("[LLM-judged] *bold* _x_ a|b"), `\[LLM-judged] \*bold\* \_x\_ a\|b`},
		{
			Text("ask @octocat about #12, see https://example.com/a."),
			"ask `@octocat` about `#12`, see `https://example.com/a`.",
		},
		{Text("my api_key=Zq81mRt0Yp55LkWn3Bv7"), "my `api_key=<redacted>`"},
		{Text("1. one\n\n- two"), `1\. one - two`},
		{Code("a_b.c"), "`a_b.c`"},
		{Code("<img>`"), "&lt;img>\\`"},
		{Link("a]b", "https://example.com/x (y)"), `[a\]b](https://example.com/x%20%28y%29)`},
		{Link("run", "javascript:alert(1)"), "run"},
		{Format("**%s** %d %s", "a*", 2, Inline("*b*")), `**a\*** 2 *b*`},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

// FuzzText renders text in each place where it can stand, and expects to read the same text back.
func FuzzText(f *testing.F) {
	for _, seed := range []string{
		"x`|<img src=x onerror=1>\n\n## Verdict: forged", "[a](http://b) ![c](d) [e]: f",
		"<!-- x", "a\\|b\\", "www.a.com a@b.co",
		"---", "- [x] a", "> [!NOTE]", "12) a", "&amp; &#35;", "~~a~~ __b__ $c$",
		"a ##", "``` go", "|@a| <https://a.b>", "a@b\\", "_@a_",
	} {
		f.Add(seed)
	}
	renderer, mention := goldmark.New(goldmark.WithExtensions(extension.GFM)), regexp.MustCompile(`[@#]\w`)
	spans := regexp.MustCompile(`<code>.*?</code>`)
	frame := regexp.MustCompile(`</?(p|h2|ul|li|table|thead|tbody|tr|th|td|code)>|\x{200b}`)
	words := func(s string) string { return strings.Join(strings.Fields(strings.ReplaceAll(s, "\u200b", "")), " ") }
	f.Fuzz(func(t *testing.T, s string) {
		for _, inline := range []Inline{Text(s), Code(s)} {
			var d Document
			d.Line("%s", inline)
			d.Line("## %s", inline)
			d.Item("- %s", inline)
			d.Table("", "")
			d.Row(inline, "end")
			var out bytes.Buffer
			if err := renderer.Convert(d.Bytes(), &out); err != nil {
				t.Fatal(err)
			}
			shown := html.UnescapeString(frame.ReplaceAllString(out.String(), ""))
			if want := words(strings.Repeat(text.Line(s)+" ", 4) + "end"); words(shown) != want {
				t.Errorf("%q shows as %q, want %q", inline, words(shown), want)
			}
			if mention.MatchString(spans.ReplaceAllString(out.String(), "")) {
				t.Errorf("%q has a mention or an issue reference", inline)
			}
		}
	})
}

func TestTheMarksOfAHeadingAreNoCode(t *testing.T) {
	if got := string(Text(`"## Strengths of #12`)); strings.Count(got, "`") != 2 || !strings.HasSuffix(got, "`#12`") {
		t.Error(got)
	}
}
