package evals

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// What a run's columns take, in cells of about 8 bytes.
const (
	cellsPerRow    = 4
	cellsPerColumn = 500
)

// A key with more values than this names its case and labels no group, and a longer tag is free text.
const (
	maxTagValues = 1000
	maxTagKeys   = 100
	maxTagLength = 200
)

// Metric is a name, worked out once for all the rows that repeat it.
type Metric struct {
	Name   string
	isHarm bool
}

// Score is one metric of a row.
type Score struct {
	Metric  *Metric
	Value   float64 // NaN if the evaluator did not apply
	Errored bool    // the evaluator failed
	IsLabel bool    // the value came from a word such as "High", which is a score only for a harm
}

// Number is the value that counts, or NaN.
func (s Score) Number() float64 {
	if s.Errored || s.IsLabel && !s.Metric.isHarm {
		return math.NaN()
	}
	return s.Value
}

// Builder gathers rows into a run. Every reader fills one, so that a row means the same whoever wrote it.
type Builder struct {
	Rows Rows

	claim     func(cells int) bool
	metrics   map[string]*Metric // by the name as written
	tagValues map[string]int     // how many each key has
}

// NewBuilder returns an empty builder. It asks claim before it takes memory, and keeps no more scores once refused.
func NewBuilder(claim func(cells int) bool) *Builder {
	claim(cellsPerColumn)
	return &Builder{
		Rows:      Rows{Scores: map[string]*Scores{}},
		claim:     claim,
		metrics:   map[string]*Metric{},
		tagValues: map[string]int{},
	}
}

// Metric returns the metric that a file calls name.
func (b *Builder) Metric(name []byte) *Metric {
	const mostRemembered = 10_000 // which no real file reaches
	if known := b.metrics[string(name)]; known != nil {
		return known
	}
	metric := &Metric{Name: MetricName(string(name))}
	metric.isHarm = HarmOf(metric.Name) != ""
	if len(b.metrics) < mostRemembered {
		b.metrics[string(name)] = metric
	}
	return metric
}

// SetPassed records the runner's verdict on a row: 1, 0, or NaN if it gave none.
func (b *Builder) SetPassed(row *Row, passed float64) { b.setNumber(row, PassRate, passed) }

func (b *Builder) setNumber(row *Row, metric string, value float64) {
	if !math.IsNaN(value) {
		row.Scores = append(row.Scores, Score{Metric: b.Metric([]byte(metric)), Value: value})
	}
}

// Add appends a row.
func (b *Builder) Add(row *Row) {
	position := b.Rows.Len()
	b.Rows.add(row)
	if !b.claim(cellsPerRow + len(b.Rows.Scores)) {
		return
	}
	b.setNumber(row, Tokens, row.Tokens)
	b.setNumber(row, Cost, row.Cost)
	b.AddScores(position, row.Scores)
	b.AddTags(position, row.Tags)
}

// AddTags labels a row. Positions must not go down.
func (b *Builder) AddTags(position int, tags []Tag) {
	for _, tag := range tags {
		b.addTag(position, tag)
	}
}

// AddScores keeps a row's first score for each metric, or the worst for a harm.
func (b *Builder) AddScores(position int, scores []Score) {
	for _, score := range scores {
		if score.Metric.Name == "" {
			continue
		}
		column := b.Rows.Scores[score.Metric.Name]
		if column == nil {
			if !b.claim(cellsPerColumn + b.Rows.Len()) {
				return
			}
			column = &Scores{}
			b.Rows.Scores[score.Metric.Name] = column
		}
		column.pad(position + 1)
		cell := &column.Values[position]
		if math.IsNaN(*cell) || score.Metric.isHarm && score.Number() > *cell {
			*cell = score.Number()
		}
		column.Errored[position] = math.IsNaN(*cell) && (score.Errored || column.Errored[position])
	}
}

func (b *Builder) addTag(position int, tag Tag) {
	positions, known := b.Rows.Tags[tag]
	if !known && !b.admitTag(tag) {
		return
	}
	if !known || positions[len(positions)-1] != int32(position) {
		b.Rows.Tags[tag] = append(positions, int32(position))
	}
}

// admitTag makes room for a new tag. A key that turns out to have too many values is dropped whole.
func (b *Builder) admitTag(tag Tag) bool {
	values, knownKey := b.tagValues[tag.Key]
	isLabel := tag.Key != "" && tag.Value != "" && len(tag.Key)+len(tag.Value) <= maxTagLength
	if !isLabel || values > maxTagValues || !knownKey && len(b.tagValues) >= maxTagKeys {
		return false
	}
	b.tagValues[tag.Key]++
	if values == maxTagValues {
		maps.DeleteFunc(b.Rows.Tags, func(other Tag, _ []int32) bool { return other.Key == tag.Key })
		return false
	}
	if b.Rows.Tags == nil {
		b.Rows.Tags = map[Tag][]int32{}
	}
	return true
}

// Attach gives the rows to a run. A metric that has no aggregate gets the mean of its scored rows.
func (b *Builder) Attach(run *Run) {
	if run.Metrics == nil {
		run.Metrics = map[string]float64{}
	}
	for _, usage := range []string{Tokens, Cost} { // runners write 0 for what they do not know
		column := b.Rows.Scores[usage]
		if column != nil && !slices.ContainsFunc(column.Values, func(value float64) bool { return value > 0 }) {
			delete(b.Rows.Scores, usage)
		}
	}
	b.Rows.DropSecretTags()
	run.Rows = b.Rows
	run.ItemsTotal = cmp.Or(run.ItemsTotal, b.Rows.Len())
	for name, column := range b.Rows.Scores {
		column.pad(b.Rows.Len())
		if value, ok := run.Value(name); ok && !math.IsInf(value, 0) && !math.IsNaN(value) {
			run.Metrics[name] = value
		}
	}
}

// Finish is Attach for a runner that stores neither a verdict nor a mean latency.
func (b *Builder) Finish(run *Run) {
	b.Attach(run)
	if latency, ok := Mean(run.Rows.Latency); ok && !math.IsInf(latency, 0) {
		run.Metrics[AverageLatency] = latency
	}
	run.countPasses()
}
