package diagnosis

import (
	"cmp"
	"slices"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/text"
)

func (d *Draft) scores() []Score {
	var scores []Score
	compared := map[string]bool{}
	for _, c := range d.changes {
		if !isShown(c.Metric) {
			continue
		}
		score := Score{Metric: c.Metric, After: c.After, Baseline: c.Baseline}
		score.compareWith(c.Before)
		if c.Metric != evals.AverageLatency {
			score.Reading = c.Movement()
		}
		scores, compared[c.Metric] = append(scores, score), true
	}
	for _, metric := range d.run.MetricNames() {
		if !compared[metric] && isShown(metric) {
			scores = append(scores, d.untestedScore(metric))
		}
	}
	slices.SortStableFunc(scores, func(a, b Score) int { return cmp.Compare(d.placeOf(a), d.placeOf(b)) })
	return scores
}

// isShown leaves out a runner's bookkeeping.
func isShown(metric string) bool {
	return evals.KindOf(metric) != evals.OtherMetric || isExpense(metric)
}

func isExpense(metric string) bool { return evals.IsUsage(metric) || metric == evals.AverageLatency }

// untestedScore is for latency, and for a metric that is new or that the settings leave out.
func (d *Draft) untestedScore(metric string) Score {
	score := Score{Metric: metric}
	score.After, _ = d.run.Value(metric)
	if d.earlier == nil {
		return score
	}
	if before, found := d.earlier.Value(metric); found {
		score.Baseline = d.diagnosis.Baseline.Kind
		score.compareWith(before)
	}
	return score
}

func (s *Score) compareWith(before float64) {
	s.Before, s.Change = &before, ChangeOf(s.Metric, before, s.After)
}

// ChangeOf words a change for people: in plain percent for cost, tokens and latency. It is empty for none.
func ChangeOf(metric string, before, after float64) string {
	switch {
	case text.Number(before) == text.Number(after):
		return ""
	case isExpense(metric) && before > 0:
		return percent(before, after)
	}
	return text.Signed(after - before)
}

// percent is a change as a plain share of the old value.
func percent(before, after float64) string {
	if after > before {
		return "+" + text.Percent(after/before-1)
	}
	return text.Percent(after/before - 1)
}

// placeOf orders the table so that what matters is left when it is cut short.
func (d *Draft) placeOf(s Score) int {
	if i := slices.IndexFunc(d.losses, func(l loss) bool { return l.metric == s.Metric }); i >= 0 {
		return i - len(d.losses)
	}
	switch {
	case isExpense(s.Metric):
		return 2
	case s.Change == "":
		return 1
	}
	return 0
}
