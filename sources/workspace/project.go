package workspace

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/internal/yamldoc"
	"github.com/agentops/agentops/sources"
)

// ProjectFile is the eval runner's config, which names the agent.
const ProjectFile = sources.ProjectFile

// config is the part of ProjectFile that Doctor reads. The other keys are the eval runner's, which keeps gaining more.
type config struct {
	Agent         string                 `yaml:"agent"`
	Dataset       string                 `yaml:"dataset"`
	DatasetKind   string                 `yaml:"dataset_kind" oneof:"auto single-turn multi-turn"`
	PromptFile    string                 `yaml:"prompt_file"`
	Thresholds    map[string]threshold   `yaml:"thresholds"`
	Evaluators    yaml.Node              `yaml:"evaluators"`
	Rubrics       []sources.Rubric       `yaml:"rubrics"`
	Observability *sources.Observability `yaml:"observability"`
	AssertPath    []string               `yaml:"assert_path"`
	ACSPath       []string               `yaml:"acs_path"`
	RedTeamPath   []string               `yaml:"redteam_path"`
	Identity      *struct {
		DisplayName string `yaml:"display_name"`
		Verify      bool   `yaml:"verify"`
	} `yaml:"identity"`

	present, empty bool
	lines          yamldoc.Lines
}

// ReadProject reads agentops.yaml alone.
func ReadProject(fsys fs.FS) (sources.Project, error) {
	config, err := readConfig(fsys)
	return config.project(), err
}

func readConfig(fsys fs.FS) (config, error) {
	root, err := readYAML(fsys, ProjectFile)
	if files.Absent(err) {
		return config{}, nil
	} else if err != nil {
		return config{}, err
	}
	c := config{present: true, empty: root == nil}
	if thresholds := yamldoc.Get(root, "thresholds"); thresholds != nil && thresholds.Kind != yaml.MappingNode {
		*thresholds = yaml.Node{Kind: yaml.MappingNode} // it sets no threshold, which is a finding and not an error
	}
	c.lines, err = yamldoc.DecodeKnown(ProjectFile, root, &c)
	return c, err
}

func readYAML(fsys fs.FS, name string) (*yaml.Node, error) {
	data, err := files.ReadText(fsys, name)
	if err != nil {
		return nil, err
	}
	return yamldoc.Parse(name, data)
}

func (c config) at(key string) sources.Location {
	return sources.Location{File: ProjectFile, Line: c.lines[key]}
}

func (c config) project() sources.Project {
	project := sources.Project{
		Present: c.present, Empty: c.empty, Agent: evals.ParseTarget(c.Agent), AgentAt: c.at("agent"),
		Dataset: slashPath(c.Dataset), DatasetKind: c.DatasetKind, PromptFile: slashPath(c.PromptFile),
		Evaluators: evaluatorNames(&c.Evaluators), Rubrics: c.Rubrics, Observability: c.Observability,
	}
	for _, metric := range slices.Sorted(maps.Keys(c.Thresholds)) {
		if bound := c.Thresholds[metric]; bound.operator != "" {
			project.Thresholds = append(project.Thresholds,
				evals.Threshold{Metric: metric, Operator: bound.operator, Value: bound.value,
					At: c.at("thresholds." + metric)})
		}
	}
	return project
}

// evaluatedAgent falls back on run.yaml, which named the agent before there was an agentops.yaml.
func evaluatedAgent(fsys fs.FS, project sources.Project) sources.Read[evals.Target] {
	if project.Agent.Raw != "" {
		return sources.Read[evals.Target]{Value: project.Agent}
	}
	run, err := readYAML(fsys, ".agentops/run.yaml")
	if files.Absent(err) {
		run, err = readYAML(fsys, "run.yaml")
	}
	agent := yamldoc.Text(yamldoc.Get(run, "target", "endpoint", "agent_id"))
	return sources.Read[evals.Target]{Value: evals.ParseTarget(agent), Unread: reason(err)}
}

type threshold struct {
	operator string
	value    float64
}

// UnmarshalText reads ">=3", a bare number, true or false.
func (t *threshold) UnmarshalText(typed []byte) error {
	switch strings.ToLower(string(typed)) {
	case "true":
		*t = threshold{"==", 1}
		return nil
	case "false":
		*t = threshold{"==", 0}
		return nil
	}
	number := strings.TrimLeft(string(typed), "<>=")
	operator := cmp.Or(strings.TrimSuffix(string(typed), number), ">=")
	value, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	isOperator := slices.Contains([]string{">=", "<=", ">", "<", "=="}, operator)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) || !isOperator {
		return fmt.Errorf(`"%s" is not a threshold; write one such as ">=3", "<=0.5" or true`,
			text.Excerpt(string(typed), 40))
	}
	*t = threshold{operator, value}
	return nil
}
