package results

import (
	"archive/zip"
	"cmp"
	"fmt"
	"math"
	"path"
	"strings"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/jsonscan"
	"github.com/agentops/agentops/sources/chat"
)

// inspect is an Inspect AI log. As a zip it keeps the log and its rows in two members.
var inspect = format{
	marks:   []string{"eval.task"},
	hasHead: true,
	inZip: func(members map[string]*zip.File) (main, rows *zip.File) {
		// One with no header is still being written, and has only its journal.
		return cmp.Or(members["header.json"], members["_journal/start.json"]), members["summaries.json"]
	},
	read: func(d *document) []*evals.Run {
		r := inspectReader{table: newTable(d, inspectInput), idOf: map[uint64]uint64{}}
		r.readLog()
		if d.rowsApart != nil && !d.stopAtHead(true) {
			d.continueIn(d.rowsApart, func() { r.readRows(r.readSample) })
		}
		return []*evals.Run{r.result()}
	},
}

type inspectReader struct {
	*table
	status      string
	invalidated bool
	task        inspectTask
	results     inspectResults
	stats       struct {
		StartedAt   string `json:"started_at"`
		CompletedAt string `json:"completed_at"`
	}

	ids  []uint64          // of each row's sample
	idOf map[uint64]uint64 // by input; 0 if several samples have that input
}

type inspectTask struct {
	Created string `json:"created"`
	Name    string `json:"task"`
	Version any    `json:"task_version"` // a number or a string
	Model   string `json:"model"`
	Dataset struct {
		Name string `json:"name"`
	} `json:"dataset"`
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
		case "results":
			r.Decode(&r.results)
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

func (r *inspectReader) readSample(into *row) {
	var id uint64
	for name := range r.Members() {
		switch string(name) {
		case "id":
			text := r.Bytes()
			if number := jsonscan.ParseFloat(text); number >= 0 && number <= math.MaxInt32 {
				into.Index = int(number)
			}
			id = evals.InputHash(text)
		case "input":
			r.readInput(into)
		case "total_time":
			into.Latency = r.Float()
		case "error":
			into.Errored = readHasError(r.Scanner)
		case "scores":
			for name := range r.Members() {
				scorer := r.Metric(name)
				for range r.Member("value") {
					if r.Kind() == jsonscan.Null { // NaN, as standard JSON has it
						into.Scores = append(into.Scores, evals.Score{Metric: scorer, Errored: true})
					}
					r.readValue(into, scorer)
				}
			}
		}
	}
	r.ids = append(r.ids, id)
	if earlier, seen := r.idOf[into.Input]; seen && earlier != id {
		id = 0
	}
	r.idOf[into.Input] = id
}

func (r *inspectReader) readValue(into *row, m *evals.Metric) {
	switch r.Kind() {
	case jsonscan.Object:
		for name := range r.Members() {
			r.readValue(into, r.Metric(fmt.Appendf(nil, "%s/%s", m.Name, name)))
		}
	case jsonscan.String:
		s := evals.Score{Metric: m}
		switch word := r.Text(); {
		case word == "C" || strings.EqualFold(word, "yes"):
			s.Value = 1
		case word == "P":
			s.Value = 0.5
		case word == jsonscan.NaN:
			s.Value, s.Errored = math.NaN(), true
		case word != "I" && word != "N":
			s.Value = zeroIfNaN(wordValue(word)) // as Inspect itself counts it
		}
		into.Scores = append(into.Scores, s)
	default:
		into.Scores = append(into.Scores, r.readScore(m))
	}
}

// inspectInput cuts an input where a zip's summaries do, so that both kinds of log pair.
func inspectInput(s *jsonscan.Scanner) []byte {
	const summaryLength = 5120
	text := chat.Input(s)
	return text[:min(len(text), summaryLength)]
}

func (r *inspectReader) result() *evals.Run {
	run := &evals.Run{
		Runner: "inspect", Time: firstTime(r.stats.CompletedAt, r.task.Created), StartedAt: cmp.Or(r.stats.StartedAt, r.task.Created),
		Dataset: publicName(r.task.dataset()), ItemsTotal: max(r.results.Total, 0),
	}
	run.Target.Name = publicName(r.task.Model)
	run.Target.Raw = run.Target.Name
	if r.invalidated {
		run.Unfinished = "invalidated"
	} else if r.status != "success" {
		run.Unfinished = cmp.Or(r.status, "started")
	}
	for i, input := range r.Rows.Input {
		if r.idOf[input] == 0 { // samples that differ only in an image, or past the cut
			r.Rows.Input[i] = input ^ r.ids[i]
		}
	}
	if r.results.Completed != nil && !r.stopped {
		r.addUnlogged(run.ItemsTotal, *r.results.Completed)
	}
	r.nameMetrics(run)
	return r.finish(run)
}

func (t inspectTask) dataset() string {
	name := t.Name
	if t.Version != nil && fmt.Sprint(t.Version) != "0" {
		name += fmt.Sprint(" v", t.Version)
	}
	if data := datasetName(t.Dataset.Name); data != "" && data != path.Base(t.Name) {
		name += " (" + data + ")"
	}
	return name
}
