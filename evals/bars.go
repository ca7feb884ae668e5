package evals

import (
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// MinPairs is the fewest paired inputs that give error bars.
const MinPairs = 10

const (
	significance = 0.05
	confidence   = 0.95
	power        = 0.80
)

// withBars runs the paired t-test. alpha is the level at which a small drop is reported.
func (j *comparer) withBars(c *contrast, alpha float64) MetricChange {
	change := c.MetricChange
	pairs := c.pairUp()
	if change.Pairs = len(pairs); change.Pairs < MinPairs {
		return change
	}
	losses, whole := make([]float64, len(pairs)), true
	for i, p := range pairs {
		whole = whole && p.after == math.Trunc(p.after)
		if loss := c.loss(p.before, p.after); math.Abs(loss) > slack {
			losses[i] = loss
		}
	}
	mean, deviation := stat.MeanStdDev(losses, nil)
	noise := rerunError(pairs)
	standardError := max(stat.StdErr(deviation, float64(len(losses))), noise)
	student := distuv.StudentsT{Sigma: 1, Nu: float64(len(losses) - 1)}

	p := 1.0
	switch {
	case mean > 0 && deviation < slack: // every input lost the same
		p, standardError = 0, 0
	case mean > 0:
		p = student.Survival(min(cappedT(losses), mean/noise))
	}
	margin := j.quantile(student, (1+confidence)/2) * standardError
	t := j.quantile(student, 1-alpha) + j.quantile(student, power)
	detectable := t * standardError
	if whole { // such scores fall a whole point in a few rows, which is a spread of its own even where there is no noise
		detectable = max(detectable, t*t/(float64(len(pairs))+t*t))
	}
	change.Bars = &ErrorBars{
		Low: c.After - c.Before - margin, High: c.After - c.Before + margin,
		P: p, Significant: p <= significance, Detectable: max(smallDrop, detectable/c.scale),
	}
	return change
}

// quantile remembers its answers: a trend asks for the same few at every run, and each takes a search.
func (j *comparer) quantile(student distuv.StudentsT, p float64) float64 {
	key := [2]float64{student.Nu, p}
	if _, known := j.quantiles[key]; !known {
		j.quantiles[key] = student.Quantile(p)
	}
	return j.quantiles[key]
}

// rerunError is the standard error of the mean loss that the baseline's runs show among themselves; 0 for a single run.
// The spread of the losses alone understates it when passes are rare and the newest run happens to have none.
func rerunError(pairs []pair) float64 {
	var scatter, freedom, weight float64
	for _, p := range pairs {
		scatter += p.scatter
		freedom += float64(p.runs - 1)
		weight += 1 + 1/float64(p.runs)
	}
	return math.Sqrt(scatter/max(freedom, 1)*weight) / float64(len(pairs))
}

// cappedT caps losses with a positive mean where that raises their t statistic most, and returns it.
// Without the cap, one more collapsed row could widen the spread enough to excuse a drop.
func cappedT(losses []float64) float64 {
	// The best cap equals the sum of squares over the sum of the losses below it, and Newton's steps reach it from above.
	limit := math.Inf(1)
	for {
		var sum, squares float64
		for _, loss := range losses {
			if loss < limit {
				sum, squares = sum+loss, squares+loss*loss
			}
		}
		if sum <= 0 || squares/sum >= limit {
			break
		}
		limit = squares / sum
	}
	for i, loss := range losses {
		losses[i] = min(loss, limit)
	}
	mean, deviation := stat.MeanStdDev(losses, nil)
	return mean / stat.StdErr(deviation, float64(len(losses)))
}
