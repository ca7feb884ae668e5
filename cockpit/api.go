package cockpit

import (
	"bytes"
	"io"
	"math"
	"net/http"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/history"
	"github.com/agentops/agentops/internal/redact"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/reporters/summary"
)

// noMarkup keeps an answer harmless even where it is pasted into a page.
var noMarkup = jsontext.EscapeForHTML(true)

func sendJSON(w http.ResponseWriter, value any) {
	data, err := redact.JSON(value, noMarkup)
	if err != nil {
		response{err: err}.send(w)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(bytes.TrimSpace(data)) // the reader has gone
}

// limit is how many of the newest entries a request asks for. If that is no number, it answers the request itself.
func limit(w http.ResponseWriter, r *http.Request) (int, bool) {
	if !r.URL.Query().Has("limit") {
		return math.MaxInt, true
	}
	most, err := strconv.Atoi(r.URL.Query().Get("limit"))
	if err != nil || most < 0 {
		http.Error(w, "limit must be a whole number, such as 20", http.StatusBadRequest)
		return 0, false
	}
	return most, true
}

// apiRun is a run without its rows.
type apiRun struct {
	ID          string             `json:"run_id"`
	Time        summary.Stamp      `json:"timestamp"`
	Target      string             `json:"target"`
	Dataset     string             `json:"dataset"`
	Passed      *bool              `json:"passed"`
	ItemsTotal  int                `json:"items_total"`
	ItemsPassed *int               `json:"items_passed_all"` // nil if the runner gives no verdicts
	Metrics     map[string]float64 `json:"metrics"`
	Href        string             `json:"url"`
}

func newAPIRun(run *evals.Run, href string) apiRun {
	entry := apiRun{
		ID: run.ID, Time: summary.Stamp{Time: run.Time}, Target: run.Target.Raw, Dataset: run.Dataset,
		ItemsTotal: run.ItemsTotal, Metrics: run.Metrics, Href: href,
	}
	if run.CountsPasses() || run.Verdict != evals.VerdictUnknown {
		entry.ItemsPassed = &run.ItemsPassed
	}
	if run.Verdict != evals.VerdictUnknown {
		entry.Passed = new(run.Verdict == evals.VerdictPassed)
	}
	return entry
}

func (p *project) apiRuns(w http.ResponseWriter, r *http.Request) {
	most, ok := limit(w, r)
	if !ok {
		return
	}
	analysis := p.snapshot(r.Context()).analysis()
	if analysis.err != nil {
		http.Error(w, text.Line(analysis.err.Error()), http.StatusUnprocessableEntity)
		return
	}
	c, err := analysis.runs.until(r.Context(), func(c *catalog) bool {
		runs, _ := c.filtered(runFilter{})
		return len(runs) >= most
	})
	if err != nil {
		response{err: err}.send(w)
		return
	}
	var summaries []apiRun
	for _, e := range slices.Backward(c.runs[:min(len(c.runs), most)]) {
		summaries = append(summaries, newAPIRun(e.Run, e.href()))
	}
	sendJSON(w, summaries)
}

// apiHistory streams, since a history can be larger than memory should be.
func (p *project) apiHistory(w http.ResponseWriter, r *http.Request) {
	most, ok := limit(w, r)
	if !ok {
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = io.WriteString(w, "[")
	separator := ""
	for line := range history.Records(p.dir.FS(), most) {
		if r.Context().Err() != nil {
			break
		}
		if record, err := redact.JSON(jsontext.Value(line), noMarkup); err == nil {
			_, _ = w.Write(append([]byte(separator), record...))
			separator = ","
		}
	}
	_, _ = io.WriteString(w, "]")
}
