package rules

import (
	"github.com/agentops/agentops/evals"
)

// Config is the part of checks in agent.yaml that rules read.
type Config struct {
	Regression evals.Config  `yaml:"regression"`
	Cost       CostConfig    `yaml:"cost"`
	Latency    LatencyConfig `yaml:"latency"`
	Errors     ErrorsConfig  `yaml:"errors"`
	Safety     SafetyConfig  `yaml:"safety"`
	Posture    PostureConfig `yaml:"posture"`
	Opex       OpexConfig    `yaml:"opex"`

	OperationalExcellence struct {
		Specs SpecConfig `yaml:"spec_conformance"`
	} `yaml:"operational_excellence"`
}

// LatencyConfig is checks.latency.
type LatencyConfig struct {
	// Seconds is 0 when unset, since only a limit that the user set beats those of agentops.yaml and the run.
	Seconds float64 `yaml:"p95_threshold_seconds" above:"0"`
}

const defaultLatencySeconds = 5.0

// ErrorsConfig is checks.errors.
type ErrorsConfig struct {
	RateThreshold float64 `yaml:"rate_threshold" min:"0" max:"1"`
}

// SafetyConfig is checks.safety.
type SafetyConfig struct {
	SeverityFloor       string `yaml:"severity_floor" oneof:"Low Medium High"`
	MinRuntimeHits      int    `yaml:"min_runtime_hits" min:"1"`
	RuntimeCriticalHits int    `yaml:"runtime_critical_hits" min:"1"`
}

// PostureConfig is checks.posture.
type PostureConfig struct {
	Enabled      bool     `yaml:"enabled"` // the waf.* rules
	Pillar       string   `yaml:"pillar"`  // accepted, and without effect
	ExcludeRules []string `yaml:"exclude_rules"`
}

// OpexConfig is checks.opex.
type OpexConfig struct {
	Enabled          bool    `yaml:"enabled"` // the stale and flaky rules
	StaleAfterDays   int     `yaml:"stale_after_days" min:"1"`
	MinRunsForFlaky  int     `yaml:"min_runs_for_flaky" min:"3"`
	FlakyCVThreshold float64 `yaml:"flaky_cv_threshold" above:"0" max:"1"`
}

// SpecConfig is checks.operational_excellence.spec_conformance.
type SpecConfig struct {
	Enabled        bool            `yaml:"enabled"`
	Detectors      []string        `yaml:"detectors" oneof:"spec-kit agents-md"` // empty means both
	StaleAfterDays int             `yaml:"stale_after_days" min:"1"`
	Skip           []string        `yaml:"skip"` // the analyzer treats these as excluded
	Judge          SpecJudgeConfig `yaml:"llm_assist"`
}

// SpecJudgeConfig is the llm_assist block of SpecConfig.
type SpecJudgeConfig struct {
	Enabled           bool    `yaml:"enabled"`
	MinConfidence     float64 `yaml:"severity_floor" min:"0" max:"1"`
	MaxInputChars     int     `yaml:"max_input_chars" min:"1000" max:"200000"`
	MaxWorkspacePaths int     `yaml:"max_workspace_paths" min:"10" max:"2000"`
}

// DefaultConfig is what an empty agent.yaml means.
func DefaultConfig() Config {
	config := Config{
		Regression: evals.DefaultConfig(),
		Cost:       CostConfig{ThresholdRise: 0.25},
		Errors:     ErrorsConfig{RateThreshold: 0.05},
		Safety:     SafetyConfig{SeverityFloor: "Medium", MinRuntimeHits: 1, RuntimeCriticalHits: 10},
		Posture:    PostureConfig{Enabled: true},
		Opex:       OpexConfig{Enabled: true, StaleAfterDays: 14, MinRunsForFlaky: 5, FlakyCVThreshold: 0.30},
	}
	config.OperationalExcellence.Specs = SpecConfig{
		Enabled: true, StaleAfterDays: 30,
		Judge: SpecJudgeConfig{MinConfidence: 0.6, MaxInputChars: 30000, MaxWorkspacePaths: 200},
	}
	return config
}
