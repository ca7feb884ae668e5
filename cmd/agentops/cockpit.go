package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/agentops/agentops/cockpit"
)

func cockpitCommand() *cobra.Command {
	options := cockpit.Options{Now: time.Now, LookupEnv: os.LookupEnv}
	cmd := &cobra.Command{
		Use:   "cockpit",
		Short: "Show the verdict, trends, runs and findings in a browser",
		Long: `Show the release verdict, score trends, findings and guard's receipts in a
browser, and every case of every run with its old and new answer. It checks the
files as they are now, writes nothing and calls no cloud service: findings about
the cloud are those of the last 'agentops doctor'.`,
		Example: `  agentops cockpit
  agentops cockpit --workspace agents/helpdesk --port 0
  agentops cockpit --results promptfoo-output.json
  agentops cockpit --host 0.0.0.0`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			// An unset variable must not open the cockpit to the network.
			if options.Host == "" {
				return errors.New("--host is empty; give it a value or leave it out")
			}
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			return cockpit.Serve(ctx, options, func(url string) {
				fmt.Fprintf(cmd.OutOrStdout(), "Cockpit: %s\nPress Ctrl+C to stop.\n", url)
			})
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	workspaceFlag(cmd, &options.Workspace)
	flags.StringArrayVar(&options.Results, "results", nil,
		"eval results: a file or folder `path`; repeatable (default: those of the last check)")
	flags.StringVar(&options.Host, "host", "127.0.0.1",
		"the `address` to listen on; any but loopback needs the token in the printed URL")
	flags.IntVar(&options.Port, "port", 8090, "the `port` to listen on; 0 picks a free one")
	flags.Bool("no-preflight", false, "accepted for the Python tool's scripts; changes nothing")
	return cmd
}
