package workspace

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"

	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/internal/yamldoc"
	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/workspace/gitfiles"
)

// zoneReader gathers the signs of an AI Landing Zone.
type zoneReader struct {
	fsys   fs.FS
	getenv func(string) string
	zone   sources.LandingZone
	unread string

	hookRunsPreflight bool            // azd provision runs it
	hookScripts       map[string]bool // already read
	infraFolder       string
}

func readLandingZone(request Request, ci sources.CI, hasProject bool) sources.Read[*sources.LandingZone] {
	r := zoneReader{fsys: request.Tree.FS, getenv: request.Getenv, infraFolder: "infra", hookScripts: map[string]bool{}}
	r.readManifest()
	r.readAzdProject()
	r.findPreflight()
	if len(r.zone.Signals) == 0 {
		return sources.Read[*sources.LandingZone]{Unread: r.unread}
	}
	zone := &r.zone
	zone.EvalConfig = hasProject
	zone.WorkflowsUnknown = ci.Unknown(func(w sources.Workflow) bool { return w.OnRelease })
	r.readParameters()
	zone.PrivateRunner = !zone.Isolated
	for _, workflow := range ci.Where(sources.Workflow.IsDeploy) {
		provisions := workflow.Runs(sources.AzdProvision)
		zone.AzdWorkflow = zone.AzdWorkflow || provisions
		runsPreflight := workflow.NamesPreflight || provisions && r.hookRunsPreflight
		zone.PreflightInWorkflow = zone.PreflightInWorkflow || runsPreflight
		if workflow.OwnRunner { // which serves any network
			zone.PrivateRunner, zone.IsolationUnknown = true, ""
		}
	}
	return sources.Read[*sources.LandingZone]{Value: zone, Unread: r.unread}
}

func (r *zoneReader) signal(at sources.Location, what string) {
	r.zone.At, r.zone.Signals = cmp.Or(r.zone.At, at), append(r.zone.Signals, what)
}

// read returns a file's text, or nothing.
func (r *zoneReader) read(name string) string {
	data, err := files.ReadText(r.fsys, name)
	r.unread = cmp.Or(r.unread, reason(err))
	return string(data)
}

func (r *zoneReader) readManifest() {
	const name = "manifest.json" // web apps and Teams apps have one too
	content := r.read(name)
	if !strings.Contains(content, "ailz_") {
		return
	}
	var manifest map[string]jsontext.Value
	r.unread = cmp.Or(r.unread, reason(decodeJSON(name, []byte(content), &manifest)))
	for _, key := range []string{"ailz_tag", "ailz_version"} {
		if manifest[key] != nil {
			before, _, _ := strings.Cut(content, key)
			r.signal(sources.Location{File: name, Line: 1 + strings.Count(before, "\n")}, name+" has "+key)
		}
	}
}

func (r *zoneReader) readAzdProject() {
	const name = "azure.yaml"
	content := r.read(name)
	root, err := yamldoc.Parse(name, []byte(content))
	if text.ContainsAny(content, "azure-ai-lz", "hooks") {
		r.unread = cmp.Or(r.unread, reason(err))
	}
	r.infraFolder = cmp.Or(slashPath(yamldoc.Text(yamldoc.Get(root, "infra", "path"))), r.infraFolder)
	for _, node := range []*yaml.Node{yamldoc.Get(root, "name"), yamldoc.Get(root, "metadata", "template")} {
		if template, _, _ := strings.Cut(yamldoc.Text(node), "@"); strings.EqualFold(template, "azure-ai-lz") {
			r.signal(sources.Location{File: name, Line: node.Line}, name+" is azure-ai-lz")
			break
		}
	}
	for event, hook := range yamldoc.Pairs(yamldoc.Get(root, "hooks")) {
		if r.reachesPreflight(hook) {
			at := sources.Location{File: name, Line: event.Line}
			r.signal(at, "the "+event.Value+" hook runs "+sources.PreflightScript)
			r.zone.PreflightScript, r.hookRunsPreflight = true, true
		}
	}
}

// reachesPreflight reports whether a hook names the script, or runs a script that does.
func (r *zoneReader) reachesPreflight(hook *yaml.Node) bool {
	names := func(script string) bool {
		return strings.Contains(strings.ToLower(script), strings.ToLower(sources.PreflightScript))
	}
	if names(hook.Value) {
		return true
	}
	for word := range strings.FieldsSeq(hook.Value) {
		script := slashPath(strings.Trim(word, `"';`))
		if !hasExtension(script, ".sh", ".ps1") || !fs.ValidPath(script) || r.hookScripts[script] {
			continue
		}
		r.hookScripts[script] = true
		if names(r.read(script)) {
			return true
		}
	}
	return slices.ContainsFunc(hook.Content, r.reachesPreflight)
}

// findPreflight looks in the workspace, its infra folder and its submodules. CI seldom checks those out, so the Landing
// Zone's own repository is taken at its name.
func (r *zoneReader) findPreflight() {
	submodules, addresses, err := gitfiles.Submodules(r.fsys)
	r.unread = cmp.Or(r.unread, reason(err))
	if text.ContainsAny(strings.ToLower(strings.Join(addresses, " ")), "aiml-landing-zone", "ai-landing-zone") {
		r.signal(sources.Location{File: ".gitmodules", Line: 1}, "a submodule is the Landing Zone")
		r.zone.PreflightScript = true
	}
	for _, folder := range append([]string{".", r.infraFolder}, submodules...) {
		if script := path.Join(folder, "scripts", sources.PreflightScript); files.Exists(r.fsys, script) {
			r.signal(sources.Location{File: script, Line: 1}, script+" exists")
			r.zone.PreflightScript = true
			return
		}
	}
}
