package evals

import (
	"slices"
	"strings"
)

// Config is checks.regression in agent.yaml.
type Config struct {
	Metrics       []string `yaml:"metrics"` // empty means every quality metric
	ThresholdDrop float64  `yaml:"threshold_drop" min:"0" max:"1"`
	MinRuns       int      `yaml:"min_runs" min:"2"`
	MustPass      []string `yaml:"must_pass"` // tags as key=value, case ids, or "*"
}

// DefaultConfig is what an empty agent.yaml means.
func DefaultConfig() Config { return Config{ThresholdDrop: 0.10, MinRuns: 3} }

// CriticalDrop is the drop from which a regression blocks.
func (c Config) CriticalDrop() float64 { return max(2*c.ThresholdDrop, 0.20) }

// Watches reports whether the settings ask for a quality metric to be compared.
func (c Config) Watches(metric string) bool {
	return len(c.Metrics) == 0 || slices.ContainsFunc(c.Metrics, func(name string) bool {
		return strings.EqualFold(MetricName(name), metric)
	})
}
