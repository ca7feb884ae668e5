package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/reporters"
)

const defaultBaselineRuns = 5

// baselineFlags are those that accept and record share.
type baselineFlags struct {
	options analyzer.Options
	answers bool
}

func baselineCommand() *cobra.Command {
	return parentCommand("baseline", "Work with committed baselines", recordCommand(), acceptCommand())
}

func (f *baselineFlags) register(cmd *cobra.Command) {
	settingsFlags(cmd, &f.options)
	cmd.Flags().BoolVar(&f.answers, "answers", false,
		"also commit each case's answer, redacted and cut short, now and until --answers=false")
}

func acceptCommand() *cobra.Command {
	var f baselineFlags
	cmd := &cobra.Command{
		Use:   "accept [RUN...]",
		Short: "Make eval runs the committed baseline of their series",
		Long: `Show what moves, then write the runs to .agentops/baseline/ as one baseline,
with every score of every case and no secrets. Several runs of the same agent
show which cases are steady, so that Doctor can tell a break from noise.

RUN is a results file of any runner, its folder, or its name in the results
folder; by default, the newest run. A run is refused, with exit code 1, if its
runner failed it, it is critically incomplete, or no case passes.`,
		Example: `  agentops baseline accept
  agentops baseline accept 2027-01-14T09-30-00Z
  agentops baseline accept monday.json tuesday.json wednesday.json`,
		RunE: func(cmd *cobra.Command, names []string) error {
			if slices.Contains(names, "") { // an unset CI variable must not quietly accept whatever ran last
				return errors.New("RUN is empty; name a run or leave it out")
			}
			return f.accept(cmd, analyzer.Acceptance{Names: names})
		},
	}
	f.register(cmd)
	return cmd
}

func recordCommand() *cobra.Command {
	var f baselineFlags
	var eval analyzer.EvalCommand
	cmd := &cobra.Command{
		Use:   "record --eval COMMAND",
		Short: "Run an eval several times, and accept the runs as one baseline",
		Long: `Run an eval several times, and write the runs to .agentops/baseline/ as one
baseline. It then shows which cases are steady, so that Doctor can tell a break
from noise.

The command runs in a shell in the workspace, and writes to the results folder
or the --results paths. It may overwrite the same file each time.`,
		Example: `  agentops baseline record --eval "npm run eval"
  agentops baseline record --eval "promptfoo eval -o out.json" --results out.json --runs 3`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if slices.Contains(f.options.Results, "") {
				return errors.New("--results is empty; give it a value or leave it out")
			}
			if err := completeEval(cmd, &eval, "runs"); err != nil {
				return err
			}
			return f.accept(cmd, analyzer.Acceptance{Eval: &eval})
		},
	}
	f.register(cmd)
	cmd.Flags().StringVar(&eval.Line, "eval", "", "the shell `command` that runs your eval")
	cmd.Flags().IntVar(&eval.Attempts, "runs", defaultBaselineRuns, "run it `N` times")
	cmd.Flags().StringArrayVar(&f.options.Results, "results", nil,
		"the file or folder `path` that it writes, if not the results folder; repeatable")
	return cmd
}

func (f *baselineFlags) accept(cmd *cobra.Command, acceptance analyzer.Acceptance) error {
	defer stopOnInterrupt(cmd)()
	if cmd.Flags().Changed("answers") {
		acceptance.Answers = &f.answers
	}
	evals, err := openEvals(cmd, f.options)
	if err != nil {
		return err
	}
	defer evals.Close()
	accepted, err := evals.Accept(cmd.Context(), acceptance)
	if len(accepted.Baselines) == 0 {
		return err
	}
	_, printErr := cmd.OutOrStdout().Write(reporters.RenderAccepted(accepted))
	return errors.Join(err, printErr)
}
