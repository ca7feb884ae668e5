package main

import (
	"github.com/spf13/cobra"

	"github.com/agentops/agentops/analyzer"
)

func workspaceFlag(cmd *cobra.Command, folder *string) {
	cmd.Flags().StringVarP(folder, "workspace", "w", ".", "the project's `folder`")
}

// settingsFlags adds the flags that say where the workspace and its agent.yaml are.
func settingsFlags(cmd *cobra.Command, options *analyzer.Options) {
	workspaceFlag(cmd, &options.Workspace)
	cmd.Flags().StringVarP(&options.ConfigFile, "config", "c", "",
		"settings `file` (default "+analyzer.ConfigFile+" of the workspace)")
}

func complete(cmd *cobra.Command, flag string, values ...string) {
	completions := cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, completions))
}
