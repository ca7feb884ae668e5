package formats

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agentops/agentops/internal/jsonscan"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/sources/results/columns"
)

// outline is what the first value of a JSON text shows, as far as it takes to tell its format.
type outline struct {
	*jsonscan.Scanner
	config  *columns.Config
	formats []*Format

	marked *Format
	keys   []string
	lists  []rowList
	names  []string // under "columns"
}

// rowList is an array of objects.
type rowList struct {
	key    string
	length int
	known  int // how many members of its first object have the usual name of a column
}

// recognise returns the format of a JSON text, or nil if it is no run. A runner's mark decides before any shape does.
func recognise(s *jsonscan.Scanner, fileName string, config *columns.Config) *Format {
	if s.Kind() == jsonscan.Array {
		for range s.Elements() {
			if s.Kind() == jsonscan.Object {
				return formatOfArray(s)
			}
		}
		return nil
	}
	if s.Kind() == jsonscan.String {
		if isQuotedADK(s.Bytes()) {
			return &adk
		}
		return nil
	}
	o := &outline{Scanner: s, config: config, formats: allFormats()}
	isObject := s.Kind() == jsonscan.Object
	for name := range s.Members() {
		o.readMember(string(name))
		if o.marked != nil {
			return o.marked
		}
	}
	if !isObject || s.Err() != nil {
		return nil
	}
	if slices.ContainsFunc(o.keys, isAzureOutput) {
		return &azureLines
	}
	if text.EndsWithAny(strings.ToLower(fileName), ".jsonl", ".ndjson") || s.HasValue() {
		return scoreLines()
	}
	return o.byShape(fileName == RunFile)
}

// formatOfArray looks at an array's first row.
func formatOfArray(s *jsonscan.Scanner) *Format {
	for key := range s.Members() {
		if isAzureOutput(string(key)) {
			return &azureArray
		}
		if promptfooLines.hasMark(string(key)) {
			return &promptfooArray
		}
	}
	return scoreArray()
}

func (o *outline) byShape(isRunFile bool) *Format {
	has := func(key string) bool { return slices.Contains(o.keys, key) }
	rows := o.likeliestList()
	// Scripts use these names too, so they are no marks.
	mayBeAgentOps := has("dataset_path") || has("aggregate_metrics") || has("metrics") && isRunFile
	switch {
	case len(o.names) > 0 && has("data"):
		return scoreFrame(o.names)
	case mayBeAgentOps && (rows.known == 0 || rows.key == "rows"):
		return &agentOps
	case rows.length > 0:
		return scoreArrayAt(rows.key)
	case has("metrics") && has("rows"): // nothing ran
		return &azureEvaluation
	}
	return nil
}

// likeliestList prefers a list whose rows have known columns, and then the longest.
func (o *outline) likeliestList() rowList {
	return slices.MaxFunc(append(o.lists, rowList{}), func(a, b rowList) int {
		return cmp.Or(cmp.Compare(min(a.known, 2), min(b.known, 2)), cmp.Compare(a.length, b.length))
	})
}

func (o *outline) readMember(key string) {
	const mostKeys = 1000
	if len(o.keys) < mostKeys {
		o.keys = append(o.keys, key)
	}
	switch {
	case o.isMark(key):
	case o.Kind() == jsonscan.Array:
		o.readList(key)
	default:
		o.readObject(key)
	}
}

func (o *outline) readList(key string) {
	list := rowList{key: key}
	for i := range o.Elements() {
		switch kind := o.Kind(); {
		case kind == jsonscan.String && key == "columns" && i <= maxColumns:
			o.names = append(o.names, o.Text())
		case kind == jsonscan.Object && i == 0:
			list.known = o.readObject(key + "[]")
			list.length++
		case kind == jsonscan.Object:
			list.length++
		}
		if o.marked != nil {
			return
		}
	}
	if list.length > 0 && !slices.Contains([]string{"metrics", "thresholds", "row_metrics"}, key) {
		o.lists = append(o.lists, list)
	}
}

// readObject looks for a mark among an object's members. Failing one, it counts those with the name of a column.
func (o *outline) readObject(path string) (known int) {
	const mostCounted = 100
	var names []string
	for name := range o.Members() {
		if len(names) < mostCounted {
			names = append(names, string(name))
		}
		if o.isMark(path + "." + string(name)) {
			return 0
		}
	}
	if !strings.HasSuffix(path, "[]") {
		return 0
	}
	return len(slices.DeleteFunc(names, func(name string) bool { return !o.config.Knows(name) }))
}

func (o *outline) isMark(path string) bool {
	if i := slices.IndexFunc(o.formats, func(f *Format) bool { return f.hasMark(path) }); i >= 0 {
		o.marked = o.formats[i]
	}
	return o.marked != nil
}
