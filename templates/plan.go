package templates

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/agentops/agentops/ci"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/sources/workspace"
	"github.com/agentops/agentops/sources/workspace/detect"
)

// plan is a request together with what the project's files show. What it exports are the words that the templates use.
type plan struct {
	Workflows
	Stack      detect.Stack
	UsesAzure  bool
	Extensions []string // of azd

	Root   string // of the repository
	Folder string // where the steps run, if that is not the root

	SourceURL string
	Commit    string // empty if the pipelines must look it up
}

func newPlan(request Workflows, project project) (*plan, error) {
	if strings.ContainsFunc(project.folder, needsQuoting) {
		return nil,
			fmt.Errorf("a pipeline cannot name the folder %q; use only letters, digits, spaces, '.', '_' and '-'",
				project.folder)
	}
	config, err := workspace.ReadProject(project.dir.FS())
	if err != nil {
		return nil, err
	}
	p := &plan{Workflows: request, Root: project.root.Path, Folder: project.folder}
	p.Stack = project.stack(request.Eval)
	p.SourceURL, p.Commit = request.source()
	p.UsesAzure = project.usesAzure(config.Agent)
	if request.Azure != nil {
		p.UsesAzure = *request.Azure
	}
	switch {
	case p.DeployMode != auto:
	case !p.UsesAzure:
		p.DeployMode = placeholder
	case files.Exists(project.dir.FS(), "azure.yaml"):
		p.DeployMode = azd
	case config.Agent.Kind == "foundry_prompt":
		p.DeployMode = promptAgent
	default:
		p.DeployMode = placeholder
	}
	if p.DeployMode != placeholder {
		if request.Azure != nil && !*request.Azure {
			return nil, fmt.Errorf("--deploy-mode %s deploys to Azure; leave out --azure=false", p.DeployMode)
		}
		p.UsesAzure = true
	}
	p.Extensions = detect.AzdExtensions(project.dir.FS())
	return p, nil
}

func needsQuoting(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(" ._-/", r)
}

func (p *plan) render(name string, data any) (string, error) {
	return render(name, data, "pipelines/scripts/*", path.Join("pipelines", p.Platform, "*"))
}

func (p *plan) GitHub() bool { return p.Platform == github }

// Suffix sets the files, caches and queues of one folder's pipelines apart from another's.
func (p *plan) Suffix() string {
	if p.Folder == "" {
		return ""
	}
	return "-" + strings.NewReplacer("/", "-", " ", "-").Replace(p.Folder)
}

// Of is Suffix for names that people read.
func (p *plan) Of() string { return ci.Of(p.Folder) }

// Has reports whether a kind is asked for.
func (p *plan) Has(kind string) bool { return slices.Contains(p.Kinds, kind) }

// Environments are the kinds that deploy.
func (p *plan) Environments() []string {
	return slices.DeleteFunc(slices.Clone(p.Kinds), func(kind string) bool { return !deploys(kind) })
}

func deploys(kind string) bool { return kind != "pr" && kind != "doctor" }

// EvalCommand is empty if only the variable can give it.
func (p *plan) EvalCommand() string { return p.Stack.Eval }

// EvalOnGitHub is the YAML for the command. The variable beats one that was only found.
func (p *plan) EvalOnGitHub() string {
	switch {
	case p.Eval != "":
		return strconv.Quote(p.Eval)
	case p.Stack.Eval != "":
		return "${{ vars.AGENTOPS_EVAL_COMMAND || '" + p.Stack.Eval + "' }}"
	}
	return "${{ vars.AGENTOPS_EVAL_COMMAND }}"
}

// NeedsURL reports whether only the variable can say where Doctor comes from.
func (p *plan) NeedsURL() bool { return p.DoctorURL == "" && p.SourceURL == "" }

// NeedsGroup reports whether an Azure pipeline names the variable group, without which it would not start.
func (p *plan) NeedsGroup() bool { return p.UsesAzure || p.NeedsURL() || p.EvalCommand() == "" }

func (p *plan) CommentMarker() string { return ci.Marker("doctor", p.Folder) }
func (p *plan) Label() string         { return ci.AcceptLabel }
func (p *plan) NightlyTitle() string  { return ci.NightlyTitle(p.Folder) }
func (p *plan) NightlyMarker() string { return ci.Marker("nightly", p.Folder) }
