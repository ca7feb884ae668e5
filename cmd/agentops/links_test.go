package main

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"github.com/agentops/agentops/rules"
)

// manualPage is what a page of the manual points at and offers.
type manualPage struct {
	links, anchors []string
	code           []string // each code span, and each line of a code block
}

func readManual(t *testing.T) map[string]*manualPage {
	pages := map[string]*manualPage{}
	for _, pattern := range []string{"*.md", "docs/*.md"} {
		files, _ := filepath.Glob(filepath.Join(repository, pattern))
		for _, file := range files {
			name := path.Join(path.Dir(pattern), filepath.Base(file))
			pages[name] = parsePage([]byte(readPage(t, name)))
		}
	}
	if len(pages) < 20 {
		t.Fatalf("found only %d pages", len(pages))
	}
	return pages
}

func parsePage(source []byte) *manualPage {
	page, headings := &manualPage{}, map[string]int{}
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Link:
			page.links = append(page.links, string(node.Destination))
		case *ast.Image:
			page.links = append(page.links, string(node.Destination))
		case *ast.Heading:
			anchor := anchorOf(string(node.Lines().Value(source)))
			page.anchors = append(page.anchors, strings.TrimSuffix(fmt.Sprint(anchor, "-", headings[anchor]), "-0"))
			headings[anchor]++
		case *ast.CodeSpan:
			from, to := node.FirstChild().(*ast.Text).Segment.Start, node.LastChild().(*ast.Text).Segment.Stop
			page.code = append(page.code, string(source[from:to]))
		case *ast.FencedCodeBlock:
			page.code = append(page.code, strings.Split(string(node.Lines().Value(source)), "\n")...)
		}
		return ast.WalkContinue, nil
	})
	return page
}

// anchorOf is the anchor that GitHub gives a heading.
func anchorOf(heading string) string {
	kept := regexp.MustCompile(`[^\pL\pN_ -]`).ReplaceAllString(strings.ToLower(heading), "")
	return strings.ReplaceAll(kept, " ", "-")
}

func TestManualLinksResolve(t *testing.T) {
	pages := readManual(t)
	for name, page := range pages {
		for _, link := range page.links {
			if strings.HasPrefix(link, "https://") {
				continue
			}
			file, anchor, _ := strings.Cut(link, "#")
			target := name
			if file != "" {
				target = path.Join(path.Dir(name), file)
			}
			_, err := os.Stat(filepath.Join(repository, target))
			if err != nil || anchor != "" && (pages[target] == nil || !slices.Contains(pages[target].anchors, anchor)) {
				t.Errorf("%s: the link %s leads nowhere", name, link)
			}
		}
		if name != "README.md" && !slices.Contains(pages["README.md"].links, name) {
			t.Errorf("README.md has no link to %s", name)
		}
	}
}

func TestManualNamesOnlyWhatExists(t *testing.T) {
	root := rootCommand()
	root.InitDefaultCompletionCmd()
	root.InitDefaultVersionFlag()
	settings := settingsSchema()
	for name, page := range readManual(t) {
		for _, code := range page.code {
			for _, fault := range faultsOfCommands(root, code) {
				t.Errorf("%s: %s in %q", name, fault, code)
			}
			if settingPath.MatchString(code) && property(settings, code) == nil {
				t.Errorf("%s: %s is no key of agent.yaml", name, code)
			}
			if !ruleID.MatchString(code) || slices.Contains(judgeSelectors, code) {
				continue
			}
			if _, err := rules.Select(code); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}

var (
	settingPath = regexp.MustCompile(`^(checks|sources)(\.[a-z0-9_]+)+$`)
	ruleID      = regexp.MustCompile(`^(opex|waf|errors|safety|latency|cost|governance|security)(\.[a-z0-9_]+)+$`)
	// A call ends where the shell's next command, a comment, a quotation or a column of prose begins.
	call     = regexp.MustCompile(`(?:^|[\s/'])agentops ([a-z-].*?)(?:$|\s\s|[|;&#>'])`)
	flagName = regexp.MustCompile(`^--[a-z][a-z0-9-]*`)
	quoted   = regexp.MustCompile(`"[^"]*"`)

	judgeSelectors       = []string{"opex.bundle_coverage"}
	flagsOfOtherPrograms = []string{"--model", "--solver", "--password", "--spec"}
)

// faultsOfCommands checks each call of agentops, also where the code starts at the subcommand or at a flag.
func faultsOfCommands(root *cobra.Command, code string) (faults []string) {
	words := strings.Fields(code)
	if len(words) == 0 {
		return nil
	}
	if flag := flagName.FindString(code); flag != "" {
		if !anyHasFlag(root, flag) && !slices.Contains(flagsOfOtherPrograms, flag) {
			return []string{"no command has " + flag}
		}
	}
	if cmd, _, _ := root.Find(words[:1]); cmd != root && len(words) > 1 && strings.Contains(code, " --") {
		code = "agentops " + code
	}
	for _, match := range call.FindAllStringSubmatch(quoted.ReplaceAllString(code, "TEXT"), -1) {
		faults = append(faults, faultsOfCall(root, strings.Fields(match[1]))...)
	}
	return faults
}

func faultsOfCall(root *cobra.Command, words []string) (faults []string) {
	cmd, rest, _ := root.Find(words)
	if cmd.DisableFlagParsing { // it stands for the Python tool's command
		return nil
	}
	if cmd.HasSubCommands() && len(rest) > 0 && regexp.MustCompile(`^[a-z]+$`).MatchString(rest[0]) {
		return []string{cmd.CommandPath() + " has no command " + rest[0]}
	}
	cmd.InitDefaultHelpFlag()
	for _, word := range rest {
		if flag := flagName.FindString(word); flag != "" && cmd.Flag(flag[2:]) == nil {
			faults = append(faults, cmd.CommandPath()+" has no "+flag)
		}
	}
	return faults
}

func anyHasFlag(cmd *cobra.Command, flag string) bool {
	cmd.InitDefaultHelpFlag()
	return cmd.Flag(flag[2:]) != nil ||
		slices.ContainsFunc(cmd.Commands(), func(child *cobra.Command) bool { return anyHasFlag(child, flag) })
}

func TestManualCheckFindsWrongCommands(t *testing.T) {
	for code, want := range map[string]int{
		`agentops doctor --eval "x --y" --attempts 2 | jq --raw-output`: 0,
		"$ agentops doctor --evil x":                                    1,
		"go run ./cmd/agentops dmeo":                                    1,
		"run 'agentops baseline acept' now":                             1,
		"baseline accept --runs 3":                                      1,
		"--no-such-flag":                                                1,
	} {
		if got := faultsOfCommands(rootCommand(), code); len(got) != want {
			t.Errorf("%s: got %q, want %d", code, got, want)
		}
	}
}
