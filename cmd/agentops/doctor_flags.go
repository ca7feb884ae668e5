package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/history"
	"github.com/agentops/agentops/internal/sshsign"
	"github.com/agentops/agentops/publish"
	"github.com/agentops/agentops/reporters"
	"github.com/agentops/agentops/reporters/evidence"
	"github.com/agentops/agentops/rules"
)

const (
	defaultReport  = ".agentops/agent/report.md"
	defaultTimeout = 2 * time.Minute
)

// doctorFlags has the flags that need parsing, beside those that go straight into the options and outputs.
type doctorFlags struct {
	options    analyzer.Options
	outputs    publish.Outputs
	floor      string
	categories []string
	formats    []string
	recursive  bool
	signKey    string
	eval       analyzer.EvalCommand
}

func (f *doctorFlags) register(cmd *cobra.Command) {
	flags, options := cmd.Flags(), &f.options
	flags.SortFlags = false
	settingsFlags(cmd, options)
	flags.StringArrayVar(&options.Results, "results", nil,
		"eval results of any runner, in place of the results folder: a file or folder `path`; repeatable")
	flags.BoolVar(&f.recursive, "recursive", false, "check every workspace under the folder")
	f.registerEval(flags)

	flags.StringVar(&f.floor, "severity-fail", "critical",
		"the least `severity` that gives exit code 2: info, warning, critical or none")
	flags.StringSliceVar(&f.categories, "categories", nil,
		"report and gate only these `categories`: "+strings.Join(categoryNames(), ", "))
	flags.StringSliceVar(&options.ExcludeRules, "exclude-rules", nil, "leave out these rule `ids` or dotted prefixes")
	flags.BoolVar(&options.RequireEval, "require-eval", false,
		"make it critical if there is no local eval run of this agent")
	flags.StringArrayVar(&options.Suites, "suite", nil,
		"this job runs only the suites with this `text` in their name, so others are not missing; repeatable")
	flags.BoolVar(&options.Partial, "partial", false,
		"only some cases ran, on purpose: absent ones do not block, and the evidence is never ready")
	flags.StringVar(&options.BaseRef, "base-ref", "",
		"judge a change against this Git `revision`: its gate is in force, and its old debt does not block")
	flags.BoolVar(&options.AcceptGateChanges, "accept-gate-changes", false,
		"with --base-ref, use the change's own settings, waivers, baselines and thresholds")

	flags.IntVar(&options.LookbackDays, "lookback-days", 0,
		"`days` of telemetry to read (default from the settings, else 7)")
	flags.BoolVar(&options.Offline, "offline", false, "open no connection; cloud rules are not checked")
	flags.DurationVar(&options.Timeout, "timeout", defaultTimeout, "time for all cloud reads of a workspace together")
	flags.BoolVar(&options.StrictPreflight, "strict-preflight", false, "exit 1 if a cloud source is skipped")
	flags.Bool("no-preflight", false, "accepted for the Python tool's pipelines; changes nothing")

	flags.StringVarP(&f.outputs.Report, "out", "o", defaultReport, "the Markdown report's `path`, from the workspace")
	flags.StringArrayVar(&f.formats, "format", nil,
		"also write `NAME[=PATH]`, to stdout without a path; repeatable: "+strings.Join(reporters.FormatNames(), ", "))
	flags.BoolVar(&options.Provenance, "evidence-pack", false, "also write evidence.json and evidence.md")
	flags.StringVar(&f.outputs.Evidence, "evidence-out", evidence.DefaultFolder,
		"the evidence pack's `folder`, from the workspace")
	flags.StringVar(&f.signKey, "sign-key", "", "sign the evidence pack with this SSH key `file`")

	complete(cmd, "severity-fail", "info", "warning", "critical", "none")
	complete(cmd, "categories", categoryNames()...)
	complete(cmd, "format", reporters.FormatNames()...)
}

