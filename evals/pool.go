package evals

import (
	"cmp"
	"iter"
	"maps"
	"math"
	"slices"

	"github.com/agentops/agentops/internal/redact"
)

// Pool makes one run of several of a series, oldest first: attempts, shards, or both. A case that several of them have
// gets a row from each. The run takes its name, file and time from the last.
func Pool(runs []*Run) *Run {
	if len(runs) == 1 {
		return runs[0]
	}
	pooled := *runs[len(runs)-1]
	pooled.Rows = Rows{Scores: map[string]*Scores{}, Tags: map[Tag][]int32{}}
	pooled.Parts, pooled.LowerIsBetter = nil, map[string]bool{}
	pooled.ItemsTotal, pooled.ItemsPassed = 0, 0
	pooled.StartedAt = runs[0].StartedAt
	var drawn []*Run
	for i, run := range runs {
		isCopy := run.SHA256 != "" && slices.ContainsFunc(runs[:i], func(earlier *Run) bool {
			return earlier.SHA256 == run.SHA256 && Key(earlier) == Key(run)
		})
		pooled.Rows.extend(&run.Rows, isCopy)
		if !isCopy && !run.Rows.AllCached() {
			drawn = append(drawn, run)
		}
		pooled.Parts = append(pooled.Parts, run.parts()...)
		pooled.ItemsTotal += run.ItemsTotal
		pooled.ItemsPassed += run.ItemsPassed
		pooled.Unfinished = cmp.Or(pooled.Unfinished, run.Unfinished)
		pooled.Dataset = cmp.Or(pooled.Dataset, run.Dataset)
		pooled.Verdict = max(pooled.Verdict, run.Verdict) // running again erases no failure
		maps.Copy(pooled.LowerIsBetter, run.LowerIsBetter)
	}
	pooled.Metrics = pooledMetrics(runs)
	pooled.Attempts = countAttempts(drawn)
	pooled.details = pooledDetails(runs)
	if pooled.VerdictFromRows && pooled.Rows.Len() > 0 {
		pooled.countPasses()
	}
	return &pooled
}

func (r *Run) parts() []*Run {
	if len(r.Parts) > 0 {
		return r.Parts
	}
	part := *r
	part.Rows, part.details = Rows{}, nil
	return []*Run{&part}
}

// Append adds other rows at the end.
func (r *Rows) Append(other *Rows) { r.extend(other, false) }

// extend appends the rows of another run. Those of a copy are no new draws.
func (r *Rows) extend(other *Rows, isCopy bool) {
	start := r.Len()
	for position := range other.Len() {
		row := other.at(position)
		row.Cached = row.Cached || isCopy
		r.add(&row)
	}
	if r.Tags == nil && len(other.Tags) > 0 {
		r.Tags = map[Tag][]int32{}
	}
	for tag, positions := range other.Tags {
		for _, position := range positions {
			r.Tags[tag] = append(r.Tags[tag], int32(start)+position)
		}
	}
	for metric, scores := range other.Scores {
		column := cmp.Or(r.Scores[metric], &Scores{})
		column.pad(start)
		column.Values = append(column.Values, scores.Values...)
		column.Errored = append(column.Errored, scores.Errored...)
		r.Scores[metric] = column
	}
	for _, column := range r.Scores {
		column.pad(r.Len())
	}
}

// pooledMetrics weighs each run's aggregate by the rows that it stands for.
func pooledMetrics(runs []*Run) map[string]float64 {
	sums, weights := map[string]float64{}, map[string]float64{}
	for _, run := range runs {
		for metric, value := range run.Metrics {
			weight := float64(max(run.scoredRows(metric), 1))
			sums[metric] += weight * value
			weights[metric] += weight
		}
	}
	for metric := range sums {
		sums[metric] /= weights[metric]
	}
	return sums
}

func (r *Run) scoredRows(metric string) int {
	column := r.Rows.Scores[metric]
	if column == nil {
		return r.ItemsTotal
	}
	scored := 0
	for _, value := range column.Values {
		if !math.IsNaN(value) {
			scored++
		}
	}
	return scored
}

// countAttempts is the most attempts in which any one case ran, so that the shards of an attempt count as one.
func countAttempts(runs []*Run) int {
	attempts := map[uint64]int{}
	most := 1
	for _, run := range runs {
		cases := slices.Compact(slices.Sorted(slices.Values(run.Rows.Input)))
		if len(cases) == 0 {
			cases = []uint64{0}
		}
		for _, input := range cases {
			attempts[input] += max(run.Attempts, 1)
			most = max(most, attempts[input])
		}
	}
	return most
}

// pooledDetails asks each run for its own rows. It holds on to their readers alone, so that their rows can be freed.
func pooledDetails(runs []*Run) DetailReader {
	readers, lengths := make([]DetailReader, len(runs)), make([]int, len(runs))
	for i, run := range runs {
		readers[i], lengths[i] = run.details, run.Rows.Len()
	}
	return func(positions []int) iter.Seq2[int, Detail] {
		return func(yield func(int, Detail) bool) {
			start := 0
			for i, read := range readers {
				own := positionsWithin(positions, start, lengths[i])
				for position, detail := range (&Run{details: read}).Details(own) {
					if !yield(start+position, detail) {
						return
					}
				}
				start += lengths[i]
			}
		}
	}
}

// positionsWithin returns the positions in a stretch of rows, counted from its start.
func positionsWithin(positions []int, start, length int) (within []int) {
	for _, position := range positions {
		if position >= start && position < start+length {
			within = append(within, position-start)
		}
	}
	return within
}

// SetupDifference names what keeps two files from being one run, or is empty. What only one of them records is taken
// to be the same.
func SetupDifference(a, b *Run) string {
	differ := func(x, y string) bool { return x != "" && y != "" && x != y }
	switch {
	case differ(a.Setup.Model, b.Setup.Model):
		return "models"
	case differ(a.Setup.Prompt, b.Setup.Prompt) && redact.String(a.Setup.Prompt) != redact.String(b.Setup.Prompt):
		return "prompts" // a stored run has its prompt redacted
	case differ(a.Target.Version, b.Target.Version):
		return "versions of the agent"
	case differ(a.Stamp.CodeDigest, b.Stamp.CodeDigest):
		return "code"
	}
	return ""
}
