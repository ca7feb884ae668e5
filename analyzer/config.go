package analyzer

import (
	"errors"
	"fmt"

	"github.com/agentops/agentops/internal/yamldoc"
	"github.com/agentops/agentops/rules"
	"github.com/agentops/agentops/sources/foundry"
	"github.com/agentops/agentops/sources/judge"
	"github.com/agentops/agentops/sources/m365"
	"github.com/agentops/agentops/sources/monitor"
	"github.com/agentops/agentops/sources/resources"
	"github.com/agentops/agentops/sources/results"
)

// ConfigFile is where Doctor's settings are, unless --config says otherwise.
const ConfigFile = ".agentops/agent.yaml"

// Config is agent.yaml. Each source and rule family owns its piece.
type Config struct {
	Version      int `yaml:"version"`
	LookbackDays int `yaml:"lookback_days" min:"1"`

	// Server belongs to the Python tool, which shares this file.
	Server struct {
		GitHubAppClientID string `yaml:"github_app_client_id"`
	} `yaml:"server"`

	Sources struct {
		Results   results.Config   `yaml:"results_history"`
		Monitor   monitor.Config   `yaml:"azure_monitor"`
		Foundry   foundry.Config   `yaml:"foundry_control"`
		Resources resources.Config `yaml:"azure_resources"`
		M365      m365.Config      `yaml:"microsoft365_agents"`
	} `yaml:"sources"`

	Checks struct {
		Rules rules.Config `yaml:",inline"`
		Judge judge.Config `yaml:"llm_assist"`
	} `yaml:"checks"`
}

// DefaultConfig is what an empty agent.yaml means.
func DefaultConfig() Config {
	config := Config{Version: 1, LookbackDays: 7}
	config.Sources.Results = results.DefaultConfig()
	config.Sources.Monitor = monitor.DefaultConfig()
	config.Sources.Foundry = foundry.DefaultConfig()
	config.Sources.Resources = resources.DefaultConfig()
	config.Sources.M365 = m365.DefaultConfig()
	config.Checks.Rules = rules.DefaultConfig()
	config.Checks.Judge = judge.DefaultConfig()
	return config
}

// parseConfig reads agent.yaml over the defaults, and checks the rule ids in it.
func parseConfig(file string, data []byte) (Config, yamldoc.Lines, error) {
	config := DefaultConfig()
	lines, err := yamldoc.Decode(file, data, &config)
	faults := []error{err}
	checkEach := func(key string, entries []string, check func(string) error) {
		for i, entry := range entries {
			if err := check(entry); err != nil {
				line := lines[fmt.Sprintf("%s[%d]", key, i)]
				faults = append(faults, &yamldoc.Error{File: file, Line: line, Key: key, Problem: err.Error()})
			}
		}
	}
	checkEach("checks.posture.exclude_rules", config.Checks.Rules.Posture.ExcludeRules, checkSelector)
	skipped := config.Checks.Rules.OperationalExcellence.Specs.Skip
	checkEach("checks.operational_excellence.spec_conformance.skip", skipped, checkSelector)
	checkEach("checks.llm_assist.rules", config.Checks.Judge.Rules, judge.CheckSelector)
	return config, lines, errors.Join(faults...)
}

func checkSelector(selector string) error {
	_, err := rules.Select(selector)
	return err
}
