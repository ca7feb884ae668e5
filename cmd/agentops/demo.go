package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/publish"
	"github.com/agentops/agentops/reporters"
	"github.com/agentops/agentops/reporters/evidence"
	"github.com/agentops/agentops/rules"
	"github.com/agentops/agentops/templates/demo"
)

const demoText = `One line of a sample agent's prompt was edited. Its eval still meets every threshold.

%s
CI would get exit code %d. The project has report.html and evidence.json under .agentops.
To look around: agentops cockpit --workspace %s
`

func demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Watch Doctor catch a regression in a sample project",
		Long: "Write a sample project with made-up eval runs into a new temporary folder,\n" +
			"and run Doctor on it. It needs no account or network.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			folder, err := os.MkdirTemp("", "agentops-demo-")
			if err != nil {
				return err
			}
			result, err := checkDemo(cmd.Context(), folder)
			if err != nil {
				return err
			}
			display := displayOf(cmd)
			display.CurrentFolder = result.Workspace
			opening := reporters.Opening(result, display)
			_, err = fmt.Fprintf(cmd.OutOrStdout(), demoText, opening, result.Verdict().ExitCode(), folder)
			return err
		},
	}
}

func checkDemo(ctx context.Context, folder string) (*analyzer.Result, error) {
	page, err := reporters.ParseFormat("html=.agentops/agent/report.html")
	if err != nil {
		return nil, err
	}
	outputs := publish.Outputs{
		Report: defaultReport, Evidence: evidence.DefaultFolder, Formats: []reporters.Format{page},
	}
	options := analyzer.Options{
		Workspace: folder, Floor: rules.Critical, Provenance: true, Timeout: defaultTimeout, Now: time.Now(),
		Trends: outputs.Trends(), AllBroken: outputs.AllBroken(),
		LookupEnv: func(string) (string, bool) { return "", false },
	}
	if err := writeDemo(ctx, options); err != nil {
		return nil, err
	}
	result, err := analyzer.Analyze(ctx, options)
	if err != nil {
		return nil, err
	}
	return result, publish.Store(result, outputs)
}

// writeDemo does as a team would: it accepts good runs as the baseline, and then edits the prompt.
func writeDemo(ctx context.Context, options analyzer.Options) error {
	dir, err := files.OpenDir(options.Workspace)
	if err != nil {
		return err
	}
	defer dir.Close()
	runs, err := demo.Write(dir, options.Now)
	if err != nil {
		return err
	}
	project, err := analyzer.OpenEvals(ctx, options)
	if err != nil {
		return err
	}
	defer project.Close()
	if _, err := project.Accept(ctx, analyzer.Acceptance{Names: runs, Answers: new(true)}); err != nil {
		return err
	}
	return demo.EditPrompt(dir, options.Now)
}
