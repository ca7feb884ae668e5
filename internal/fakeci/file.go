package fakeci

import (
	"cmp"

	"go.yaml.in/yaml/v4"
)

// file is what matters of a pipeline file, under the keys of both platforms.
type file struct {
	Env      map[string]string `yaml:"env"`
	Defaults struct {
		Run struct {
			Folder string `yaml:"working-directory"`
		} `yaml:"run"`
	} `yaml:"defaults"`
	Variables []struct {
		Name  string `yaml:"name"`
		Value string `yaml:"value"`
		Group string `yaml:"group"`
	} `yaml:"variables"`
	Jobs   yaml.Node `yaml:"jobs"`
	Stages []struct {
		DependsOn string          `yaml:"dependsOn"`
		Jobs      []jobDefinition `yaml:"jobs"`
	} `yaml:"stages"`
}

type jobDefinition struct {
	Needs       string            `yaml:"needs"`
	Env         map[string]string `yaml:"env"`
	Permissions map[string]string `yaml:"permissions"`
	Steps       []step            `yaml:"steps"`
	Strategy    struct {
		RunOnce struct {
			Deploy struct {
				Steps []step `yaml:"steps"`
			} `yaml:"deploy"`
		} `yaml:"runOnce"`
	} `yaml:"strategy"`
}

type compositeAction struct {
	Inputs map[string]struct {
		Default string `yaml:"default"`
	} `yaml:"inputs"`
	Runs struct {
		Steps []step `yaml:"steps"`
	} `yaml:"runs"`
}

type step struct {
	Env map[string]string `yaml:"env"`

	ID       string            `yaml:"id"`
	If       string            `yaml:"if"`
	Run      string            `yaml:"run"`
	Folder   string            `yaml:"working-directory"`
	Uses     string            `yaml:"uses"`
	With     map[string]string `yaml:"with"`
	Continue bool              `yaml:"continue-on-error"`

	Condition       string            `yaml:"condition"`
	Bash            string            `yaml:"bash"`
	KeepsToken      bool              `yaml:"persistCredentials"`
	Checkout        string            `yaml:"checkout"`
	Task            string            `yaml:"task"`
	Inputs          map[string]string `yaml:"inputs"`
	ContinueOnError bool              `yaml:"continueOnError"`
}

func (s step) script() string {
	return cmp.Or(s.Run, s.Bash, s.Inputs["inlineScript"], s.Inputs["script"])
}

// jobs returns the jobs in the order of the file.
func (f file) jobs() ([]jobDefinition, error) {
	var jobs []jobDefinition
	for _, stage := range f.Stages {
		for _, job := range stage.Jobs {
			job.Needs, job.Steps = stage.DependsOn, append(job.Steps, job.Strategy.RunOnce.Deploy.Steps...)
			jobs = append(jobs, job)
		}
	}
	for _, node := range f.Jobs.Content {
		if node.Kind != yaml.MappingNode {
			continue // the name of a job on GitHub
		}
		var job jobDefinition
		if err := node.Decode(&job); err != nil {
			return nil, err
		}
		jobs = append(jobs, job)
	}
	return jobs, nil
}
