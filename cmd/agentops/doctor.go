package main

import (
	"cmp"
	"context"
	"errors"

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
		Args: func(cmd *cobra.Command, args []string) error { return f.failed(cobra.NoArgs(cmd, args)) },
		RunE: func(cmd *cobra.Command, _ []string) error {
			survivePipe()
			if !f.options.Provenance {
				f.outputs.Evidence = ""
			}
			f.outputs = withTerminal(cmd, f.outputs)
			if err := f.parse(cmd); err != nil {
				return f.failed(err)
			}
			if f.options.Eval != nil {
				defer stopOnInterrupt(cmd)()
			}
			if f.recursive {
				verdict, err := checkAll(cmd.Context(), f.options, f.outputs)
				return cmp.Or(f.failed(err), exitWith(verdict.ExitCode()))
			}
			verdict, err := checkOne(cmd.Context(), f.options, f.outputs)
			return cmp.Or(err, exitWith(verdict.ExitCode()))
		},
	}
	f.register(cmd)
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		readOtherFlags(cmd.Flags())
		return f.failed(flagError(cmd, err))
	})
	cmd.AddCommand(explainCommand())
	return cmd
}

// failed removes the packs that the command would have replaced, if it has an error.
func (f *doctorFlags) failed(err error) error {
	if err == nil || !f.options.Provenance {
		return err
	}
	folders := []string{f.options.Workspace}
	if f.recursive {
		folders = analyzer.WorkspaceFolders(f.options.Workspace)
	}
	for _, folder := range folders {
		err = errors.Join(err, publish.RemoveEvidence(folder, f.outputs.Evidence))
	}
	return err
}

// checkOne removes the earlier pack first, so that even a run that is killed leaves none.
func checkOne(ctx context.Context, options analyzer.Options, outputs publish.Outputs) (analyzer.Verdict, error) {
	if err := publish.RemoveEvidence(options.Workspace, outputs.Evidence); err != nil {
		return analyzer.Incomplete, err
	}
	options.Trends = outputs.Trends()
	result, err := analyzer.Analyze(ctx, options)
	if err != nil {
		return analyzer.Incomplete, err
	}
	return result.Verdict(), publish.Publish(result, outputs)
}

func checkAll(ctx context.Context, options analyzer.Options, outputs publish.Outputs) (analyzer.Verdict, error) {
	options.Trends = outputs.Trends()
	workspaces, err := analyzer.AnalyzeAll(ctx, options,
		func(folder string) error { return publish.RemoveEvidence(folder, outputs.Evidence) },
		func(result *analyzer.Result) error { return publish.Store(result, outputs) })
	if err != nil {
		return analyzer.Incomplete, err
	}
	return analyzer.Worst(workspaces), publish.Summarize(options.Workspace, workspaces, outputs)
}
