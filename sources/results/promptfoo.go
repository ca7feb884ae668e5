package results

import (
	"bytes"
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/jsonscan"
)

// promptfoo is what `promptfoo eval -o` writes: a run for each prompt on each provider.
var promptfoo = format{
	marks: []string{"results.results", "results.prompts"},
	read: func(d *document) []*evals.Run {
		r := promptfooReader{table: newTable(d, promptfooVars), columns: map[promptfooColumn]*table{}}
		var description string
		for name := range d.Members() {
			switch string(name) {
			case "results":
				r.readResults()
			case "config":
				for range d.Member("description") {
					description = publicName(d.Text())
				}
			}
		}
		return r.runs(evals.Run{Runner: "promptfoo", Time: firstTime(r.timestamp), StartedAt: r.timestamp, Dataset: description})
	},
}

type promptfooReader struct {
	*table    // has no rows of its own
	timestamp string
	prompts   []promptfooPrompt
	columns   map[promptfooColumn]*table
}

// promptfooColumn is how a row points at its prompt: by index or, in old files, by provider and label.
type promptfooColumn struct {
	index           int
	provider, label string
}

func (r *promptfooReader) readResults() {
	for name := range r.Members() {
		switch string(name) {
		case "timestamp":
			r.timestamp = r.Text()
		case "prompts":
			r.Decode(&r.prompts)
		case "table":
			for range r.Member("head") {
				for range r.Member("prompts") {
					r.Decode(&r.prompts)
				}
			}
		case "results":
			for _, current := range r.eachRow() {
				column := r.readRow(current)
				if r.columns[column] == nil {
					r.columns[column] = newTable(r.document, promptfooVars)
				}
				r.columns[column].add(current)
			}
		}
	}
}

func (r *promptfooReader) readRow(into *row) promptfooColumn {
	const providerError = 2
	column, reason, passed := promptfooColumn{index: -1}, -1, math.NaN()
	var hasError, graded, cached bool
	for name := range r.Members() {
		switch string(name) {
		case "promptIdx":
			column.index = readCount(r.Scanner, -1)
		case "provider":
			column.provider = r.readLabel("id")
		case "prompt":
			column.label = r.readLabel("display")
		case "testIdx":
			into.Index = readCount(r.Scanner, into.Index)
		case "vars":
			r.readInput(into)
		case "testCase":
			for range r.Member("description") {
				if into.Input == 0 {
					r.readInput(into)
				}
			}
		case "success":
			passed = wordValue(r.Text())
		case "score":
			into.Scores = append(into.Scores, r.readScore(r.Metric([]byte("score"))))
		case "namedScores":
			into.Scores = r.readScoreMap(into.Scores)
		case "latencyMs":
			into.Latency = r.Float() / 1000
		case "response":
			for range r.Member("cached") {
				cached = r.Bool()
			}
		case "failureReason":
			reason = readCount(r.Scanner, -1)
		case "error":
			hasError = readHasError(r.Scanner)
		case "gradingResult":
			graded = r.Kind() == jsonscan.Object
		}
	}
	// A failed assertion fills in the error too.
	into.Errored = reason == providerError || reason < 0 && hasError && !graded
	if r.SetPassed(&into.Row, passed); cached {
		into.Latency = math.NaN()
	}
	if column.index >= 0 {
		return promptfooColumn{index: column.index}
	}
	return column
}

func (r *promptfooReader) readLabel(fallbackKey string) string {
	var label, fallback string
	for name := range r.Members() {
		switch string(name) {
		case "label":
			label = r.Text()
		case fallbackKey:
			fallback = r.Text()
		}
	}
	return cmp.Or(label, fallback)
}

// promptfooVars is the one variable's value, or all of them by name.
func promptfooVars(s *jsonscan.Scanner) []byte {
	if s.Kind() != jsonscan.Object {
		return plainInput(s)
	}
	var vars [][]byte
	var value []byte
	for name := range s.Members() {
		// promptfoo adds variables of its own, which differ on each run.
		if !bytes.HasPrefix(name, []byte("_")) && string(name) != "sessionId" {
			prefix := len(name) + len(": ")
			named := append(append([]byte(nil), name...), ": "...)
			named = append(named, plainInput(s)...)
			vars, value = append(vars, named), named[prefix:]
		}
	}
	if len(vars) == 1 {
		return value
	}
	slices.SortFunc(vars, bytes.Compare)
	return bytes.Join(vars, []byte("; "))
}

func (r *promptfooReader) runs(common evals.Run) []*evals.Run {
	tables := map[int]*table{}
	for _, column := range slices.SortedFunc(maps.Keys(r.columns), func(a, b promptfooColumn) int {
		return cmp.Or(cmp.Compare(a.index, b.index), cmp.Compare(a.provider, b.provider), cmp.Compare(a.label, b.label))
	}) {
		tables[r.promptOf(column)] = r.columns[column]
	}
	if len(r.prompts) == 0 {
		return []*evals.Run{r.finish(&common)}
	}
	var runs []*evals.Run
	for i, name := range promptfooNames(r.prompts) {
		rows := tables[i]
		if len(tables) == 0 { // nothing ran, which is news for every series
			rows = newTable(r.document, promptfooVars)
		}
		if rows != nil { // tests may be set to take only some prompts
			run := common
			run.Target, run.Metrics = evals.Target{Raw: name, Name: name}, r.prompts[i].namedMeans(rows)
			rows.finish(&run)
			run.LowerIsBetter = map[string]bool{}
			for name := range run.Rows.Scores {
				run.LowerIsBetter[name] = false // an assertion scores 1 when it holds, whatever it is called
			}
			runs = append(runs, &run)
		}
	}
	return runs
}

// promptOf returns the position of a column's prompt, which it adds if the file does not list it.
func (r *promptfooReader) promptOf(column promptfooColumn) int {
	i := column.index
	if i < 0 {
		i = slices.IndexFunc(r.prompts, func(p promptfooPrompt) bool {
			return p.Provider == column.provider && cmp.Or(p.Label, p.Display) == column.label
		})
	}
	if i < 0 || i >= len(r.prompts) {
		i, r.prompts = len(r.prompts), append(r.prompts, promptfooPrompt{Provider: column.provider})
	}
	return i
}
