package main

import (
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/publish"
	"github.com/agentops/agentops/reporters"
	"github.com/agentops/agentops/reporters/evidence"
	"github.com/agentops/agentops/rules"
	"github.com/agentops/agentops/templates/demo"
)

func demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Watch Doctor catch a regression in a sample project",
		Long:  "Write a sample project into a new temporary folder, and run Doctor on it.\nIt needs no account or network.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			folder, err := os.MkdirTemp("", "agentops-demo-")
			if err != nil {
				return err
			}
			options := analyzer.Options{
				Workspace: folder, Floor: rules.Critical, Provenance: true, Timeout: defaultTimeout, Now: time.Now(),
				LookupEnv: func(string) (string, bool) { return "", false },
			}
			if err := demo.Write(folder, options.Now); err != nil {
				return err
			}
			page, err := reporters.ParseFormat("html=.agentops/agent/report.html")
			if err != nil {
				return err
			}
			out := cmd.OutOrStdout()
			fmt.Fprint(out, "A sample agent has a new version. Its eval passes every threshold, but Doctor\ncompares it with earlier runs:\n\n")
			outputs := publish.Outputs{Report: defaultReport, Evidence: evidence.DefaultFolder, Formats: []reporters.Format{page}}
			verdict, err := checkOne(cmd.Context(), options, withTerminal(cmd, outputs))
			if err != nil {
				return err
			}
			_, err = fmt.Fprintf(out, "\nCI would get exit code %d. The project is in %s\nTo look around: agentops cockpit --workspace %[2]s\n", verdict.ExitCode(), folder)
			return err
		},
	}
}
