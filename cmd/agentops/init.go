package main

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/templates"
)

func initCommand() *cobra.Command {
	scaffold := templates.Scaffold{LookupEnv: os.LookupEnv}
	var noPrompt bool
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Set up a project for its eval runner, and show the next commands",
		Long: `See which eval runner and package manager a project has, and whether it uses
Azure. Write the settings and ignore rules that fit, and show the next commands.
For an agent with no runner yet, also write a starter dataset and thresholds.
Files that are already there are kept. On a terminal it asks what is left open.`,
		Example: `  agentops init
  agentops init --no-prompt --agent support:3
  agentops init --reconfigure --agent support:4`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !noPrompt && term.IsTerminal(int(os.Stdin.Fd())) {
				scaffold.In, scaffold.Out = os.Stdin, cmd.ErrOrStderr()
			}
			outcome, err := templates.Init(scaffold)
			printOutcome(cmd.OutOrStdout(), outcome)
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&scaffold.Dir, "dir", ".", "the project's `folder`")
	flags.StringVar(&scaffold.Dir, "path", ".", "the `folder`, as with --dir")
	flags.BoolVar(&scaffold.Force, "force", false, "replace the starter files that are there")
	flags.BoolVar(&noPrompt, "no-prompt", false, "ask nothing, and take the defaults")
	flags.BoolVar(&scaffold.Reconfigure, "reconfigure", false,
		"change the agent, dataset and endpoint in the files that are there")
	flags.StringVar(&scaffold.Agent, "agent", "", "the `agent`: NAME:VERSION, a URL or model:DEPLOYMENT")
	flags.StringVar(&scaffold.Dataset, "dataset", "", "the dataset: a JSONL `path` from the project, or a URL")
	flags.StringVar(&scaffold.ProjectEndpoint, "project-endpoint", "",
		"the Foundry project's `URL`, for the env file")
	flags.StringVar(&scaffold.ConnectionString, "appinsights-connection-string", "",
		"Application Insights, for the env file")
	flags.StringVar(&scaffold.AzdEnv, "azd-env", "",
		"write the env file of this azd `environment` (default: the active one, else .agentops/.env)")
	flags.Bool("no-appinsights", false, "accepted, and changes nothing")
	return cmd
}

func printOutcome(out io.Writer, outcome templates.Outcome) {
	if outcome.Summary != "" {
		fmt.Fprintf(out, "%s\n\n", outcome.Summary)
	}
	for _, file := range outcome.Files {
		line := file.File
		if file.Why != "" {
			line += " (" + file.Why + ")"
		}
		fmt.Fprintf(out, "%-8s%s\n", file.Action, text.Line(line))
	}
	if len(outcome.Next) > 0 {
		fmt.Fprintln(out, "\nNext steps:")
	}
	for i, step := range outcome.Next {
		fmt.Fprintf(out, "  %d. %s\n", i+1, text.Line(step))
	}
}
