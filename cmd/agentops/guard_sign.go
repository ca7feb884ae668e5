package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/agentops/agentops/guard"
	"github.com/agentops/agentops/guard/approval"
	"github.com/agentops/agentops/guard/report"
	"github.com/agentops/agentops/internal/files"
)

// signedCommand is a guard command that a person signs for.
func (f *guardFlags) signedCommand(use, short string, args cobra.PositionalArgs,
	action func(cmd *cobra.Command, argument string, signing guard.Signing) (*guard.Outcome, error),
) *cobra.Command {
	var signing guard.Signing
	var signatureFile string
	cmd := f.command(use, short, args, func(cmd *cobra.Command, argument string) (*guard.Outcome, error) {
		if signatureFile != "" {
			data, err := files.ReadText(os.DirFS(filepath.Dir(signatureFile)), filepath.Base(signatureFile))
			if err != nil {
				return nil, err
			}
			signing.Signature = string(data)
		}
		if signing.Key == "" && !signing.Print && signing.Signature == "" {
			return nil, errors.New("this needs a signature: " +
				"give --key KEY, or sign elsewhere with --print and --signature FILE")
		}
		signing.Confirm = func(review *guard.Review) bool { return f.confirm(cmd, review, signing) }
		return action(cmd, argument, signing)
	})
	flags := cmd.Flags()
	flags.StringVar(&signing.Key, "key", "", "your SSH key's `file`; for a key in an agent, its public half")
	flags.BoolVar(&signing.Print, "print", false, "print the statement, to sign it elsewhere")
	flags.StringVar(&signing.Approver, "approver", "",
		"with --print, the `name` of who will sign (default: the first approver with a key)")
	flags.StringVar(&signatureFile, "signature", "", "hand in the signature `file` of a printed statement")
	cmd.MarkFlagsMutuallyExclusive("print", "signature")
	return cmd
}

// confirm shows what is about to be signed and, at a terminal, asks first.
func (f *guardFlags) confirm(cmd *cobra.Command, review *guard.Review, signing guard.Signing) bool {
	out := os.Stdout
	if f.json || signing.Print {
		out = os.Stderr
	}
	if report.Review(out, review) != nil {
		return false
	}
	atTerminal := term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(out.Fd()))
	if signing.Print || signing.Signature != "" || !atTerminal {
		return true
	}
	fmt.Fprint(out, "Sign? [y/N] ")
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case word := <-answer:
		return word == "y" || word == "yes"
	case <-interruptible(cmd).Done():
		return false
	}
}

func (f *guardFlags) approveCommand() *cobra.Command {
	var reject, plan bool
	var target string
	cmd := f.signedCommand("approve ID --key KEY", "Review a candidate and sign for it", cobra.MaximumNArgs(1),
		func(cmd *cobra.Command, id string, signing guard.Signing) (*guard.Outcome, error) {
			action, mode := approval.Approve, approval.Apply
			if reject {
				action = approval.Reject
			} else if plan {
				mode = approval.Plan
			}
			switch {
			case (id == "") == (target == ""):
				return nil, errors.New("name either a candidate's id or --policy TARGET")
			case target != "":
				return f.ApprovePolicy(target, action, mode, signing)
			case reject:
				return f.Reject(id, signing)
			}
			return f.Approve(interruptible(cmd), id, mode, signing)
		})
	cmd.Flags().BoolVar(&reject, "reject", false,
		"refuse the candidate and its change, or withdraw a standing approval")
	cmd.Flags().BoolVar(&plan, "plan", false, "allow 'apply --plan' only")
	cmd.Flags().StringVar(&target, "policy", "", "give the policy of this `target` a standing approval")
	cmd.MarkFlagsMutuallyExclusive("reject", "plan")
	return cmd
}

func (f *guardFlags) rollbackCommand() *cobra.Command {
	const short = "Take back a verified or escalated change, on the paths that it changed"
	return f.signedCommand("rollback ID --key KEY", short, cobra.ExactArgs(1),
		func(cmd *cobra.Command, id string, signing guard.Signing) (*guard.Outcome, error) {
			return f.Rollback(interruptible(cmd), id, signing)
		})
}

func (f *guardFlags) resumeCommand() *cobra.Command {
	return f.signedCommand("resume [TARGET] --key KEY", "End a stop or an escalation", cobra.MaximumNArgs(1),
		func(_ *cobra.Command, target string, signing guard.Signing) (*guard.Outcome, error) {
			return f.Resume(target, signing)
		})
}
