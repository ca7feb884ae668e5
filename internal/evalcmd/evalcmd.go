// Package evalcmd runs the user's eval command, and leaves none of its processes behind.
package evalcmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"
)

var errInterrupted = errors.New("the eval was interrupted")

// Command is a line for the shell. It reads no input.
type Command struct {
	Line   string
	Folder string
	Env    []string  // NAME=value, over the process's own
	Output io.Writer // takes both of its streams
}

// Run returns the command's exit code. It is an error if the command could not start, was killed or was interrupted.
func (c Command) Run(ctx context.Context) (int, error) {
	if ctx.Err() != nil {
		return 0, errInterrupted
	}
	cmd := shell(c.Line)
	cmd.Dir, cmd.Stdout, cmd.Stderr = c.Folder, c.Output, c.Output
	cmd.Env = append(cmd.Environ(), c.Env...)
	cmd.WaitDelay = time.Second // a server that the command left running may hold its output open
	processes, err := start(cmd)
	if err != nil {
		return 0, fmt.Errorf("cannot start the eval command: %w", err)
	}
	stopWatching := context.AfterFunc(ctx, processes.stop)
	err = cmd.Wait()
	stopWatching()
	processes.stop()

	_, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case ctx.Err() != nil:
		return 0, errInterrupted
	case err != nil && !exited && !errors.Is(err, exec.ErrWaitDelay):
		return 0, fmt.Errorf("running the eval command: %w", err)
	}
	return exitCode(cmd.ProcessState)
}

func exitCode(state *os.ProcessState) (int, error) {
	if cause := deathOf(state); cause != "" {
		return 0, fmt.Errorf("the eval command died (%s), so its results may be partial", cause)
	}
	return state.ExitCode(), nil
}
