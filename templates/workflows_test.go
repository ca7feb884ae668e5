package templates

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"github.com/agentops/agentops/internal/checkout"
	"github.com/agentops/agentops/internal/yamldoc"
	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/workspace/workflows"
)

// folderWith has files that name every model provider that needs no Azure.
func folderWith(t *testing.T, names ...string) string {
	const providers = "openai anthropic google-genai groq mistralai openrouter"
	dir := t.TempDir()
	for _, name := range names {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(providers), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

type generated struct {
	request Workflows
	files   map[string]string
}

// everyVariant generates all kinds for the project that needs the most steps, in each way that changes the files.
func everyVariant(t *testing.T) []generated {
	var all []generated
	for _, platform := range []string{github, azureDevOps} {
		for _, request := range []Workflows{
			{DeployMode: auto, DoctorSource: "https://example.com/a.git"},
			{DeployMode: auto, DoctorSource: "https://example.com/a.git", OwnCommit: strings.Repeat("1", 40)},
			{DeployMode: auto, Eval: `make "it's" #1`},
			{DeployMode: azd, DoctorURL: "https://example.com/agentops"},
			{DeployMode: promptAgent},
		} {
			request.Dir = folderWith(t, "promptfooconfig.yaml", "package.json", "pnpm-lock.yaml", "requirements.txt")
			request.Platform, request.Gate, request.Kinds = platform, "critical", []string{"pr", "doctor", "dev"}
			outcome, err := Generate(request)
			if err != nil {
				t.Fatal(err)
			}
			variant := generated{request, map[string]string{}}
			for _, file := range outcome.Files {
				data, _ := os.ReadFile(filepath.Join(request.Dir, file.File))
				variant.files[file.File] = string(data)
			}
			all = append(all, variant)
		}
	}
	return all
}

func TestWithoutAzureThePipelinesAreShortAndDoNotMentionIt(t *testing.T) {
	azure := regexp.MustCompile(`(?i)azure_|azure/|AzureCLI|id-token|azureSubscription`)
	for _, variant := range everyVariant(t) {
		for name, content := range variant.files {
			if usesAzure := variant.request.DeployMode != auto; azure.MatchString(content) != usesAzure {
				t.Errorf("%+v:\n%s", variant.request, content)
			} else if lines := strings.Count(content, "\n"); !usesAzure && name == pullRequestFile && lines > 100 {
				t.Errorf("%+v: %d lines", variant.request, lines)
			}
		}
	}
}

const pullRequestFile = ".github/workflows/agentops-pr.yml"

func TestDoctorUnderstandsItsOwnPipelines(t *testing.T) {
	for _, variant := range everyVariant(t) {
		read := workflows.Read(checkout.FromFS(os.DirFS(variant.request.Dir)))
		for _, role := range []func(sources.Workflow) bool{
			sources.Workflow.IsGate, sources.Workflow.IsScheduledDoctor, sources.Workflow.IsDeploy,
		} {
			found := read.Where(role)
			if len(found) != 1 || !found[0].Runs(sources.Eval) || found[0].Unseen != "" || len(found[0].Unpinned) > 0 {
				t.Fatalf("%+v: %+v", variant.request, found)
			}
			for _, call := range found[0].Calls {
				if call.Swallowed != "" {
					t.Errorf("%+v", call)
				}
			}
		}
	}
}

func everyScript(t *testing.T) map[string]bool {
	scripts := map[string]bool{}
	for _, variant := range everyVariant(t) {
		for name, content := range variant.files {
			root, err := yamldoc.Parse(name, []byte(content))
			if err != nil {
				t.Fatal(err)
			}
			collectScripts(root, scripts)
		}
	}
	if len(scripts) == 0 {
		t.Fatal("found no script")
	}
	return scripts
}

func collectScripts(node *yaml.Node, into map[string]bool) {
	for _, key := range []string{"run", "bash", "script", "inlineScript"} {
		if script := yamldoc.Text(yamldoc.Get(node, key)); script != "" {
			into[script] = true
		}
	}
	for _, child := range node.Content {
		collectScripts(child, into)
	}
}

// A value that the platform pastes into a script would run as code.
func TestNoScriptHasAValuePastedIn(t *testing.T) {
	pasted := regexp.MustCompile(`\$\{\{|\$\([A-Z][\w.]*\)`)
	for script := range everyScript(t) {
		if pasted.MatchString(script) {
			t.Error(script)
		}
	}
}

func TestEveryScriptPassesShellcheck(t *testing.T) {
	if _, err := exec.LookPath("shellcheck"); err != nil && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	arguments := []string{"--shell", "bash"}
	for script := range everyScript(t) {
		name := filepath.Join(t.TempDir(), "script")
		if err := os.WriteFile(name, []byte("set -e\n"+script), 0o600); err != nil {
			t.Fatal(err)
		}
		arguments = append(arguments, name)
	}
	if out, err := exec.CommandContext(t.Context(), "shellcheck", arguments...).CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, out)
	}
}

func TestBothFormsOfTheOIDCSubjectAreGiven(t *testing.T) {
	outcome, err := Generate(Workflows{
		Dir: t.TempDir(), Platform: github, Kinds: []string{"pr", "prod"}, DeployMode: azd, Gate: "critical",
	})
	steps := strings.Join(outcome.Next, "\n")
	for _, want := range []string{"repo:OWNER@OWNER_ID/REPO@REPO_ID", "repo:OWNER/REPO", ":pull_request",
		":environment:prod"} {
		if err != nil || !strings.Contains(steps, want) {
			t.Errorf("no %s in %s: %v", want, steps, err)
		}
	}
}
