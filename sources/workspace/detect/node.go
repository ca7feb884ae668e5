package detect

import (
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

func (p project) readNode() nodeProject {
	var manifest struct {
		Scripts         map[string]string `json:"scripts"`
		Dependencies    map[string]string `json:"dependencies"`
		DevDependencies map[string]string `json:"devDependencies"`
	}
	_ = json.Unmarshal([]byte(p.read("package.json")), &manifest, jsonscan.Lenient()) // a broken one names nothing
	names := slices.AppendSeq(slices.Collect(maps.Keys(manifest.Dependencies)), maps.Keys(manifest.DevDependencies))
	return nodeProject{
		present:      p.has("package.json"),
		scripts:      manifest.Scripts,
		dependencies: strings.Join(names, "\n"),
		manager:      p.nodeManager(),
	}
}

func (p project) nodeManager() nodeManager {
	// Corepack brings the version that package.json asks for. Node no longer ships it, and --force replaces a
	// machine's own yarn.
	const corepack = "npm install --global --force corepack && "
	lock := p.nearest("pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb", "package-lock.json",
		"npm-shrinkwrap.json")
	switch path.Base(lock) {
	case "pnpm-lock.yaml":
		return nodeManager{"pnpm", corepack + "pnpm install --frozen-lockfile", "pnpm exec"}
	case "yarn.lock":
		return nodeManager{"yarn", corepack + "yarn install --frozen-lockfile", "yarn"}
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
	toolchain := Toolchain{Language: Node, Version: p.version("24", ".nvmrc", ".node-version"), Manager: "npm"}
	if p.node.present {
		toolchain.Manager, toolchain.Install = p.node.manager.name, p.node.manager.install
	}
	return toolchain
}
