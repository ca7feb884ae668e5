package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/internal/jsonscan"
	"github.com/agentops/agentops/internal/yamldoc"
	"github.com/agentops/agentops/sources"
)

// Evaluators returns the class names that agentops.yaml lists, or else those that the eval runner would pick. If the
// dataset cannot be read, the value still holds those that do not depend on it.
func Evaluators(fsys fs.FS, project sources.Project) sources.Read[[]string] {
	if len(project.Evaluators) > 0 || !project.Present {
		return sources.Read[[]string]{Value: project.Evaluators}
	}
	var read sources.Read[[]string]
	pick := func(applies bool, names ...string) {
		for _, name := range names {
			if class := name + "Evaluator"; applies && !slices.Contains(read.Value, class) {
				read.Value = append(read.Value, class)
			}
		}
	}
	bounded := func(metric string) bool {
		return slices.ContainsFunc(project.Thresholds, func(t evals.Threshold) bool { return t.Metric == metric })
	}
	isModel := project.Agent.Kind == "model_direct"
	pick(true, "Coherence", "Fluency")
	pick(isModel || bounded("similarity"), "Similarity")
	pick(isModel || bounded("f1_score"), "F1Score")
	if isModel {
		return read
	}
	pick(bounded("response_completeness"), "ResponseCompleteness")
	context, tools, err := datasetColumns(fsys, project.Dataset)
	if err != nil {
		read.Unread = "the dataset decides which evaluators run, and cannot be read: " + err.Error()
	}
	pick(context, "Groundedness", "Relevance", "Retrieval", "ResponseCompleteness")
	pick(tools, "ToolCallAccuracy", "IntentResolution", "TaskAdherence")
	pick(!context && !tools && err == nil, "Similarity", "ResponseCompleteness")
	return read
}

// filled is a column in which some row has a value.
type filled bool

// UnmarshalJSON never clears what an earlier row set.
func (f *filled) UnmarshalJSON(value []byte) error {
	*f = *f || strings.Trim(string(value), "\"[]{} \t\r\n") != "" && string(value) != "null"
	return nil
}

func datasetColumns(fsys fs.FS, name string) (context, tools bool, err error) {
	if !fs.ValidPath(name) {
		return false, false, errors.New(ProjectFile + " names none inside the workspace")
	}
	file, err := files.Open(fsys, name, math.MaxInt64)
	if err != nil {
		return false, false, err
	}
	defer file.Close()
	rows := jsontext.NewDecoder(files.Text(file), jsonscan.Lenient())
	var columns struct {
		Context         filled `json:"context"`
		ToolCalls       filled `json:"tool_calls"`
		ToolDefinitions filled `json:"tool_definitions"`
	}
	for row := 1; !context || !tools; row++ {
		if err := json.UnmarshalDecode(rows, &columns); errors.Is(err, io.EOF) && row > 1 {
			break
		} else if err != nil {
			return context, tools, fmt.Errorf("%s: row %d is not a JSON object", name, row)
		}
		context, tools = context || bool(columns.Context), tools || bool(columns.ToolCalls || columns.ToolDefinitions)
	}
	return context, tools, nil
}

// declaredEvaluators adds those of the rubrics and the bundles.
func declaredEvaluators(
	fsys fs.FS, project sources.Project, bundles sources.Read[[]sources.Definition],
) sources.Read[[]string] {
	read := Evaluators(fsys, project)
	read.Value, read.Unread = slices.Clone(read.Value), cmp.Or(read.Unread, bundles.Unread)
	for _, rubric := range project.Rubrics {
		read.Value = append(read.Value, cmp.Or(rubric.Evaluator, rubric.Name))
	}
	for _, bundle := range bundles.Value {
		read.Value, read.Unread = append(read.Value, bundle.Evaluators...), cmp.Or(read.Unread, bundle.Broken)
	}
	return read
}

// evaluatorNames reads a list whose entries are names, or sections with a class or a name.
func evaluatorNames(entries *yaml.Node) []string {
	var names []string
	for _, entry := range yamldoc.Items(entries) {
		if name := cmp.Or(yamldoc.Text(entry), firstText(entry, "class", "name")); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// firstText returns the value of the first of the keys that has one.
func firstText(node *yaml.Node, keys ...string) string {
	for _, key := range keys {
		if value := strings.TrimSpace(yamldoc.Text(yamldoc.Get(node, key))); value != "" {
			return value
		}
	}
	return ""
}
