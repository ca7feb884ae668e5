package main

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/agentops/agentops/reporters/evidence"
	"github.com/agentops/agentops/verify"
)

func evidenceCommand() *cobra.Command {
	var workspace string
	command := &cobra.Command{
		Use:   "verify [DIR]",
		Short: "Tell whether an evidence pack still describes this workspace",
		Long: `Compare the commit, configs, prompt, dataset, baselines and runs that a pack
records with those here. DIR is the pack's folder, by default
` + evidence.DefaultFolder + ` in the workspace.

Exit code 0 means that nothing changed, 2 that something did, and 1 that the
pack could not be read.`,
		Example: `  agentops evidence verify                    the workspace's own pack
  agentops evidence verify ~/Downloads/pack   a pack from CI, in a fresh clone`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			folder := filepath.Join(workspace, evidence.DefaultFolder)
			if len(args) > 0 {
				folder = args[0]
			}
			current, err := verify.Pack(cmd.Context(), workspace, folder, cmd.OutOrStdout())
			if err != nil || current {
				return err
			}
			return exitWith(2)
		},
	}
	workspaceFlag(command, &workspace)
	return parentCommand("evidence", "Work with release evidence packs", command)
}
