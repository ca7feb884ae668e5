package gitfiles

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

// Each folder of one repository gets random ignore files, and Git says which paths they cover.
func TestGitAgrees(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	lines := func() []byte {
		var text []byte
		for range 1 + random.IntN(4) {
			parts := make([]string, 1+random.IntN(3))
			for i := range parts {
				parts[i] = pick("out", "r1", "a.json", "*", "*", "**", "**", "***", "*.json", "r?", "*u**", "r[0-9]",
					"r[!1]", "r[^2]", "r[[:digit:]]",
					"[]r]1", "r[1-]", `\out`, `a\.json`, "OUT", "")
			}
			start := pick("", "", "", "!", "!", "/", "!/", "#", " ")
			text = append(text,
				start+strings.Join(parts, "/")+pick("", "", "", "/", "  ", `\ `, "[")+pick("\n", "\r\n")...)
		}
		return text
	}
	repo := fstest.MapFS{}
	var paths []string
	for i := range 600 {
		folder := fmt.Sprint("case", i, "/")
		repo[folder+".gitignore"] = &fstest.MapFile{Data: lines()}
		if i%3 == 0 {
			repo[folder+"out/.gitignore"] = &fstest.MapFile{Data: lines()}
		}
		for _, name := range []string{"a.json", "out/a.json", "out/r1/a.json", "out/r2/out/b.md", "r1/out/a.json"} {
			paths = append(paths, folder+name)
		}
	}
	root := t.TempDir()
	if err := os.CopyFS(root, repo); err != nil {
		t.Fatal(err)
	}
	git := func(args ...string) string {
		cmd := exec.CommandContext(t.Context(), "git",
			append([]string{"-c", "core.ignoreCase=false", "-c", "core.excludesFile="}, args...)...)
		cmd.Dir, cmd.Stdin = root, strings.NewReader(strings.Join(paths, "\n"))
		out, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		return string(out)
	}
	git("init")
	byGit := strings.Fields(git("check-ignore", "--stdin"))
	ignore := NewIgnore(repo, ".")
	for _, name := range paths {
		if got, err := ignore.Ignored(name); err != nil || got != slices.Contains(byGit, name) {
			folder, _, _ := strings.Cut(name, "/")
			t.Errorf("%s: ignored is %v (%v) under %q", name, got, err, repo[folder+"/.gitignore"].Data)
		}
	}
}

func TestRulesAboveTheWorkspace(t *testing.T) {
	for _, name := range []string{".gitignore", ".git/info/exclude"} {
		repo := fstest.MapFS{name: {Data: []byte("/agents/*/out\n")}}
		if ignored, err := NewIgnore(repo, "agents/support").Ignored("out/a.json"); err != nil || !ignored {
			t.Errorf("%s: got %v, %v", name, ignored, err)
		}
	}
}

func FuzzIgnored(f *testing.F) {
	f.Add("**/r[!a]/**\n!*/\n\\ \n")
	f.Fuzz(func(t *testing.T, lines string) {
		repo := fstest.MapFS{".gitignore": {Data: []byte(lines + "\n/out/\n")}}
		if ignored, err := NewIgnore(repo, ".").Ignored("out/r1/a.json"); err != nil || !ignored {
			t.Errorf("the last line did not win: %v", err)
		}
	})
}
