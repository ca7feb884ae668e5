package formats

import (
	"archive/zip"
	"cmp"
	"strings"

	"github.com/agentops/agentops/evals"
)

// inspect is an Inspect AI log. As a zip it keeps the log, a summary of its rows and each whole row in members.
var inspect = Format{
	marks:   []string{"eval.task"},
	hasHead: true,
	inZip: func(members map[string]*zip.File) (main, rows *zip.File) {
		// One with no header is still being written, and has only its journal.
		return cmp.Or(members["header.json"], members["_journal/start.json"]), members["summaries.json"]
	},
	read: func(d *document) []*evals.Run {
		r := inspectReader{
			caseReader: newCaseReader(d, inspectInput),
			idOf:       map[uint64]uint64{},
			hasLabels:  map[string]bool{},
		}
		r.readLog()
		if d.rowsApart != nil && !d.stopAtHead(true) {
			r.smallZip = isSmallZip(d.members)
			d.continueIn(d.rowsApart, func() { r.readRows(r.readSample) })
		}
		return []*evals.Run{r.result()}
	},
}

type inspectReader struct {
	caseReader
	status      string
	invalidated bool
	task        inspectTask
	plan        inspectPlan
	results     inspectResults
	stats       struct {
		StartedAt   string `json:"started_at"`
		CompletedAt string `json:"completed_at"`
	}
	evaluatorModel string
	modelGraded    bool // a scorer calls a model, whose time and tokens are mixed with the agent's
	smallZip       bool

	sample    inspectSample
	key       []byte            // of the current score's column
	idOf      map[uint64]uint64 // by input; 0 if several samples have that input
	hasLabels map[string]bool   // by column: it has words whose worth only the task's code knows
}

func (r *inspectReader) readLog() {
	for name := range r.Members() {
		switch string(name) {
		case "status":
			r.status = r.Text()
		case "invalidated":
			r.invalidated = r.Bool()
		case "eval":
			r.Decode(&r.task)
		case "plan":
			r.Decode(&r.plan)
		case "results":
			r.Decode(&r.results)
			r.findEvaluator()
		case "stats":
			r.Decode(&r.stats)
		case "samples":
			if r.stopAtHead(r.task.Name != "" && r.stats.CompletedAt != "") {
				return
			}
			r.readRows(r.readSample)
		}
	}
}

func (r *inspectReader) findEvaluator() {
	for _, score := range r.results.Scores {
		r.evaluatorModel = cmp.Or(r.evaluatorModel, stringIn(score.Params.Model))
		r.modelGraded = r.modelGraded || strings.Contains(score.Scorer, "model_graded")
	}
	r.evaluatorModel = cmp.Or(r.evaluatorModel, stringIn(r.task.Roles.Grader.Model))
	r.modelGraded = r.modelGraded || r.evaluatorModel != ""
}

func (r *inspectReader) result() *evals.Run {
	model := publicName(r.task.Model)
	planned := max(asCount(r.results.Total, 0)-len(r.results.EarlyStopping.Stops), 0) // those were skipped on purpose
	run := &evals.Run{
		Runner:     "inspect",
		Time:       firstTime(r.stats.CompletedAt, r.task.Created),
		StartedAt:  cmp.Or(r.stats.StartedAt, r.task.Created),
		Target:     evals.Target{Raw: model, Name: model},
		Dataset:    publicName(r.task.dataset()),
		ItemsTotal: planned,
		Setup:      evals.Setup{Model: model, Prompt: r.plan.prompt(), EvaluatorModel: publicName(r.evaluatorModel)},
		Stamp:      evals.Stamp{Commit: r.task.commit()},
	}
	if r.invalidated {
		run.Unfinished = "invalidated"
	} else if r.status != "success" {
		run.Unfinished = cmp.Or(r.status, "started")
	}
	for i, input := range r.Rows.Input {
		if r.idOf[input] == 0 { // samples that differ only in an image, or past the cut
			r.Rows.Input[i] = input ^ r.Rows.ID.At(i)
		}
	}
	settleRows(&r.Rows)
	r.nameMetrics(run)
	if r.results.Completed != nil && !r.stopped && r.details == nil {
		r.addUnlogged(planned, asCount(*r.results.Completed, planned))
	}
	return r.finish(run)
}

// addUnlogged adds the rows that only the totals tell of, if some failed: a log may be written without its samples.
func (r *inspectReader) addUnlogged(planned, completed int) {
	ungraded := 0
	for _, score := range r.results.Scores {
		ungraded = max(ungraded, asCount(score.Unscored, 0))
	}
	errored := planned - completed - count(r.Rows.Errored) - count(r.Rows.Ungraded)
	if errored <= 0 && ungraded == 0 {
		return
	}
	var missing row
	for added := 0; r.Rows.Len() < planned && r.Err() == nil; added++ {
		missing.Reset(r.Rows.Len())
		missing.Errored = added < errored
		missing.Ungraded = !missing.Errored && added < max(errored, 0)+ungraded
		r.add(&missing)
	}
}
