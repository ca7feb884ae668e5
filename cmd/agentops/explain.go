package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/reporters/manual"
	"github.com/agentops/agentops/rules"
)

func explainCommand() *cobra.Command {
	var format, out string
	var open, noPager bool
	cmd := &cobra.Command{
		Use:   "explain [ID]",
		Short: "Say what a rule checks, why, and how to fix and tune it",
		Long: `Say what a rule checks, why, and how to fix and tune it. ID is a finding's
id or a dotted prefix; without one, every rule is shown. No check is run.`,
		Example: `  agentops doctor explain regression.groundedness
  agentops doctor explain --format html --out rules.html`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeRuleIDs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if open && (out == "" || !cmd.Flags().Changed("format")) {
				format = "html"
			}
			page, err := manual.Render(strings.Join(args, ""), format)
			switch {
			case err != nil:
				return err
			case out != "" || open:
				return savePage(cmd, page, out, open)
			}
			return showPage(cmd, page, !noPager)
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&format, "format", "f", "text", "the output's `form`: text, markdown or html")
	flags.StringVarP(&out, "out", "o", "", "write to this `file`")
	flags.BoolVar(&open, "open", false, "open the page in a browser")
	flags.BoolVar(&noPager, "no-pager", false, "do not use $PAGER on a terminal")
	complete(cmd, "format", manual.Formats()...)
	return cmd
}

func completeRuleIDs(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var ids []cobra.Completion
	for _, rule := range rules.All() {
		ids = append(ids, cobra.CompletionWithDesc(rule.ID, rule.Title))
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}

func savePage(cmd *cobra.Command, page []byte, out string, open bool) error {
	if out == "" {
		folder, err := os.MkdirTemp("", "agentops-rules-")
		if err != nil {
			return err
		}
		out = filepath.Join(folder, "rules.html")
	}
	dir, err := files.OpenDir(".")
	if err != nil {
		return err
	}
	defer dir.Close()
	if err := dir.Write(out, page); err != nil {
		return err
	}
	fmt.Fprintln(cmd.ErrOrStderr(), "Wrote:", out)
	if open {
		if err := browser.OpenFile(dir.Abs(out)); err != nil {
			fmt.Fprintln(cmd.ErrOrStderr(), "No browser could be started; open that file yourself.")
		}
	}
	return nil
}

func showPage(cmd *cobra.Command, page []byte, paged bool) error {
	pager := strings.Fields(os.Getenv("PAGER"))
	if len(pager) == 0 {
		pager = []string{"less", "-FRX"} // -F: a page that fits the screen is simply printed
	}
	if paged && isTerminal(cmd.OutOrStdout()) {
		process := exec.CommandContext(cmd.Context(), pager[0], pager[1:]...)
		process.Stdin, process.Stdout, process.Stderr = bytes.NewReader(page), cmd.OutOrStdout(), cmd.ErrOrStderr()
		if err := process.Run(); !errors.Is(err, exec.ErrNotFound) {
			return err
		}
	}
	_, err := cmd.OutOrStdout().Write(page)
	return err
}
