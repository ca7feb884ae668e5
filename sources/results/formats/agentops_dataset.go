package formats

import (
	"cmp"
	"io/fs"
	"path"
	"strings"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/internal/jsonscan"
)

// LabelFromDatasets gives the runs of `agentops eval run` the ids and tags that only their dataset files have.
// Each file is read once. One that is absent or broken costs a run its tags and nothing else.
func LabelFromDatasets(workspace fs.FS, runs []*evals.Run) {
	datasets := map[string]datasetLabels{}
	for _, run := range runs {
		if run.DatasetPath == "" || run.Rows.Len() == 0 || len(run.Rows.Tags) > 0 {
			continue
		}
		labels, known := datasets[run.DatasetPath]
		if !known {
			labels = readDatasetLabels(workspace, run.DatasetPath)
			datasets[run.DatasetPath] = labels
		}
		labels.apply(run)
	}
}

// datasetLabels is the further columns of a dataset, by input. An input may be there more than once.
type datasetLabels map[uint64][]caseLabels

type caseLabels struct {
	id   string
	tags []evals.Tag
}

// findDataset looks inside the workspace for a path that may be from another checkout, and so tries its endings.
func findDataset(workspace fs.FS, location string) (name string, found bool) {
	if strings.Contains(location, "://") {
		return "", false
	}
	name = path.Clean(strings.ReplaceAll(location, `\`, "/"))
	for more := true; more; {
		if fs.ValidPath(name) && files.Exists(workspace, name) {
			return name, true
		}
		_, name, more = strings.Cut(name, "/")
	}
	return "", false
}

func readDatasetLabels(workspace fs.FS, location string) datasetLabels {
	name, found := findDataset(workspace, location)
	if !found {
		return nil
	}
	content, err := files.Open(workspace, name, MaxFile)
	if err != nil {
		return nil
	}
	defer content.Close()
	s := jsonscan.New(files.Text(content))
	labels, texts := datasetLabels{}, stringCache{}
	for range s.Values() {
		input, own := readDatasetRow(s, texts)
		if input != 0 && (own.id != "" || len(own.tags) > 0) {
			labels[input] = append(labels[input], own)
		}
	}
	return labels
}

func readDatasetRow(s *jsonscan.Scanner, texts stringCache) (input uint64, own caseLabels) {
	for key := range s.Members() {
		switch string(key) {
		case "input":
			input = evals.InputHash(plainInput(s))
		case "id":
			own.id = s.Text()
		case "metadata":
			own.tags = texts.appendTags(own.tags, s)
		case "expected", "ground_truth", "context", "response", "prediction", "messages", "tool_calls",
			"actual_tool_calls", "tool_definitions":
		default:
			own.tags = texts.appendTagValues(own.tags, texts.get(key), s)
		}
	}
	return input, own
}

func (d datasetLabels) apply(run *evals.Run) {
	if len(d) == 0 {
		return
	}
	tags := evals.NewBuilder(func(int) bool { return true }) // for its limits on keys and values
	ids, seen := map[int]string{}, map[uint64]int{}
	for position, input := range run.Rows.Input {
		same := d[input]
		if len(same) == 0 {
			continue
		}
		own := same[seen[input]%len(same)]
		if len(same) > 1 {
			seen[input]++
		}
		tags.AddTags(position, own.tags)
		if own.id != "" && run.Rows.ID.At(position) == 0 {
			run.Rows.ID.Set(position, evals.InputHash([]byte(own.id)))
			ids[position] = own.id
		}
	}
	run.Rows.Tags = tags.Rows.Tags
	run.Rows.DropSecretTags()
	if len(ids) > 0 {
		run.AmendDetails(func(position int, detail *evals.Detail) {
			detail.ID = cmp.Or(detail.ID, ids[position])
		})
	}
}
