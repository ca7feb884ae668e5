package fakeci

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

// A sign-in with OIDC leaves the Azure CLI an assertion that lasts a few minutes. The stand-in for az gives tokens only
// while the file in signInVariable exists, or renewedVariable is set, and whatever takes minutes removes that file.
const (
	signInVariable  = "FAKE_AZ_ASSERTION"
	renewedVariable = "FAKE_AZ_RENEWED"
)

const historyArtifact = "agentops-history"

type cache struct {
	key    string
	folder string
}

// standIn does the work of an action or a task, up to its script.
func (j *job) standIn(s step) error {
	path := j.expand(cmp.Or(s.With["path"], s.Inputs["targetPath"], s.Inputs["path"]))
	key := j.expand(cmp.Or(s.With["key"], s.Inputs["key"]))
	switch name, _, _ := strings.Cut(cmp.Or(s.Uses, s.Task, s.Checkout), "@"); name {
	case "", "Bash", "PublishTestResults":
	case "actions/setup-node", "actions/setup-python", "actions/setup-go", "Azure/setup-azd",
		"UseNode", "UsePythonVersion", "setup-azd":
		return os.RemoveAll(j.env[signInVariable])
	case "./":
		return j.runAction(s)
	case "actions/checkout":
		return j.checkOut(s.With["fetch-depth"] == "0")
	case "self":
		// The pipeline must fetch any other branch itself. The agent keeps its token under this key.
		if s.KeepsToken {
			const token = "http.https://dev.azure.com/org/_git/agent.extraheader=AUTHORIZATION: bearer job-token"
			return j.checkOut(false, "--config="+token)
		}
		return j.checkOut(false)
	case "azure/login", "AzureCLI":
		if s.Uses != "" && j.env["ACTIONS_ID_TOKEN_REQUEST_URL"] == "" {
			return errors.New("azure/login needs the permission id-token: write")
		}
		j.run.SignedIn = true
		return os.WriteFile(j.env[signInVariable], nil, 0o600)
	case "actions/cache/restore":
		found, err := j.restore(cmp.Or(s.With["restore-keys"], key), path)
		j.define("steps."+s.ID+".outputs.",
			map[string]string{"cache-hit": strconv.FormatBool(found), "cache-primary-key": key})
		return err
	case "Cache":
		found, err := j.restore(key, path)
		j.publish(map[string]string{s.Inputs["cacheHitVar"]: strconv.FormatBool(found)})
		j.toCache = append(j.toCache, cache{key, path})
		return err
	case "DownloadPipelineArtifact":
		if found, err := j.restore(historyArtifact, path); found {
			return err
		}
		return fs.ErrNotExist
	case "actions/cache/save":
		j.service.caches = append(j.service.caches, cache{key, path})
	case "actions/upload-artifact", "PublishPipelineArtifact":
		if s.Inputs["artifact"] == historyArtifact {
			j.service.caches = append(j.service.caches, cache{historyArtifact, path})
		} else {
			j.run.Artifact = path
		}
	default:
		j.t.Fatalf("no stand-in for %s", name)
	}
	return nil
}

// runAction runs the composite action at the root of the checkout.
func (j *job) runAction(use step) error {
	data, err := os.ReadFile(filepath.Join(j.dir, "action.yml"))
	if err != nil {
		return err
	}
	var action compositeAction
	if err := yaml.Load(data, &action); err != nil {
		return err
	}
	j.publish(map[string]string{"github.action_path": j.dir})
	for name, input := range action.Inputs {
		j.context["inputs."+name] = j.expand(cmp.Or(use.With[name], input.Default))
	}
	for _, s := range action.Runs.Steps {
		j.do(s)
	}
	return nil
}

// restore copies the newest cache whose key has a prefix. Files lose their times, as in an artifact.
func (j *job) restore(prefix, path string) (bool, error) {
	for _, c := range slices.Backward(j.service.caches) {
		if strings.HasPrefix(c.key, prefix) {
			return true, os.CopyFS(path, os.DirFS(c.folder))
		}
	}
	return false, nil
}

// checkOut gives a pull request its merge commit, whose first parent is the target.
func (j *job) checkOut(allBranches bool, options ...string) error {
	clone := []string{"clone", "--quiet", "--shared", "--template=", "--branch", j.event.Branch, j.service.Origin, "."}
	clone = append(clone, options...)
	if !allBranches {
		clone = append(clone, "--single-branch")
	}
	commands := [][]string{clone}
	if request := j.event.PullRequest; request != nil {
		commands = append(commands,
			[]string{"fetch", "--quiet", j.service.Origin, request.Target},
			[]string{"checkout", "--quiet", "FETCH_HEAD"},
			[]string{"-c", "user.name=ci", "-c", "user.email=ci@example.com", "merge", "--no-ff", "-qm", "merge",
				j.event.Branch},
		)
	}
	for _, arguments := range commands {
		git := exec.CommandContext(j.t.Context(), "git", arguments...)
		git.Dir = j.dir
		if out, err := git.CombinedOutput(); err != nil {
			return fmt.Errorf("git %s: %w: %s", arguments[0], err, out)
		}
	}
	return nil
}
