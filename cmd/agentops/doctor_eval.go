package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/agentops/agentops/analyzer"
)

const (
	defaultAttempts = 3
	mostAttempts    = 50
)

func (f *doctorFlags) registerEval(flags *pflag.FlagSet) {
	flags.StringVar(&f.eval.Line, "eval", "",
		"run this shell `command` in the workspace, and judge only what it writes; implies --require-eval")
	flags.IntVar(&f.eval.Attempts, "attempts", defaultAttempts,
		"with --eval, run it up to `N` times while the verdict is in doubt")
	flags.BoolVar(&f.options.Pool, "pool", false, "take the --results as attempts of one run, which other jobs made")
}

func (f *doctorFlags) parseEval(cmd *cobra.Command) error {
	options, hasEval := &f.options, cmd.Flags().Changed("eval")
	options.Reports = f.reportFiles()
	switch {
	case options.Pool && hasEval:
		return errors.New("--pool is for attempts that other jobs made, and --eval makes its own; leave one out")
	case options.Pool && len(options.Results) == 0:
		return errors.New("--pool needs the attempts, as in --pool --results a.json --results b.json")
	case !hasEval && cmd.Flags().Changed("attempts"):
		return errors.New("--attempts needs --eval, the command that runs your eval")
	case !hasEval:
		return nil
	}
	options.Eval, options.RequireEval = &f.eval, true
	f.eval.NamesWorkspace = f.recursive
	return completeEval(cmd, &f.eval, "attempts")
}

// reportFiles lists all that this check may write, a shell's redirection of its output included.
func (f *doctorFlags) reportFiles() []string {
	names := append(f.outputs.PackFiles(), f.outputs.Report)
	for _, format := range f.outputs.Formats {
		if format.Path == "" {
			continue
		}
		names = append(names, format.Path)
		overAll, err := filepath.Abs(filepath.Join(f.options.Workspace, format.Path))
		if f.recursive && err == nil {
			names = append(names, overAll)
		}
	}
	if key, err := filepath.Abs(f.signKey); f.signKey != "" && err == nil { // no output, but no code either
		names = append(names, key)
	}
	for _, stream := range []string{"/dev/stdout", "/dev/stderr"} {
		if target, err := filepath.EvalSymlinks(stream); err == nil {
			names = append(names, target)
		}
	}
	return names
}

// completeEval checks what the flags gave, and aims the command's output at standard error.
func completeEval(cmd *cobra.Command, eval *analyzer.EvalCommand, countFlag string) error {
	eval.Output = cmd.ErrOrStderr()
	switch {
	case strings.TrimSpace(eval.Line) == "": // as an unset CI variable gives
		return errors.New(`--eval needs the command that runs your eval, as in --eval "npm run eval"`)
	case eval.Attempts < 1 || eval.Attempts > mostAttempts:
		return fmt.Errorf("--%s must be from 1 to %d", countFlag, mostAttempts)
	}
	return nil
}

// stopOnInterrupt ends the command's context on a signal, in place of the process, so that it can stop the eval.
func stopOnInterrupt(cmd *cobra.Command) (restore func()) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, restore := signal.NotifyContext(cmd.Context(), signals...)
	cmd.SetContext(ctx)
	return restore
}

// survivePipe makes a closed pipe an error like any other. An ignored signal would be inherited by the eval.
func survivePipe() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) }
