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
	var commands []string
	for _, toolchain := range stack.Toolchains {
		commands = append(commands, string(toolchain.Language)+" "+toolchain.Version+": "+toolchain.Install)
	}
	return strings.Join(commands, "; ")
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
			contents{"promptfooconfig.ts": "", "package.json": hasPromptfoo, "pnpm-lock.yaml": "",
				".nvmrc": "v22.3\r\n"},
			"pnpm exec promptfoo eval" + output + ".json",
			"node 22.3: npm install --global --force corepack && pnpm install --frozen-lockfile",
		},
		"promptfoo for an agent in Python": {
			contents{"promptfooconfig.yaml": "", "requirements.txt": "pytest", ".nvmrc": "lts/*"},
			"npx --yes promptfoo eval" + output + ".json", "node 24: ; python 3.13: pip install -r requirements.txt",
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
			contents{"tests/test_units.py": "", "evals/test_agent.py": "", ".python-version": "3.12"},
			"python3 -m pytest evals" + junit, "python 3.12: pip install pytest",
		},
		"pytest as an extra": {
			contents{"pyproject.toml": "[project]\n[project.optional-dependencies]\ngpu = []\ntest = ['pytest>=8']\n"},
			"python3 -m pytest" + junit, "python 3.13: pip install -e '.[test]' pytest",
		},
		"DeepEval with uv": {
			contents{"pyproject.toml": "[dependency-groups]\neval = ['DeepEval']", "uv.lock": "",
				"tests/test_a.py": ""},
			"DEEPEVAL_RESULTS_FOLDER=.agentops/results uv run deepeval test run tests",
			"python 3.13: pip install uv && uv sync --locked --group eval",
		},
		"Inspect with Poetry": {
			contents{"pyproject.toml": "inspect_ai = '*' # not deepeval", "poetry.lock": "", "a.py": "\n@task",
				"b.py": ""},
			"poetry run inspect eval a.py --log-dir .agentops/results",
			"python 3.13: pip install poetry && poetry install",
		},
		"Microsoft's runner": {contents{"agentops.yaml": "agent: a:1\ndataset: d", "test_a.py": ""}, AgentOpsCommand,
			""},
	} {
		stack := Read(checkout.FromFS(test.files.fs()))
		if stack.Eval != test.eval || installs(stack) != test.installs {
			t.Errorf("%s: got %q after %q", name, stack.Eval, installs(stack))
		}
	}
}

func TestALockFileAboveTheWorkspaceCounts(t *testing.T) {
	tree := checkout.FromFS(contents{"package.json": "{}", "promptfooconfig.yaml": "providers: [anthropic:x]"}.fs())
	tree.Repo, tree.Prefix = contents{"yarn.lock": ""}.fs(), "agents/billing"
	stack := Read(tree)
	if stack.Toolchains[0].Manager != "yarn" || !slices.Equal(stack.Keys, []string{"ANTHROPIC_API_KEY"}) {
		t.Errorf("got %+v", stack)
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
