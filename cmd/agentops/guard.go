package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/agentops/agentops/guard"
	"github.com/agentops/agentops/guard/demo"
	"github.com/agentops/agentops/guard/mcpserver"
	"github.com/agentops/agentops/guard/report"
	"github.com/agentops/agentops/guard/verdict"
)

// guardFlags has what all of guard's commands share.
type guardFlags struct {
	guard.Guard
	json bool
}

// A guardAction returns no outcome if it has printed all that there is to say.
type guardAction func(cmd *cobra.Command, argument string) (*guard.Outcome, error)

func guardCommand() *cobra.Command {
	f := &guardFlags{Guard: guard.Guard{Getenv: os.Getenv, Clock: guard.SystemClock{}}}
	cmd := &cobra.Command{
		Use:   "guard",
		Short: "Qualify an agent's production write, verify it, and undo it if it is wrong",
		Long: `Qualify an agent's production write, verify it, and undo it if it is wrong.

Exit codes:
  0  publish, planned, verified or already_applied
  1  an error, before any write
  2  block: not acceptable
  3  draft: needs an approval or more evidence
  4  recompute: start again from fresh state
  5  compensated or not_applied: the write was undone, or was refused
  6  escalated: a person has to look at the target`,
		Example: `  agentops guard init --demo
  agentops guard propose candidate.yaml
  agentops guard approve cand-0842 --key ~/.ssh/id_ed25519
  agentops guard apply cand-0842`,
		// Without these, a mistyped command would print the help and exit 0, as if its write had been verified.
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.PersistentFlags().StringVar(&f.Dir, "dir", guard.DefaultDir, "guard's `folder`")
	cmd.PersistentFlags().BoolVar(&f.json, "json", false, "print one JSON object")
	cmd.AddCommand(f.initCommand(), f.showCommand(), f.proposeCommand(), f.approveCommand(), f.applyCommand(),
		f.rollbackCommand(), f.stopCommand(), f.resumeCommand(), f.logCommand(), f.mcpCommand(),
		demoDatabaseCommand())
	return cmd
}

func (f *guardFlags) command(use, short string, args cobra.PositionalArgs, action guardAction) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: args, RunE: func(cmd *cobra.Command, args []string) error {
		// A closed pipe must not end a run or hide its exit code. Ignoring the signal would pass that on to calls.
		signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
		debug.SetMemoryLimit(56 << 20) // a soft limit: the garbage of a 4 MiB state would double the peak
		// An unset variable in a script must not turn one target into all, or guard's folder into this one.
		if len(args) > 0 && args[0] == "" || f.Dir == "" {
			return f.finish(cmd, nil, errors.New("an argument is empty; give it a value or leave it out"))
		}
		outcome, err := action(cmd, append(args, "")[0])
		return f.finish(cmd, outcome, err)
	}}
}

func (f *guardFlags) finish(cmd *cobra.Command, outcome *guard.Outcome, err error) error {
	out := cmd.OutOrStdout()
	switch {
	case err != nil && f.json:
		return errors.Join(err, report.JSON(out, guard.Failure(err)))
	case err != nil || outcome == nil:
		return err
	case f.json:
		err = report.JSON(out, outcome)
	case outcome.Statement != "": // the very bytes to sign, and nothing else
		fmt.Fprintln(cmd.ErrOrStderr(), outcome.Message)
		_, err = io.WriteString(out, outcome.Statement)
	default:
		err = report.Text(out, outcome)
	}
	// What is on record has happened, whether or not it could be printed.
	if err != nil && outcome.Receipt == nil && outcome.Result == verdict.OK {
		return err
	}
	return exitWith(outcome.ExitCode)
}

// interruptible turns signals into the end of a context, which guard heeds only until a write has started.
func interruptible(cmd *cobra.Command) context.Context {
	// The signals stay caught for as long as the process lives.
	ctx, _ := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	return ctx
}

func (f *guardFlags) initCommand() *cobra.Command {
	var play bool
	var template string
	cmd := f.command("init", "Create guard's folders and a first policy", cobra.NoArgs,
		func(cmd *cobra.Command, _ string) (*guard.Outcome, error) {
			switch {
			case !play:
				return f.Init(template)
			case f.json:
				return demo.Play(interruptible(cmd), io.Discard)
			}
			_, err := demo.Play(interruptible(cmd), cmd.OutOrStdout())
			return nil, err
		})
	cmd.Flags().StringVar(&template, "template", "",
		"start from a working policy for this `server`: "+strings.Join(guard.Templates(), ", "))
	cmd.Flags().BoolVar(&play, "demo", false, "instead, play an example in a new temporary folder, and keep that")
	cmd.MarkFlagsMutuallyExclusive("template", "demo")
	return cmd
}

