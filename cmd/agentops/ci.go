package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/agentops/agentops/ci"
)

func ciCommand() *cobra.Command {
	var (
		folder   string
		status   string
		identity ci.Identity
		every    time.Duration
	)
	step := func(name, short string, run func(context.Context, *ci.Job) error) *cobra.Command {
		return &cobra.Command{
			Use: name, Short: short, Args: cobra.NoArgs,
			RunE: func(cmd *cobra.Command, _ []string) error {
				job, err := ci.Open(os.Getenv, cmd.OutOrStdout(), folder)
				if err != nil {
					return err
				}
				return run(cmd.Context(), job)
			},
		}
	}

	prepare := step("prepare", "Empty the results folder, and read the maintainer's label",
		func(ctx context.Context, job *ci.Job) error { return job.Prepare(ctx) })
	signKey := step("sign-key", "Hand the secret AGENTOPS_SIGN_KEY to the next step, if it is set",
		func(_ context.Context, job *ci.Job) error { return job.WriteSigningKey() })
	report := step("report", "Write the job's summary, and keep the pull request's comment up to date",
		func(ctx context.Context, job *ci.Job) error { return job.Report(ctx) })
	restore := step("restore", "Put the earlier nights' runs, history and cache into the workspace",
		func(_ context.Context, job *ci.Job) error { return job.Restore() })
	save := step("save", "Keep tonight's run, history and cache for the next night",
		func(_ context.Context, job *ci.Job) error { return job.Save() })

	issue := step("issue", "Keep one GitHub issue open while the nightly job fails",
		func(ctx context.Context, job *ci.Job) error {
			if status != "success" && status != "failure" {
				return errors.New("--status must be the job's: success or failure")
			}
			return job.KeepIssue(ctx, status == "failure")
		})
	issue.Flags().StringVar(&status, "status", "", "the job's `status`: success or failure")

	staySignedIn := step("stay-signed-in", "Renew a GitHub job's sign-in to Azure until stopped",
		func(ctx context.Context, job *ci.Job) error {
			if identity.ClientID == "" || identity.TenantID == "" || every <= 0 {
				return errors.New("give --client-id and --tenant-id, and a time above 0 for --every")
			}
			ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
			defer stop()
			job.StaySignedIn(ctx, identity, every)
			return nil
		})
	staySignedIn.Flags().StringVar(&identity.ClientID, "client-id", "", "the `id` that azure/login was given")
	staySignedIn.Flags().StringVar(&identity.TenantID, "tenant-id", "", "the `id` of its tenant")
	staySignedIn.Flags().DurationVar(&every, "every", 4*time.Minute, "the time between sign-ins")

	parent := parentCommand("ci", "Steps that the generated pipelines call", prepare)
	parent.AddCommand(signKey, report, restore, save, issue, staySignedIn)
	parent.PersistentFlags().StringVar(&folder, "folder", "", "the agent's `path` in the repository, if not its root")
	return parent
}
