package main

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/publish"
)

func doctorCommand() *cobra.Command {
	var f doctorFlags
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check an agent's evals, repository and Azure set-up",
		Long: `Check an agent's evals, repository and Azure set-up, and write ranked findings.

Exit code 0: no finding reaches --severity-fail. 2: one does. 1: bad usage, a
broken settings file, or a source that could not be read.`,
		Example: `  agentops doctor
  agentops doctor --eval "npm run eval"
  agentops doctor --evidence-pack --severity-fail warning
  agentops doctor --base-ref origin/main --require-eval --format sarif=doctor.sarif
  agentops doctor --results promptfoo-output.json
  agentops doctor --recursive --workspace agents`,
		Args: func(cmd *cobra.Command, args []string) error { return f.refused(cmd, cobra.NoArgs(cmd, args)) },
		RunE: func(cmd *cobra.Command, _ []string) error {
			survivePipe()
			f.outputs = withTerminal(cmd, f.outputs)
			if err := f.parse(cmd); err != nil {
				return f.refused(cmd, err)
			}
			if f.options.Eval != nil {
				defer stopOnInterrupt(cmd)()
			}
			check := checkOne
			if f.recursive {
				check = checkAll
			}
			verdict, err := check(cmd.Context(), f.options, f.outputs)
			return cmp.Or(f.failed(err), exitWith(verdict.ExitCode()))
		},
	}
	f.register(cmd)
	cmd.SetFlagErrorFunc(func(called *cobra.Command, err error) error {
		if called != cmd { // a subcommand, which writes no report
			return flagError(called, err)
		}
		readOtherFlags(cmd.Flags())
		return f.refused(cmd, flagError(cmd, err))
	})
	cmd.AddCommand(explainCommand())
	return cmd
}

// failed puts an error in the place of all that the command would have written.
func (f *doctorFlags) failed(err error) error {
	if err == nil {
		return nil
	}
	root, outputs := f.options.Workspace, f.outputs
	if !f.recursive {
		return errors.Join(err, publish.Fail(root, outputs, err))
	}
	errs := []error{err}
	for _, folder := range analyzer.WorkspaceFolders(root) {
		errs = append(errs, publish.Fail(folder, outputs.OfOne(root, folder), err))
	}
	return errors.Join(append(errs, publish.Fail(root, outputs.OverAll(), err))...)
}

// refused is failed for flags that were not all read, or not all valid.
func (f *doctorFlags) refused(cmd *cobra.Command, err error) error {
	if err == nil {
		return nil
	}
	_ = f.parseOutputs() // those that are valid are enough
	f.outputs.Report = cmp.Or(f.outputs.Report, defaultReport)
	f.outputs.OnlyReplaceReport = !cmd.Flags().Changed("out")
	return f.failed(err)
}

func checkOne(ctx context.Context, options analyzer.Options, outputs publish.Outputs) (analyzer.Verdict, error) {
	if err := publish.Begin(options.Workspace, outputs); err != nil {
		return analyzer.Incomplete, err
	}
	options.Trends = outputs.Trends()
	options.AllBroken = outputs.AllBroken()
	result, err := analyzer.Analyze(ctx, options)
	if err != nil {
		return analyzer.Incomplete, err
	}
	return result.Verdict(), publish.Publish(result, outputs)
}

func checkAll(ctx context.Context, options analyzer.Options, outputs publish.Outputs) (analyzer.Verdict, error) {
	root := options.Workspace
	if err := publish.Begin(root, outputs.OverAll()); err != nil {
		return analyzer.Incomplete, err
	}
	options.Trends = outputs.Trends()
	options.AllBroken = outputs.AllBroken()
	workspaces, err := analyzer.AnalyzeAll(ctx, options,
		func(folder string) error { return publish.Begin(folder, outputs.OfOne(root, folder)) },
		func(r *analyzer.Result) error { return publish.Store(r, outputs.OfOne(root, r.Options.Workspace)) })
	if err != nil {
		return analyzer.Incomplete, err
	}
	for i, w := range workspaces {
		if w.Err != nil {
			folder := filepath.Join(root, w.Path)
			workspaces[i].Err = errors.Join(w.Err, publish.Fail(folder, outputs.OfOne(root, folder), w.Err))
		}
	}
	return analyzer.Worst(workspaces), publish.Summarize(root, workspaces, outputs)
}
