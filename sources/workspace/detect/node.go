package detect

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/agentops/agentops/internal/jsonscan"
)

type nodeProject struct {
	present      bool
	scripts      map[string]string
	dependencies string // their names, one a line
	manager      nodeManager
}

type nodeManager struct {
	name    string
	install string
	exec    string // goes before a package's program
}

type packageFile struct {
	Scripts         map[string]string `json:"scripts"`
	Dependencies    map[string]string `json:"dependencies"`
	DevDependencies map[string]string `json:"devDependencies"`
	PackageManager  string            `json:"packageManager"`
}

func parsePackageFile(content string) packageFile {
	var manifest packageFile
	_ = json.Unmarshal([]byte(content), &manifest, jsonscan.Lenient()) // a broken one names nothing
	return manifest
}

func (p project) readNode() nodeProject {
	home, up := p.owner("package.json")
	manifest := parsePackageFile(home.read("package.json"))
	names := slices.AppendSeq(slices.Collect(maps.Keys(manifest.Dependencies)), maps.Keys(manifest.DevDependencies))
	node := nodeProject{present: p.has("package.json"), dependencies: strings.Join(names, "\n")}
	node.manager = nodeManager{name: "npm", exec: "npx"}
	if home.has("package.json") {
		node.manager = p.nodeManager()
	}
	if up == "" {
		node.scripts = manifest.Scripts
	} else { // scripts, and what Yarn starts, would run in the folder above
		node.manager.exec = "npx"
	}
	return node
}

// Corepack brings the version that package.json asks for. Node no longer ships it, and --force replaces a machine's own
// yarn.
const corepack = "npm install --global --force corepack"

// getPnpm goes by the lock file where package.json names no version: the newest pnpm may refuse that file.
func (p project) getPnpm(lock string) string {
	if parsePackageFile(readText(p.tree.Repo, path.Join(path.Dir(lock), "package.json"))).PackageManager != "" {
		return corepack
	}
	header, _, _ := strings.Cut(readText(p.tree.Repo, lock), ".")
	format := strings.Trim(strings.TrimPrefix(header, "lockfileVersion:"), ` '"`)
	return "npm install --global pnpm@" + cmp.Or(map[string]string{"5": "7", "6": "8", "9": "10"}[format], "latest")
}

func (p project) nodeManager() nodeManager {
	lock := p.nearest("pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb", "package-lock.json",
		"npm-shrinkwrap.json")
	switch path.Base(lock) {
	case "pnpm-lock.yaml":
		return nodeManager{"pnpm", p.getPnpm(lock) + " && pnpm install --frozen-lockfile", "pnpm exec"}
	case "yarn.lock":
		return nodeManager{"yarn", corepack + " && yarn install --frozen-lockfile", "yarn"}
	case "bun.lock", "bun.lockb":
		return nodeManager{"bun", "npm install --global bun && bun install --frozen-lockfile", "bunx"}
	case "package-lock.json", "npm-shrinkwrap.json":
		return nodeManager{"npm", "npm ci", "npx"}
	}
	// A new lock file would be a change to the code that is evaluated.
	return nodeManager{"npm", "npm install --no-package-lock", "npx"}
}

func (n nodeProject) dependsOn(name string) bool {
	return slices.Contains(strings.Fields(n.dependencies), name)
}

// script returns the command for the first script whose text passes a test. One that is called eval comes first.
func (n nodeProject) script(fits func(source string) bool) string {
	for _, name := range append([]string{"eval", "evals"}, slices.Sorted(maps.Keys(n.scripts))...) {
		if isPlainWord(strings.ReplaceAll(name, ":", "")) && fits(n.scripts[name]) {
			return n.manager.name + " run " + name
		}
	}
	return ""
}

func (p project) nodeToolchain() Toolchain {
	return Toolchain{Node, p.version("24", ".nvmrc", ".node-version"), p.node.manager.name}
}
