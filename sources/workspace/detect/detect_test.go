package detect

import (
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/checkout"
)

type contents map[string]string

func (c contents) fs() fs.FS {
	fsys := fstest.MapFS{}
	for name, content := range c {
		fsys[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return fsys
}

func installs(stack Stack) string {
	var parts []string
	for _, toolchain := range stack.Toolchains {
		parts = append(parts, string(toolchain.Language)+" "+toolchain.Version)
	}
	if len(parts)+len(stack.Installs) == 0 {
		return ""
	}
	return strings.Join(parts, ", ") + ": " + strings.Join(stack.Installs, " && ")
}

func TestRead(t *testing.T) {
	const (
		hasPromptfoo = "\uFEFF" + `{"devDependencies": {"promptfoo": "1"}}`
		output       = " -o .agentops/results/promptfoo"
		junit        = " --junitxml=.agentops/results/pytest.xml"
	)
	for name, test := range map[string]struct {
		files          contents
		eval, installs string
	}{
		"nothing": {},
		"promptfoo with npm": {
			contents{"promptfooconfig.yaml": "", "package.json": hasPromptfoo, "package-lock.json": ""},
			"npx promptfoo eval" + output + ".json", "node 24: npm ci",
		},
		"promptfoo with pnpm": {
			contents{"promptfooconfig.ts": "", "package.json": hasPromptfoo, ".nvmrc": "v22.3\r\n",
				"pnpm-lock.yaml": "lockfileVersion: '6.0'\n"},
			"pnpm exec promptfoo eval" + output + ".json",
			"node 22.3: npm install --global pnpm@8 && pnpm install --frozen-lockfile",
		},
		"promptfoo for an agent in Python": {
			contents{"promptfooconfig.yaml": "", "requirements.txt": "pytest", ".nvmrc": "lts/*"},
			"npx --yes promptfoo eval" + output + ".json", "node 24, python 3.12: pip install -r requirements.txt",
		},
		"two suites, and names that a shell would run": {
			contents{
				"a/promptfooconfig.yaml": "", "b/promptfooconfig.yaml": "", "$(c)/promptfooconfig.yaml": "",
				"node_modules/promptfooconfig.yaml": "", "a/promptfooconfig.yaml.bak": "",
			},
			"npx --yes promptfoo eval -c a/promptfooconfig.yaml" + output + "-a.json; " +
				"npx --yes promptfoo eval -c b/promptfooconfig.yaml" + output + "-b.json",
			"node 24: ",
		},
		"the team's own flags": {
			contents{"package.json": `{"scripts": {"dev": "promptfoo eval --watch", ` +
				`"qa": "promptfoo eval -c q.yaml"}}`},
			"npm run qa --" + output + ".json", "node 24: npm install --no-package-lock",
		},
		"a script that is fitted to Doctor": {
			contents{"package.json": `{"scripts": {"clean": "rm -r .agentops/results", "s": "x .agentops/results"}}`},
			"npm run s", "node 24: npm install --no-package-lock",
		},
		"a script that is called eval, beside unit tests": {
			contents{"package.json": `{"scripts": {"eval": "node e.js"}, "devDependencies": {"vitest": "4"}}`},
			"npm run eval", "node 24: npm install --no-package-lock",
		},
		"pytest that is listed nowhere": {
			contents{"tests/test_units.py": "", "evals/test_agent.py": "", ".python-version": "3.11"},
			"python3 -m pytest evals" + junit, "python 3.11: pip install pytest",
		},
		"pytest as an extra": {
			contents{"pyproject.toml": "[project]\n[project.optional-dependencies]\ngpu = []\ntest = ['pytest>=8']\n"},
			"python3 -m pytest" + junit, "python 3.12: pip install -e '.[test]' pytest",
		},
		"DeepEval with uv": {
			contents{"pyproject.toml": "[dependency-groups]\neval = ['DeepEval']", "uv.lock": "",
				"tests/test_a.py": ""},
			"DEEPEVAL_RESULTS_FOLDER=.agentops/results uv run deepeval test run tests",
			"python 3.12: pip install uv && uv sync --locked --group eval",
		},
		"Inspect with Poetry": {
			contents{"pyproject.toml": "inspect_ai = '*' # not deepeval", "poetry.lock": "", "a.py": "\n@task",
				"b.py": ""},
			"poetry run inspect eval a.py --log-dir .agentops/results",
			"python 3.12: pip install poetry && poetry install",
		},
		"a pnpm that package.json names": {
			contents{"package.json": `{"packageManager": "pnpm@9.1.0"}`, "pnpm-lock.yaml": "lockfileVersion: '9.0'"},
			"", "node 24: npm install --global --force corepack && pnpm install --frozen-lockfile",
		},
		"promptfoo with a provider in uv's environment": {
			contents{"promptfooconfig.yaml": "", "pyproject.toml": "[project]", "uv.lock": ""},
			"uv run npx --yes promptfoo eval" + output + ".json",
			"node 24, python 3.12: pip install uv && uv sync --locked",
		},
		"pytest that uv's lock file lacks": {
			contents{"pyproject.toml": "[project]", "uv.lock": "", "tests/evals/test_a.py": ""},
			"uv run python3 -m pytest tests/evals" + junit,
			"python 3.12: pip install uv && uv sync --locked && uv pip install pytest",
		},
		"requirements under several names": {
			contents{"requirements.dev.txt": "", "requirements-gpu.txt": "", "eval/requirements.txt": "",
				"docs/requirements.txt": "", "requirements/base.txt": ""},
			"", "python 3.12: pip install -r requirements.dev.txt -r requirements/base.txt -r eval/requirements.txt",
		},
		"DeepEval that is only imported": {
			contents{"tests/test_a.py": "", "tests/llm/test_b.py": "from deepeval import assert_test"},
			"DEEPEVAL_RESULTS_FOLDER=.agentops/results deepeval test run tests/llm",
			"python 3.12: pip install deepeval",
		},
		"DeepEval with no tests to run": {
			contents{"requirements.txt": "deepeval"}, "", "python 3.12: pip install -r requirements.txt deepeval",
		},
		"a script in Python, beside unit tests": {
			contents{"eval/__init__.py": "", "eval/run.py": "__main__", "evaluators.py": "", "tests/test_a.py": ""},
			"python3 -m eval.run", "python 3.12: ",
		},
		"a script in Python that is fitted to Doctor": {
			contents{"eval.py": "open('.agentops/results/a.csv')", "evals/test_a.py": ""},
			"python3 eval.py", "python 3.12: pip install pytest",
		},
		"a target of make": {contents{"Makefile": "eval-all:\n\neval: data\n\t./score"}, "make eval", ""},
		"Vitest with Yarn": {
			contents{"package.json": `{"devDependencies": {"vitest": "4"}}`, "yarn.lock": "", "evals/a.test.ts": ""},
			"yarn vitest run evals --reporter=junit --outputFile=.agentops/results/vitest.xml",
			"node 24: npm install --global --force corepack && yarn install --frozen-lockfile",
		},
		"Jest": {
			contents{"package.json": `{"devDependencies": {"jest-junit": "16"}}`, "package-lock.json": ""},
			"JEST_JUNIT_OUTPUT_DIR=.agentops/results npx jest --reporters=jest-junit", "node 24: npm ci",
		},
		"Go": {
			contents{"go.mod": "", "a_test.go": "", "evals/a_test.go": ""},
			"go run gotest.tools/gotestsum@v1.13.0 --junitfile .agentops/results/go.xml -- -count=1 ./evals/...", "",
		},
		"Microsoft's runner": {
			contents{"agentops.yaml": "agent: a:1\ndataset: d", "test_a.py": ""},
			AgentOpsCommand, ": pipx run --spec agentops-accelerator==0.11.0 agentops --help >/dev/null",
		},
	} {
		stack := Read(checkout.FromFS(test.files.fs()), "")
		if stack.Eval != test.eval || installs(stack) != test.installs {
			t.Errorf("%s: got %q after %q", name, stack.Eval, installs(stack))
		}
	}
}

func TestAGivenCommandGetsWhatItNeeds(t *testing.T) {
	for command, want := range map[string]string{
		"./score":                      "",
		"npx promptfoo eval -c q.yaml": "node 24: ",
		"python3 -m pytest checks":     "python 3.12: pip install pytest",
		"inspect eval a.py":            "python 3.12: pip install inspect-ai",
		"agentops eval run":            ": pipx install agentops-accelerator==0.11.0",
	} {
		if got := installs(Read(checkout.FromFS(contents{}.fs()), command)); got != want {
			t.Errorf("%s needs %q, want %q", command, got, want)
		}
	}
}

func TestALockFileAboveTheWorkspaceCounts(t *testing.T) {
	tree := checkout.FromFS(contents{"package.json": "{}", "promptfooconfig.yaml": "providers: [anthropic:x]"}.fs())
	tree.Repo, tree.Prefix = contents{"yarn.lock": ""}.fs(), "agents/billing"
	stack := Read(tree, "")
	if stack.Toolchains[0].Manager != "yarn" || !slices.Equal(stack.Keys, []string{"ANTHROPIC_API_KEY"}) {
		t.Errorf("got %+v", stack)
	}
}

func TestThePackagesOfAFolderAboveTheWorkspaceAreInstalled(t *testing.T) {
	tree := checkout.FromFS(contents{"promptfooconfig.yaml": ""}.fs())
	tree.Prefix = "agents/billing"
	tree.Repo = contents{
		"package.json":      `{"scripts": {"eval": "promptfoo eval"}, "devDependencies": {"promptfoo": "1"}}`,
		"package-lock.json": "", "agents/requirements.txt": "",
	}.fs()
	stack := Read(tree, "")
	const want = "node 24, python 3.12: npm ci && pip install -r ../requirements.txt"
	if installs(stack) != want || !strings.HasPrefix(stack.Eval, "npx promptfoo eval") {
		t.Errorf("got %+v", stack)
	}
}

func TestPythonIsOneThatTheProjectAllows(t *testing.T) {
	for setting, want := range map[string]string{
		"":                                     "3.12",
		`requires-python = ">=3.9"`:            "3.12",
		`requires-python = ">= 3.13"`:          "3.13",
		`requires-python = ">=3.10,<3.12"`:     "3.11",
		`requires-python = "==3.10.*"`:         "3.10",
		`requires-python = "~=3.11.2"`:         "3.11",
		`requires-python = ">=3.11, !=3.12.*"`: "3.13",
		`python = "^3.10"`:                     "3.12",
		`python = "~3.11"`:                     "3.11",
	} {
		if got := (pythonProject{pyproject: "[project]\n" + setting}).allowedVersion(); got != want {
			t.Errorf("%s: got %s, want %s", setting, got, want)
		}
	}
}

func TestUsesAzure(t *testing.T) {
	const settings = ".agentops/agent.yaml"
	for _, test := range []struct {
		files           contents
		agent, variable string
		want            bool
	}{
		{files: contents{"package.json": `{"dependencies": {"openai": "5"}}`, "azure-pipelines.yml": ""}},
		{files: contents{settings: "sources:\n  azure_monitor: {enabled: false}\n  foundry_control:"}},
		{agent: "http://localhost:8080"},
		{agent: "support:3", want: true},
		{agent: "model:small", want: true},
		{variable: "APPLICATIONINSIGHTS_CONNECTION_STRING", want: true},
		{files: contents{"azure.yaml": ""}, want: true},
		{files: contents{"requirements.txt": "Azure-AI-Projects"}, want: true},
		{files: contents{settings: "sources: {azure_resources: {resource_group: a}}"}, want: true},
	} {
		getenv := func(name string) string { return map[string]string{test.variable: "set"}[name] }
		if UsesAzure(test.files.fs(), evals.ParseTarget(test.agent), getenv) != test.want {
			t.Errorf("wrong for %+v", test)
		}
	}
}

func TestAzdExtensions(t *testing.T) {
	for project, want := range map[string]string{
		"":                                     "azure.ai.agents",
		"services: {web: {host: appservice}}":  "",
		"infra: {provider: microsoft.foundry}": "azure.ai.projects",
		"services: {a: {host: azure.ai.agent}, b: {host: azure.ai.toolbox}}": "azure.ai.agents azure.ai.toolboxes",
		"requiredVersions: {extensions: {our.tool: '>=1', 'a; b': '1'}}":     "our.tool",
	} {
		if got := strings.Join(AzdExtensions(contents{"azure.yaml": project}.fs()), " "); got != want {
			t.Errorf("%q needs %q, want %q", project, got, want)
		}
	}
}
