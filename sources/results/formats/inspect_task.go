package formats

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/jsonscan"
)

type inspectArguments map[string]jsontext.Value

// inspectTask is what a log says was run.
type inspectTask struct {
	Created string         `json:"created"`
	Name    string         `json:"task"`
	Version jsontext.Value `json:"task_version"` // a number or a string
	Model   string         `json:"model"`
	Solver  string         `json:"solver"` // only if it replaced the task's own

	// Newer logs list the defaults among the arguments, and those that were passed apart.
	Arguments             inspectArguments `json:"task_args"`
	PassedArguments       inspectArguments `json:"task_args_passed"`
	SolverArguments       inspectArguments `json:"solver_args"`
	PassedSolverArguments inspectArguments `json:"solver_args_passed"`

	Dataset struct {
		Name string `json:"name"`
	} `json:"dataset"`
	Roles struct {
		Grader struct {
			Model jsontext.Value `json:"model"`
		} `json:"grader"`
	} `json:"model_roles"`
	Config struct {
		ScoreOnError bool `json:"score_on_error"`
	} `json:"config"`
	Revision struct {
		Commit string `json:"commit"`
	} `json:"revision"`
}

// dataset names the task, with all that makes it another task than its namesakes in a sweep.
func (t inspectTask) dataset() string {
	name := t.Name
	if version := valueText(t.Version); version != "" && version != "0" {
		name += " v" + version
	}
	if data := datasetName(t.Dataset.Name); data != "" && data != path.Base(t.Name) {
		name += " (" + data + ")"
	}
	variant := t.PassedArguments.or(t.Arguments).variant()
	if t.Solver != "" {
		variant = append(variant, "solver="+datasetName(t.Solver))
		variant = append(variant, t.PassedSolverArguments.or(t.SolverArguments).variant()...)
	}
	if len(variant) > 0 {
		name += " [" + strings.Join(variant, ", ") + "]"
	}
	return name
}

func (a inspectArguments) or(other inspectArguments) inspectArguments {
	if a == nil {
		return other
	}
	return a
}

// variant leaves out the arguments that say which run this is, or which of the samples it takes.
func (a inspectArguments) variant() (pairs []string) {
	const longestShown = 40
	perRun := strings.Fields(`seed shuffle limit epochs shard shard_index num_shards run_id run_name build_id commit sha
		git_sha branch timestamp date`)
	for _, key := range slices.Sorted(maps.Keys(a)) {
		value := valueText(a[key])
		if value == "" || slices.Contains(perRun, key) {
			continue
		}
		if strings.HasPrefix(value, "/") || strings.Contains(value, `:\`) { // a path follows the checkout
			value = datasetName(value)
		}
		if len(value) > longestShown || strings.ContainsAny(value, "\r\n") {
			value = fmt.Sprintf("#%08x", uint32(evals.InputHash([]byte(value))))
		}
		pairs = append(pairs, key+"="+value)
	}
	return pairs
}

// commit is empty for anything but a hash, since it may be handed to Git.
func (t inspectTask) commit() string {
	if strings.Trim(t.Revision.Commit, "0123456789abcdef") != "" {
		return ""
	}
	return t.Revision.Commit
}

type inspectPlan struct {
	Steps []struct {
		Params struct {
			Template jsontext.Value `json:"template"`
			Prompt   jsontext.Value `json:"prompt"`
		} `json:"params"`
	} `json:"steps"`
}

// prompt is the system messages and prompt templates of the solvers.
func (p inspectPlan) prompt() string {
	var parts []string
	for _, step := range p.Steps {
		if text := cmp.Or(stringIn(step.Params.Template), stringIn(step.Params.Prompt)); text != "" {
			parts = append(parts, text)
		}
	}
	return strings.Join(parts, "\n\n")
}

// valueText is plainInput for a value that has been read.
func valueText(value jsontext.Value) string {
	return string(plainInput(jsonscan.New(bytes.NewReader(value))))
}

// stringIn is empty for a value that is no string.
func stringIn(value jsontext.Value) string {
	if value.Kind() != jsonscan.String {
		return ""
	}
	return valueText(value)
}
