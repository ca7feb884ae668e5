package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "rewrite the parts of the manual that come from the binary")

const repository = "../.."

// TestManualShowsRealOutput runs the commands of each console block, a page at a time, from the repository's root.
func TestManualShowsRealOutput(t *testing.T) {
	block := regexp.MustCompile("(?ms)^```console\n.*?^```$")
	for _, page := range []string{"README.md", "docs/guide.md"} {
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			shown := readPage(t, page)
			shell := newShell(t)
			printed := block.ReplaceAllStringFunc(shown, shell.replay)
			if shell.commands == 0 {
				t.Error("the page has no command")
			}
			if masked(printed) != masked(shown) {
				holdPage(t, page, masked(shown), masked(printed), printed)
			}
		})
	}
}

func readPage(t *testing.T, page string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(repository, page))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// holdPage reports that a page differs from what it should be or, with -update, stores its new text.
func holdPage(t *testing.T, page, got, want, text string) {
	t.Helper()
	if !*update || t.Failed() {
		t.Fatalf("%s is out of date; run: go test ./cmd/agentops -run Manual -update\n%s", page,
			cmp.Diff(strings.Split(got, "\n"), strings.Split(want, "\n")))
	}
	if err := os.WriteFile(filepath.Join(repository, page), []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

var (
	// A command that has one of these means the one that was printed last.
	candidateID = regexp.MustCompile(`cand-[0-9a-f]{12}`)
	demoFolder  = regexp.MustCompile(`/\S*-demo-\d+`)

	timesAndHashes = regexp.MustCompile(
		`\d{4}-\d\d-\d\d[T ]\d\d[:-]\d\d[:-]\d\d(Z-[0-9a-f]{6})?|took [\d.]+m?s|\b[0-9a-f]{10,}\b|SHA256:\S{43}`)
)

// masked leaves out what differs from one run to the next.
func masked(text string) string {
	return timesAndHashes.ReplaceAllString(demoFolder.ReplaceAllString(text, "*"), "*")
}

// shell is a reader's terminal, in a home folder of its own.
type shell struct {
	t        *testing.T
	home     string
	folder   string
	printed  string
	commands int
}

func newShell(t *testing.T) *shell { return &shell{t: t, home: t.TempDir(), folder: repository} }

// replay gives a console block again, with what its commands print now.
func (s *shell) replay(block string) string {
	var out strings.Builder
	lines := strings.Split(block, "\n")
	lines = lines[1 : len(lines)-1]
	for len(lines) > 0 {
		end := 1
		for end < len(lines) && !isCommand(lines, end) {
			end++
		}
		command := s.withLatestNames(strings.TrimPrefix(lines[0], "$ "))
		output, code := s.run(command)
		fmt.Fprintf(&out, "$ %s\n%s", command, s.excerpt(output, lines[1:end]))
		if code != 0 {
			fmt.Fprintf(&out, "[exit code %d]\n", code)
		}
		lines = lines[end:]
	}
	return "```console\n" + strings.ReplaceAll(out.String(), s.home, "/tmp") + "```"
}

// isCommand tells a reader's command from one that the output quotes, which starts a paragraph.
func isCommand(lines []string, i int) bool {
	return strings.HasPrefix(lines[i], "$ ") && lines[i-1] != ""
}

func (s *shell) withLatestNames(command string) string {
	for _, name := range []*regexp.Regexp{candidateID, demoFolder} {
		if found := name.FindAllString(s.printed, -1); found != nil {
			command = name.ReplaceAllLiteralString(command, found[len(found)-1])
		}
	}
	return command
}

func (s *shell) run(command string) (output string, code int) {
	s.commands++
	cmd := exec.CommandContext(s.t.Context(), "sh", "-c", `trap 'pwd > ~/.folder' EXIT; `+command)
	cmd.Dir = s.folder
	cmd.Env = append(isolatedEnv(), "PATH="+os.Getenv("PATH"), "HOME="+s.home, "TMPDIR="+s.home)
	data, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		s.t.Fatal(err)
	}
	folder, err := os.ReadFile(filepath.Join(s.home, ".folder"))
	if err != nil {
		s.t.Fatal(err)
	}
	s.folder = strings.TrimSpace(string(folder))
	s.printed += string(data)
	return string(data), cmd.ProcessState.ExitCode()
}

// excerpt gives all of the output, unless the page shortens it with "...". It then gives the paragraphs that open
// as those of the page do.
func (s *shell) excerpt(output string, shown []string) string {
	if !slices.Contains(shown, "...") {
		return output
	}
	marks := regexp.MustCompile(`(?m)^(\.\.\.|\[exit code \d+\])$`)
	wanted := paragraphs(marks.ReplaceAllString(strings.Join(shown, "\n"), ""))
	kept := ""
	for _, paragraph := range paragraphs(output) {
		switch {
		case len(wanted) > 0 && opening(paragraph) == opening(wanted[0]):
			if strings.HasPrefix(paragraph, "$ ") {
				kept = strings.TrimRight(kept, "\n") + "\n\n"
			}
			kept, wanted = kept+paragraph, wanted[1:]
		case !strings.HasSuffix(kept, "...\n"):
			kept = strings.TrimLeft(strings.TrimRight(kept, "\n")+"\n...\n", "\n")
		}
	}
	if len(wanted) > 0 {
		s.t.Errorf("no paragraph starts with %q in:\n%s", opening(wanted[0]), output)
	}
	return kept
}

// paragraphs splits text after its empty lines, and after the lines that report an eval's attempts.
func paragraphs(text string) []string {
	return regexp.MustCompile(`(?m)^(==>.*\n)+|^(.+\n)+\n?`).FindAllString(strings.TrimRight(text, "\n")+"\n", -1)
}

// opening is a paragraph's first word, or a command without its arguments.
func opening(paragraph string) string {
	words := strings.Fields(paragraph)
	if words[0] == "$" {
		return strings.Join(words[:min(4, len(words))], " ")
	}
	return words[0]
}
