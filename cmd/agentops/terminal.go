package main

import (
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/publish"
)

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// withTerminal aims outputs at the command's streams.
func withTerminal(cmd *cobra.Command, outputs publish.Outputs) publish.Outputs {
	outputs.Stdout, outputs.Stderr = cmd.OutOrStdout(), cmd.ErrOrStderr()
	outputs.Color = isTerminal(outputs.Stdout) && os.Getenv("NO_COLOR") == "" && os.Getenv("AGENTOPS_NO_COLOR") == ""
	if isTerminal(outputs.Stdout) {
		outputs.Width, _, _ = term.GetSize(int(os.Stdout.Fd()))
	}
	outputs.Verbose, _ = cmd.Flags().GetBool("verbose")
	return outputs
}

// progressLine shows on a terminal, and nowhere else, what Doctor is waiting for.
func progressLine(cmd *cobra.Command) func(waitingFor string) {
	if !isTerminal(cmd.ErrOrStderr()) {
		return nil
	}
	var mutex sync.Mutex
	return func(waitingFor string) {
		mutex.Lock()
		defer mutex.Unlock()
		line := "\r\x1b[K"
		if waitingFor != "" {
			line += text.Excerpt("Waiting for "+waitingFor+"…", 78)
		}
		fmt.Fprint(cmd.ErrOrStderr(), line)
	}
}
