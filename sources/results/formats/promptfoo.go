package formats

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/jsonscan"
)

// promptfoo is what `promptfoo eval -o x.json` writes: a run for each prompt on each provider.
var promptfoo = Format{
	marks: []string{"results.results", "results.prompts", "results[].promptIdx"},
	read: func(d *document) []*evals.Run {
		r := newPromptfooReader(d)
		r.readMembers()
		return r.runs()
	},
}

// promptfooLines is `-o x.jsonl`, which has the rows and nothing else.
var promptfooLines = Format{
	marks: []string{"promptIdx"},
	read: func(d *document) []*evals.Run {
		r := newPromptfooReader(d)
		r.readRowList(d.eachLine())
		return r.runs()
	},
}

// promptfooArray is those rows as a JSON array.
var promptfooArray = Format{
	read: func(d *document) []*evals.Run {
		r := newPromptfooReader(d)
		r.readRowList(d.eachRow())
		return r.runs()
	},
}

type promptfooReader struct {
	caseReader // has no rows of its own

	timestamp, description string
	evaluatorModel         string
	prompts                []promptfooPrompt
	derived                []derivedMetric
	columns                map[promptfooColumn]*promptfooRows
	measured               map[string]bool // by scripts, as opposed to the scores of assertions
	sawAssertions          bool            // files may be told to leave them out

	current  promptfooRow
	returned []*evals.Metric // the further scores of the current assertion
}

// promptfooColumn is how a row points at its prompt: by index or, in old files, by provider and label.
type promptfooColumn struct {
	index           int
	provider, label string
}

// promptfooRows is the rows of one prompt on one provider.
type promptfooRows struct {
	*jsonRows
	model  string
	prompt promptfooPrompt // as far as its first row tells
}

func newPromptfooReader(d *document) *promptfooReader {
	return &promptfooReader{
		caseReader: newCaseReader(d, promptfooVars),
		columns:    map[promptfooColumn]*promptfooRows{},
		measured:   map[string]bool{},
	}
}

// readMembers reads the file, or the summary in it. The library's evaluate() gives that summary alone.
func (r *promptfooReader) readMembers() {
	for name := range r.Members() {
		switch string(name) {
		case "results":
			if r.Kind() == jsonscan.Object {
				r.readMembers()
			} else {
				r.readRowList(r.eachRow())
			}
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
		case "config":
			r.readConfig()
		}
	}
}

func (r *promptfooReader) readConfig() {
	for name := range r.Members() {
		switch string(name) {
		case "description":
			r.description = publicName(r.Text())
		case "derivedMetrics":
			r.readDerivedMetrics()
		case "defaultTest":
			for range r.Member("options") {
				for range r.Member("provider") {
					r.evaluatorModel = cmp.Or(r.readProviderID(), r.evaluatorModel)
				}
			}
		}
	}
}

// readProviderID reads a provider of the config, which is its id or an object.
func (r *promptfooReader) readProviderID() (id string) {
	if r.Kind() != jsonscan.Object {
		return r.readName()
	}
	for name := range r.Members() {
		switch string(name) {
		case "id":
			id = r.readName()
		case "text":
			id = r.readProviderID()
		}
	}
	return id
}

func (r *promptfooReader) readRowList(rows iter.Seq2[int, *row]) {
	for _, into := range rows {
		r.readRow(into)
		r.rowsOfCurrent().add(into)
	}
}

func (r *promptfooReader) rowsOfCurrent() *promptfooRows {
	from := &r.current
	column := promptfooColumn{index: from.promptIndex}
	if column.index < 0 {
		column.provider, column.label = from.provider, from.label
	}
	if r.columns[column] == nil {
		r.columns[column] = &promptfooRows{
			jsonRows: newJSONRows(r.document, promptfooVars),
			model:    from.model,
			prompt:   promptfooPrompt{Provider: from.provider, Label: from.label, Rendered: string(from.rendered)},
		}
	}
	return r.columns[column]
}

func (r *promptfooReader) runs() []*evals.Run {
	common := evals.Run{
		Runner:    "promptfoo",
		Time:      firstTime(r.timestamp),
		StartedAt: r.timestamp,
		Dataset:   r.description,
		Setup:     evals.Setup{EvaluatorModel: publicName(r.evaluatorModel)},
	}
	byPrompt := r.rowsByPrompt()
	if len(r.prompts) == 0 {
		return []*evals.Run{r.finish(&common)}
	}
	var runs []*evals.Run
	for i, name := range promptfooNames(r.prompts) {
		rows := byPrompt[i]
		if len(byPrompt) == 0 { // nothing ran, which is news for every series
			rows = &promptfooRows{jsonRows: newJSONRows(r.document, promptfooVars)}
		}
		if rows == nil { // tests may be set to take only some prompts
			continue
		}
		run, prompt := common, r.prompts[i]
		run.Target = evals.Target{Raw: name, Name: name}
		run.Setup.Model = publicName(cmp.Or(rows.model, prompt.Provider))
		run.Setup.Prompt = prompt.template()
		run.Metrics = r.aggregates(prompt, &rows.Rows)
		run.LowerIsBetter = r.directions(&rows.Rows)
		settleRows(&rows.Rows)
		runs = append(runs, rows.finish(&run))
	}
	return runs
}

// rowsByPrompt finds each column's place among the prompts, to which it adds any that the file does not list.
func (r *promptfooReader) rowsByPrompt() map[int]*promptfooRows {
	columns := slices.SortedFunc(maps.Keys(r.columns), func(a, b promptfooColumn) int {
		return cmp.Or(cmp.Compare(a.index, b.index), cmp.Compare(a.provider, b.provider), cmp.Compare(a.label, b.label))
	})
	byPrompt, listed := map[int]*promptfooRows{}, r.prompts
	for _, column := range columns {
		i := column.index
		if i < 0 {
			i = slices.IndexFunc(listed, func(p promptfooPrompt) bool {
				return p.Provider == column.provider && cmp.Or(p.Label, p.Display) == column.label
			})
		}
		if i < 0 || i >= len(listed) {
			i = len(r.prompts)
			r.prompts = append(r.prompts, r.columns[column].prompt)
		}
		byPrompt[i] = r.columns[column]
	}
	return byPrompt
}