func (f *doctorFlags) parse(cmd *cobra.Command) error {
	options := &f.options
	options.Now, options.LookupEnv, options.Progress = time.Now(), os.LookupEnv, progressLine(cmd)
	options.RegressedRuns = history.RegressedRuns
	options.ExcludeRules = entries(options.ExcludeRules)
	if err := options.Floor.UnmarshalText([]byte(f.floor)); err != nil {
		return fmt.Errorf("--severity-fail: %w", err)
	}
	for _, name := range entries(f.categories) {
		if !slices.Contains(categoryNames(), strings.ToLower(name)) {
			return fmt.Errorf("--categories: %q is not one of %s", name, strings.Join(categoryNames(), ", "))
		}
		options.Categories = append(options.Categories, rules.Category(strings.ToLower(name)))
	}
	if err := f.parseOutputs(); err != nil {
		return err
	}
	// An unset CI variable must not quietly turn a check off.
	for _, name := range []string{"workspace", "config", "base-ref", "out", "evidence-out", "sign-key"} {
		flag, isUsed := cmd.Flags().Lookup(name), name != "evidence-out" || options.Provenance
		if flag.Changed && flag.Value.String() == "" && isUsed {
			return fmt.Errorf("--%s is empty; give it a value or leave it out", name)
		}
	}
	switch {
	case slices.ContainsFunc(options.Suites, func(part string) bool { return strings.TrimSpace(part) == "" }):
		return errors.New("--suite is empty; give it a value or leave it out")
	case slices.Contains(options.Results, ""):
		return errors.New("--results is empty; give it a value or leave it out")
	case f.recursive && len(options.Results) > 0:
		return errors.New("with --recursive, each workspace has its own results; leave out --results")
	case cmd.Flags().Changed("lookback-days") && options.LookbackDays < 1:
		return errors.New("--lookback-days must be at least 1")
	case options.Timeout <= 0:
		return errors.New("--timeout must be more than 0, such as 90s")
	case len(options.Categories) > 0 && options.Provenance:
		return errors.New("an evidence pack covers every category; leave out --categories or --evidence-pack")
	}
	if err := f.loadSignKey(); err != nil {
		return err
	}
	if err := f.parseEval(cmd); err != nil {
		return err
	}
	return f.outputs.Check(options.Workspace, f.recursive)
}

// parseOutputs keeps the formats that are valid even if another is not, since their files must then say so.
func (f *doctorFlags) parseOutputs() error {
	if !f.options.Provenance {
		f.outputs.Evidence = ""
	}
	f.outputs.Formats = nil
	var errs []error
	for _, flag := range f.formats {
		format, err := reporters.ParseFormat(flag)
		if err == nil {
			f.outputs.Formats = append(f.outputs.Formats, format)
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// loadSignKey comes before the eval, which a bad key would waste.
func (f *doctorFlags) loadSignKey() error {
	if f.signKey == "" {
		return nil
	}
	if !f.options.Provenance {
		return errors.New("--sign-key signs the evidence pack; add --evidence-pack")
	}
	key, err := sshsign.LoadKey(f.signKey)
	if err != nil {
		return fmt.Errorf("--sign-key: %w", err)
	}
	f.outputs.SignKey = key
	return nil
}

// readOtherFlags reads past a faulty flag, since those after it may say where the outputs are.
func readOtherFlags(flags *pflag.FlagSet) {
	flags.ParseErrorsAllowlist.UnknownFlags = true
	_ = flags.ParseAll(os.Args[1:], func(flag *pflag.Flag, value string) error {
		_ = flags.Set(flag.Name, value)
		return nil
	})
}

// entries tidies a comma list as people type it.
func entries(list []string) []string {
	return strings.Fields(strings.Join(list, " "))
}

func categoryNames() []string {
	var names []string
	for _, category := range rules.Categories() {
		names = append(names, string(category))
	}
	return names
}
