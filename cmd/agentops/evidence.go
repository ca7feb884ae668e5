package main

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/reporters/evidence"
	"github.com/agentops/agentops/verify"
)

func evidenceCommand() *cobra.Command {
	var request verify.Request
	command := &cobra.Command{
		Use:   "verify [DIR]",
		Short: "Tell whether an evidence pack still describes this workspace, and who made it",
		Long: `Compare the commit, code, settings, baselines and runs that a pack records with
those here. DIR is the pack's folder, by default ` + evidence.DefaultFolder + `
in the workspace.

Exit code 0: the pack holds. 2: something has changed, the pack was edited, or
it does not meet --signers or --require. 1: it could not be read.`,
		Example: `  agentops evidence verify
  agentops evidence verify ~/Downloads/pack --signers allowed_signers --require ready`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := completeVerify(cmd, args, &request); err != nil {
				return err
			}
			outcome, err := verify.Pack(cmd.Context(), request)
			if err != nil {
				return err
			}
			if _, err := fmt.Fprintln(cmd.OutOrStdout(), outcome); err != nil || outcome.Verified() {
				return err
			}
			return exitWith(2)
		},
	}
	workspaceFlag(command, &request.Workspace)
	flags := command.Flags()
	flags.StringVar(&request.Signers, "signers", "", "demand a signature by a key in this SSH allowed-signers `file`")
	flags.String("require", "", "demand at least this readiness `status`: ready or ready_with_warnings")
	complete(command, "require", string(analyzer.Ready), string(analyzer.ReadyWithWarnings))
	return parentCommand("evidence", "Work with release evidence packs", command)
}

// completeVerify refuses an empty value, so that an unset CI variable does not quietly turn a check off.
func completeVerify(cmd *cobra.Command, args []string, request *verify.Request) (err error) {
	request.Folder = filepath.Join(request.Workspace, evidence.DefaultFolder)
	if len(args) > 0 {
		request.Folder = args[0]
	}
	if cmd.Flags().Changed("signers") && request.Signers == "" {
		return errors.New("--signers is empty; give it a value or leave it out")
	}
	if require := cmd.Flags().Lookup("require"); require.Changed {
		request.Require, err = verify.ParseStatus(require.Value.String())
	}
	return err
}
