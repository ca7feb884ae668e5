package evals

import (
	"math"
	"strings"

	"github.com/agentops/agentops/internal/text"
)

// Threshold is a bound on a metric's aggregate.
type Threshold struct {
	Metric   string
	Operator string // >=, <=, >, < or ==
	Value    float64
	At       text.Location
}

// Bounds reports whether the threshold is for a metric, in any letter case.
func (t Threshold) Bounds(metric string) bool { return strings.EqualFold(MetricName(t.Metric), metric) }

// IsCeiling reports whether the metric must stay under the threshold.
func (t Threshold) IsCeiling() bool { return strings.HasPrefix(t.Operator, "<") }

// MetBy reports whether an aggregate satisfies the threshold. One that only rounding keeps off it sits on it.
func (t Threshold) MetBy(value float64) bool {
	if math.Abs(value-t.Value) < 1e-9 {
		return strings.HasSuffix(t.Operator, "=")
	}
	return t.Operator != "==" && t.IsCeiling() == (value < t.Value)
}
