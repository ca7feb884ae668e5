package templates

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/internal/yamldoc"
	"github.com/agentops/agentops/knowledge"
)

// uncommented is a starter file with its examples switched on. Its prose has two hashes.
func uncommented(t *testing.T, name string) []byte {
	t.Helper()
	content, err := render(name, fit{Azure: true}, "starter/"+name)
	if err != nil {
		t.Fatal(err)
	}
	return regexp.MustCompile(`(?m)^# `).ReplaceAll([]byte(content), nil)
}

func TestTheCommentedSettingsAreTheDefaults(t *testing.T) {
	config := analyzer.DefaultConfig()
	lines, err := yamldoc.Decode("agent.yaml", uncommented(t, "agent.yaml"), &config)
	if err != nil || lines["checks.regression.threshold_drop"] == 0 {
		t.Fatalf("read %v: %v", lines, err)
	}
	config.Checks.Rules.Posture.ExcludeRules = nil // an empty list
	if diff := cmp.Diff(analyzer.DefaultConfig(), config); diff != "" {
		t.Error(diff)
	}
}

func TestTheChecklistExamplesLoad(t *testing.T) {
	fsys := fstest.MapFS{knowledge.ChecklistFile: {Data: uncommented(t, "waf-checklist.csv")}}
	checklist, err := knowledge.LoadChecklist(fsys)
	if err != nil {
		t.Fatal(err)
	}
	for finding, want := range map[string]string{
		"regression.coherence": "QA-1", "waf.security.local_auth_disabled": "SEC-4",
	} {
		if got := checklist.Lookup(finding).ItemID; got != want {
			t.Errorf("%s has item %q, want %q", finding, got, want)
		}
	}
}

func initWithAnswers(dir, typed string, out io.Writer) error {
	unset := func(string) (string, bool) { return "", false }
	_, err := Init(Scaffold{Dir: dir, In: strings.NewReader(typed), Out: out, LookupEnv: unset})
	return err
}

func TestPromptsTakeDefaultsAndAskAgainAfterAWrongAnswer(t *testing.T) {
	dir := t.TempDir()
	var asked strings.Builder
	if err := initWithAnswers(dir, "support:3\r\n\nexample.com\nhttps://example.com/p\n", &asked); err != nil {
		t.Fatal(err)
	}
	if strings.Count(asked.String(), "Foundry project endpoint [none]") != 2 {
		t.Errorf("asked: %s", &asked)
	}
	for name, want := range map[string]string{
		"agentops.yaml": `"support:3"`, starterDataset: `"input"`, ".agentops/.env": "https://example.com/p",
	} {
		if data, _ := os.ReadFile(filepath.Join(dir, name)); !strings.Contains(string(data), want) {
			t.Errorf("%s lacks %s:\n%s", name, want, data)
		}
	}
	info, err := os.Stat(filepath.Join(dir, ".agentops/.env"))
	if err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the env file is not private: %v, %v", info, err)
	}
}

func TestAnEndOfInputWritesNothing(t *testing.T) {
	dir := t.TempDir()
	err := initWithAnswers(dir, "support:3\n", io.Discard)
	if written, _ := os.ReadDir(dir); err == nil || len(written) > 0 {
		t.Errorf("wrote %v, with error %v", written, err)
	}
}

func TestSetLineKeepsEveryOtherByte(t *testing.T) {
	for before, want := range map[string]string{
		"":                         "A=$1\n",
		"AB=1":                     "AB=1\nA=$1\n",
		"export A = 2\r\nB=3\r\n":  "export A =$1\r\nB=3\r\n",
		"# A=1\nA=2 # the first\n": "# A=1\nA=$1 # the first\n",
	} {
		if got := setLine(before, "A", "=", "$1"); got != want {
			t.Errorf("%q became %q, want %q", before, got, want)
		}
	}
}

func TestAProjectWithARunnerAndNoAzureIsAskedNothing(t *testing.T) {
	dir := folderWith(t, "promptfooconfig.yaml")
	var asked strings.Builder
	if err := initWithAnswers(dir, "", &asked); err != nil || asked.Len() > 0 {
		t.Errorf("asked %q: %v", &asked, err)
	}
}
