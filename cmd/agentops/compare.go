package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/publish"
	"github.com/agentops/agentops/reporters"
)

func compareCommand() *cobra.Command {
	var options analyzer.Options
	var format string
	cmd := &cobra.Command{
		Use:   "compare A B",
		Short: "Show how each metric moved from one eval run to another",
		Long: `Show what changed from run A to run B: the cases that broke with their old and
new answers, the prompt and model, and each metric with its interval.

A run is a results file of any runner, its folder, its name in the results
folder, "latest" or "baseline". This is no gate: a regression still gives exit
code 0.`,
		Example: `  agentops compare baseline latest
  agentops compare before.eval after.eval --format markdown`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 {
				return fmt.Errorf("compare takes two runs, not %d; see 'agentops compare --help'", len(args))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			evals, err := openEvals(cmd, options)
			if err != nil {
				return err
			}
			defer evals.Close()
			comparisons, unmatched, err := evals.Compare(cmd.Context(), args[0], args[1])
			if err != nil {
				return err
			}
			shown, err := reporters.RenderComparisons(format, displayOf(cmd), comparisons, unmatched)
			if err != nil {
				return err
			}
			_, err = cmd.OutOrStdout().Write(shown)
			return err
		},
	}
	settingsFlags(cmd, &options)
	cmd.Flags().StringVar(&format, "format", "text",
		"the output's `form`: "+strings.Join(reporters.ComparisonFormats(), ", "))
	complete(cmd, "format", reporters.ComparisonFormats()...)
	return cmd
}

func openEvals(cmd *cobra.Command, options analyzer.Options) (*analyzer.Evals, error) {
	options.Now = time.Now()
	return analyzer.OpenEvals(cmd.Context(), options)
}

// displayOf describes the terminal of a command that prints no summary of a check.
func displayOf(cmd *cobra.Command) reporters.Display {
	outputs := withTerminal(cmd, publish.Outputs{})
	return reporters.Display{Color: outputs.Color, Width: outputs.Width, Verbose: outputs.Verbose}
}
