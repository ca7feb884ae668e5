package reporters

import (
	"bytes"
	"encoding/xml"
	"errors"
	"flag"
	"maps"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	gmtext "github.com/yuin/goldmark/text"
	"pgregory.net/rapid"

	"github.com/agentops/agentops/analyzer"
)

func outputsNamed(t interface{ Fatal(...any) }, name, file string) map[string][]byte {
	return renderAll(t, fixture(name, file), analyzer.WorkspaceResult{Path: file, Err: errors.New(name)})
}

// structure counts what a name must not add to or take from an output.
func structure(t interface{ Fatal(...any) }, output string, data []byte) map[string]int {
	counts := map[string]int{}
	switch path.Ext(output) {
	case ".json", ".sarif":
		if !jsontext.Value(data).IsValid() {
			t.Fatal(output, "is not JSON")
		}
	case ".junit":
		var report junitReport
		if err := xml.Unmarshal(data, &report); err != nil {
			t.Fatal(output, err)
		}
		counts["tests"] = len(report.Suites[0].Cases)
	case ".md", ".comment":
		document := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser().Parse(gmtext.NewReader(data))
		_ = ast.Walk(document, func(node ast.Node, _ bool) (ast.WalkStatus, error) {
			switch node := node.(type) {
			case *ast.CodeSpan:
				return ast.WalkSkipChildren, nil
			case *ast.Text:
				if mention.Match(node.Value(data)) {
					counts["mentions"]++
				}
			default:
				counts[node.Kind().String()]++
			}
			return ast.WalkContinue, nil
		})
	case ".text", ".github":
		counts["lines"] = bytes.Count(data, []byte("\n"))
	}
	counts["log commands"] = len(logCommand.FindAll(data, -1))
	counts["control characters"] = len(control.FindAll(data, -1))
	return counts
}

var (
	mention    = regexp.MustCompile(`@\w`)
	logCommand = regexp.MustCompile(`(?mi)^\s*::|##vso\[|##\[`)
	control    = regexp.MustCompile(`[\x00-\x08\x0b-\x1f\x7f-\x9f\x{202e}]`)
)

func TestNamesStayText(t *testing.T) {
	must(t, flag.Set("rapid.seed", "1"))
	want := map[string]map[string]int{}
	for output, data := range outputsNamed(t, "name", "name") {
		want[output] = structure(t, output, data)
	}
	piece := rapid.OneOf(rapid.StringN(1, 3, -1), rapid.SampledFrom([]string{
		"\n", "\r\n", " ", "\n\n## Verdict: forged\n", "<img src=x>", "<!--", "]]>",
		"`", "```", "|", `\`, "*", "_", "[", "]", "(", ")", ":",
		"![a](https://b.c)", "https://b.c", "www.b.c", "@octocat", "a@b.co",
		"- ", "1. ", "> ", "---", "#", "##vso[task.complete]",
		"##[error]", "::error::x", "%0A", "\x1b[2J", "\u009b", "\u202e", "\x00", "\xff", `"`, "&lt;",
	}))
	rapid.Check(t, func(t *rapid.T) {
		name := strings.Join(rapid.SliceOfN(piece, 1, 6).Draw(t, "pieces"), "") + "x" // an empty name leaves lines out
		for output, data := range outputsNamed(t, name, "f"+strings.ReplaceAll(name, "/", "")) {
			if got := structure(t, output, data); !maps.Equal(got, want[output]) {
				t.Fatalf("%s changed its structure (-want +got):\n%s\n%s", output, cmp.Diff(want[output], got), data)
			}
		}
	})
}

func TestSecretsReachNoOutput(t *testing.T) {
	const secret = "Zq81mRt0Yp55LkWn3Bv7"
	for _, name := range []string{
		"api_key=" + secret, "Authorization: Bearer " + secret,
		"InstrumentationKey=" + secret + ";x=y", "client-secret: " + secret,
		"https://bot.example.com/chat?code=" + secret, "https://user:" + secret + "@example.com",
		strings.Repeat("long ", 76) + "api_key=" + secret, // an excerpt ends inside it
	} {
		for output, data := range outputsNamed(t, name, "password="+secret) {
			if bytes.Contains(data, []byte(secret[:8])) {
				t.Errorf("%s shows the secret in %q", output, name)
			}
		}
	}
}
