package foundry

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/agentops/agentops/evals"
)

// result is what one evaluator made of a row.
type result struct {
	Name   string  `json:"name"` // the user's label
	Metric string  `json:"metric"`
	Status string  `json:"status"`
	Label  string  `json:"label"`
	Score  any     `json:"score"` // a number, a harm label or a flag
	Passed *bool   `json:"passed"`
	Reason string  `json:"reason"`
	Error  failure `json:"error"`
	Sample sample  `json:"sample"`
}

func (r result) failure() failure { return cmp.Or(r.Error, r.Sample.Error) }

func isOneOf(word string, words ...string) bool {
	return slices.Contains(words, strings.ToLower(strings.TrimSpace(word)))
}

func isErrorStatus(status string) bool { return isOneOf(status, "error", "errored") }

func (r result) isSkipped() bool {
	return isOneOf(r.Status, "skipped") || isOneOf(r.Label, "skipped", "not_applicable")
}

// verdict comes as a flag, as a label, or not at all.
func (r result) verdict() (passed, graded bool) {
	switch {
	case r.isSkipped():
		return false, false
	case r.Passed != nil:
		return *r.Passed, true
	}
	return isOneOf(r.Label, "pass", "passed"), isOneOf(r.Label, "pass", "passed", "fail", "failed")
}

// value is NaN where there is no score, which is an error unless the evaluator did not apply or gave only a verdict.
func (r result) value() (score float64, errored bool) {
	switch {
	case r.isSkipped():
		return math.NaN(), false
	case isErrorStatus(r.Status), r.failure() != "":
		return math.NaN(), true
	}
	switch score := r.Score.(type) {
	case float64:
		return score, false
	case bool:
		return flag(score), false
	case string:
		if level, ok := evals.HarmScore(score); ok {
			return level, false
		}
		if number, err := strconv.ParseFloat(score, 64); err == nil && !math.IsInf(number, 0) {
			return number, math.IsNaN(number)
		}
	}
	metric := cmp.Or(r.Metric, r.Name)
	_, hasScale := evals.KnownDirection(metric)
	passed, graded := r.verdict()
	switch {
	case !graded:
		return math.NaN(), true
	case slices.Contains(evals.FlaggedHarms(), evals.HarmOf(metric)):
		return flag(!passed), false
	case hasScale: // on which a pass is no 1
		return math.NaN(), !passed && !isOneOf(r.Label, "fail", "failed")
	}
	return flag(passed), false
}

func flag(set bool) float64 {
	if set {
		return 1
	}
	return 0
}
