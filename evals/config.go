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
	MustPass      []string `yaml:"must_pass"`       // tags as key=value, case ids, or "*"
	LowerIsBetter []string `yaml:"lower_is_better"` // metrics
}

// DefaultConfig is what an empty agent.yaml means.
func DefaultConfig() Config { return Config{ThresholdDrop: 0.10, MinRuns: 3} }

// Policy is the settings, with the rules' say on how bad a change is. This package only measures, but it must know
// which earlier runs were critical, and its callers must all show the same verdict.
type Policy struct {
	Config
	// Grade never gives a lower level for more certainty.
	Grade func(MetricChange) Grade
}

// sliceDrop is the fall from which a slice counts as collapsed.
func (c Config) sliceDrop() float64 { return 2 * c.ThresholdDrop }

// Watches reports whether the settings ask for a quality metric to be compared.
func (c Config) Watches(metric string) bool {
	return len(c.Metrics) == 0 || slices.ContainsFunc(c.Metrics, func(name string) bool {
		return strings.EqualFold(MetricName(name), metric)
	})
}
