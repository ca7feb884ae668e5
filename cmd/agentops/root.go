package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentops/agentops/internal/version"
)

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "agentops",
		Short: "Tell whether an AI agent is fit to merge and release",
		Example: `  agentops demo                     see Doctor catch a regression in a sample project
  agentops init                     set up a project
  agentops doctor --evidence-pack   check this project`,
		Version:       version.String(),
		SilenceUsage:  true,
		SilenceErrors: true,
		PersistentPreRun: func(cmd *cobra.Command, _ []string) {
			// A renamed binary must not take over the completion of the Python tool.
			if cmd.HasParent() && cmd.Parent().Name() == "completion" {
				cmd.Root().Use = strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe")
			}
		},
	}
	root.PersistentFlags().BoolP("verbose", "v", false, "in doctor's summary, show every finding and unchecked rule")
	root.SetFlagErrorFunc(flagError)
	root.AddCommand(
		doctorCommand(),
		cockpitCommand(),
		demoCommand(),
		schemaCommand(),
		evalCommand(),
		baselineCommand(),
		compareCommand(),
		evidenceCommand(),
		guardCommand(),
		initCommand(),
		workflowCommand(),
		ciCommand(),
	)
	return root
}

// parentCommand only holds subcommands. If it could not run, it would answer a mistyped one with its help and exit
// code 0.
func parentCommand(name, short string, children ...*cobra.Command) *cobra.Command {
	parent := &cobra.Command{
		Use: name, Short: short, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	parent.AddCommand(children...)
	return parent
}

func flagError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w; see '%s --help'", err, cmd.CommandPath())
}

// evalCommand answers people who reach this binary when they meant Microsoft's, which has the same name.
func evalCommand() *cobra.Command {
	return &cobra.Command{
		Use:                "eval",
		Hidden:             true,
		DisableFlagParsing: true,
		RunE: func(*cobra.Command, []string) error {
			return errors.New("this is AgentOps Doctor, which judges eval results and does not run evals.\n" +
				"'agentops eval' belongs to Microsoft's Python tool of the same name: call that one by its path, " +
				"or rename this binary, which works under any file name")
		},
	}
}
