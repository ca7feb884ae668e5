package diagnosis

import (
	"math"
	"slices"

	"github.com/agentops/agentops/evals"
)

// requestOldAnswers looks on disk for the answers that a committed baseline does not keep.
func (d *Draft) requestOldAnswers(s *evals.Series) {
	if len(d.losses) == 0 || d.earlier == nil || d.earlier != s.Committed || d.earlier.KeepsAnswers {
		return
	}
	good := d.goodRunOnDisk(s)
	if good == nil {
		return
	}
	for now, before := range evals.Pairs(d.run, good) {
		if len(now) == 0 || len(before) == 0 {
			continue
		}
		c := d.listed[int(now[0])]
		if c == nil {
			continue
		}
		if i := slices.IndexFunc(before, func(row int32) bool { return c.wasBetterIn(good, int(row)) }); i >= 0 {
			d.request(good, int(before[i]), func(_ evals.Detail, answer Answer) { c.oldAnswer = &answer })
		}
	}
}

// goodRunOnDisk is the run that was accepted as the baseline, or else the last before the drop. It may be nil.
func (d *Draft) goodRunOnDisk(s *evals.Series) *evals.Run {
	var lastGood *evals.Run
	onset := d.diagnosis.Onset
	for _, run := range s.Runs[:len(s.Runs)-1] {
		switch {
		case run.Time.Equal(s.Committed.Time):
			return run
		case onset != nil && onset.LastGood != nil && *onset.LastGood == refTo(run):
			lastGood = run
		}
	}
	return lastGood
}

// wasBetterIn reports whether a row scored nearer to the baseline than the case does now. If not, its answer would
// show nothing of what was lost.
func (c *Case) wasBetterIn(run *evals.Run, position int) bool {
	if len(c.Scores) == 0 || c.Scores[0].Before == nil {
		return false
	}
	score := c.Scores[0]
	then := scoreAt(run, score.Metric, position)
	return math.Abs(then-*score.Before) < math.Abs(then-score.After)
}
