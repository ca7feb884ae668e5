package formats

import (
	"cmp"
	"math"
	"strings"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/jsonscan"
	"github.com/agentops/agentops/sources/chat"
)

// azureCheck is what the columns of one subject say of the current row.
type azureCheck struct {
	subject string
	alias   *azureCheck // the evaluator as a whole; nil if this is that
	// rises is set for a built-in metric of which more is better.
	rises, isKnown bool

	row                      int // that the rest is about
	score, threshold, passed float64
	unscored                 bool // it has a cell for a score, with none in it
	skipped, failed          bool
	reason                   string
}

// checkOfRow readies a check for the current row.
func (r *azureReader) checkOfRow(check *azureCheck) *azureCheck {
	if check.row != r.current.number {
		unknown := math.NaN()
		*check = azureCheck{
			subject: check.subject, alias: check.alias, rises: check.rises, isKnown: check.isKnown,
			row: r.current.number, score: unknown, threshold: unknown, passed: unknown,
		}
		r.current.checks = append(r.current.checks, check)
	}
	return check
}

// readCheckCell reads a cell of an evaluator's output.
func (r *azureReader) readCheckCell(into *row, column *azureColumn) {
	check := r.checkOfRow(column.check)
	switch column.role {
	case azureScore:
		r.readScoreCell(into, column)
	case azurePassed:
		r.readScoreCell(into, column)
		if passed := into.Scores[len(into.Scores)-1].Number(); !math.IsNaN(passed) {
			check.passed = passed
		}
	case azureOutcome:
		check.readOutcome(r.Bytes())
	case azureThreshold:
		check.threshold = r.Float()
	case azureDirection:
		if rises := readWord(r.Scanner); !math.IsNaN(rises) {
			r.lowerIsBetter[check.subject] = rises == 0
		}
	case azureReason:
		if reason := r.readDetail(into); reason != jsonscan.NaN {
			check.reason = cmp.Or(check.reason, reason)
		}
	case azureError:
		r.readCheckError(check)
	case azureSample:
		for range r.Member("error") {
			r.readCheckError(check)
		}
	case azureModel:
		if r.evaluatorModel == "" {
			r.evaluatorModel = strings.TrimPrefix(r.Text(), jsonscan.NaN)
		}
	}
}

func (r *azureReader) readScoreCell(into *row, column *azureColumn) {
	isNull := r.Kind() == jsonscan.Null // NaN, in a file that was saved again as standard JSON
	score := r.readScore(column.metric)
	score.Errored = score.Errored || isNull
	into.Scores = append(into.Scores, score)
	r.current.scoreChecks = append(r.current.scoreChecks, column.check)
	if score.Errored {
		column.check.unscored = true
	} else if !score.IsLabel && column.role == azureScore {
		column.check.score = score.Value
	}
}

// readCheckError reads a message or an object. A number or a boolean in such a column is something else.
func (r *azureReader) readCheckError(check *azureCheck) {
	if kind := r.Kind(); kind != jsonscan.String && kind != jsonscan.Object {
		return
	}
	if message := chat.Text(r.Scanner); message != "" && message != "{}" && message != jsonscan.NaN {
		check.failed, check.reason = true, message
	}
}

func (c *azureCheck) readOutcome(cell []byte) {
	switch string(cell) {
	case "fail":
		c.passed = 0
	case "pass":
		if c.passed != 0 { // two evaluators may score one harm
			c.passed = 1
		}
	case "skipped", "not_applicable", "not applicable":
		c.skipped = true
	case "error":
		c.failed = true
	}
}

// settleChecks leaves unscored what an evaluator skipped or failed on, and returns whether the row passes the rest.
func (r *azureReader) settleChecks(into *row) float64 {
	from := &r.current
	passed := math.NaN()
	for _, check := range from.checks {
		if check.alias != nil && check.alias.row == check.row {
			check.failed = check.failed || check.alias.failed
			check.skipped = check.skipped || check.alias.skipped
		}
		outcome := r.outcomeOf(check)
		if !check.skipped && (check.failed || check.passed == 0 && math.IsNaN(outcome)) {
			into.Ungraded = true
		}
		if !math.IsNaN(outcome) && passed != 0 {
			passed = outcome
		}
		if into.detail != nil {
			into.addReason(evals.Reason{Metric: azureName(check.subject), Text: check.reason, Failed: outcome == 0})
		}
	}
	for i, check := range from.scoreChecks {
		score := &into.Scores[i]
		if check.skipped {
			*score = evals.Score{Metric: score.Metric, Value: math.NaN()}
		} else if check.failed {
			score.Errored = true
		}
	}
	if into.Ungraded && passed == 1 {
		return math.NaN()
	}
	return passed
}

// outcomeOf is 1, 0 or NaN. The SDK says "fail" of a score that it did not get, and some versions of any fraction.
func (r *azureReader) outcomeOf(check *azureCheck) float64 {
	if check.skipped || check.failed || check.unscored && math.IsNaN(check.score) && check.passed == 0 {
		return math.NaN()
	}
	if !check.isKnown {
		r.votes.add(check.subject, check.score, check.threshold, check.passed)
	}
	isFraction := check.score != math.Trunc(check.score)
	if check.passed == 0 && check.rises && isFraction && check.score >= check.threshold {
		return 1
	}
	return check.passed
}