// demoDatabaseCommand is the target of the demo's policy, so that its folder goes on working after the demo.
func demoDatabaseCommand() *cobra.Command {
	return &cobra.Command{
		Use: demo.DatabaseCommand + " FILE [SIZE]", Hidden: true, Args: cobra.RangeArgs(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			return demo.Database(cmd.OutOrStdout(), args[0], args[1:]...)
		},
	}
}

func (f *guardFlags) showCommand() *cobra.Command {
	var ticket string
	const short = "Show what waits for whom, one target with a candidate to fill in, or one candidate"
	cmd := f.command("show [TARGET|ID]", short, cobra.MaximumNArgs(1),
		func(cmd *cobra.Command, name string) (*guard.Outcome, error) {
			return f.Show(interruptible(cmd), name, ticket)
		})
	cmd.Flags().StringVar(&ticket, "ticket", "", "the `ticket` that gives a target's intent")
	return cmd
}

// orStdin reads the candidate from standard input if its file is "-".
func orStdin(cmd *cobra.Command, input guard.Input) (guard.Input, error) {
	if input.File != "-" {
		return input, nil
	}
	data, err := guard.ReadCandidate(cmd.InOrStdin())
	return guard.Input{Data: data}, err
}

func (f *guardFlags) proposeCommand() *cobra.Command {
	const short = "Freeze a candidate and check it; never writes to the target"
	return f.command("propose FILE|-", short, cobra.ExactArgs(1),
		func(cmd *cobra.Command, file string) (*guard.Outcome, error) {
			input, err := orStdin(cmd, guard.Input{File: file})
			if err != nil {
				return nil, err
			}
			return f.Propose(interruptible(cmd), input)
		})
}

func (f *guardFlags) applyCommand() *cobra.Command {
	var plan bool
	const short = "Write an approved candidate, read it back, and undo it if it is wrong"
	cmd := f.command("apply ID|FILE", short, cobra.ExactArgs(1),
		func(cmd *cobra.Command, name string) (*guard.Outcome, error) {
			input, err := orStdin(cmd, guard.Input{ID: name, File: name})
			switch {
			case err != nil:
				return nil, err
			case plan:
				return f.Plan(interruptible(cmd), input)
			}
			return f.Apply(interruptible(cmd), input)
		})
	cmd.Flags().BoolVar(&plan, "plan", false, "only show the write and its undo, and make the policy's dry run")
	return cmd
}

func (f *guardFlags) stopCommand() *cobra.Command {
	return f.command("stop [TARGET]", "Refuse all writes to one target, or to all; needs no key", cobra.MaximumNArgs(1),
		func(_ *cobra.Command, target string) (*guard.Outcome, error) { return f.Stop(target) })
}

func (f *guardFlags) logCommand() *cobra.Command {
	var verify, trace bool
	var anchor string
	cmd := f.command("log [ID]", "Print or verify the receipts", cobra.MaximumNArgs(1),
		func(cmd *cobra.Command, id string) (*guard.Outcome, error) {
			switch anchored := cmd.Flags().Changed("anchor"); {
			case anchored && anchor == "":
				return nil, errors.New("--anchor is empty; give it a value or leave it out")
			case verify || anchored:
				return f.VerifyLog(anchor)
			}
			return nil, report.Listing{ID: id, Trace: trace, JSON: f.json}.Write(cmd.OutOrStdout(), f.Guard)
		})
	cmd.Flags().BoolVar(&verify, "verify", false,
		"check the whole chain and every signature; exit code 2 if either is bad")
	cmd.Flags().StringVar(&anchor, "anchor", "", "also demand a receipt `SEQ:HASH` that was noted earlier")
	cmd.Flags().BoolVar(&trace, "trace", false, "print JSON lines for an AgentToolOutputEvents table")
	cmd.MarkFlagsMutuallyExclusive("trace", "verify")
	cmd.MarkFlagsMutuallyExclusive("trace", "anchor")
	return cmd
}

func (f *guardFlags) mcpCommand() *cobra.Command {
	var address string
	cmd := f.command("mcp --agent NAME", "Serve guard_show, guard_propose and guard_apply to an agent", cobra.NoArgs,
		func(cmd *cobra.Command, _ string) (*guard.Outcome, error) {
			switch {
			case f.Agent == "":
				return nil, errors.New("name the agent that this server speaks for with --agent NAME")
			case address == "":
				return nil, mcpserver.ServeStdio(interruptible(cmd), f.Guard)
			}
			return nil, mcpserver.ServeHTTP(interruptible(cmd), f.Guard, address, func(at net.Addr) {
				fmt.Fprintf(cmd.ErrOrStderr(), "Listening on http://%s/mcp\n", at)
			})
		})
	cmd.Flags().StringVar(&f.Agent, "agent", "", "the `name` that every candidate's agent field must have")
	cmd.Flags().StringVar(&address, "listen", "",
		"serve HTTP at this `address` in place of stdio, to clients with the bearer token in "+guard.TokenVariable)
	return cmd
}
