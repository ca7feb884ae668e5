package call

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"slices"
	"time"

	"github.com/agentops/agentops/guard/document"
	"github.com/agentops/agentops/guard/policy"
)

func newCommand(ctx context.Context, request policy.Request, getenv func(string) string) *exec.Cmd {
	command := exec.CommandContext(ctx, request.Argv[0], request.Argv[1:]...)
	command.WaitDelay = time.Second // a daemon that it starts may hold the pipes for ever
	command.Env = []string{}
	for _, name := range append([]string{"PATH", "HOME"}, request.Env...) {
		if value := getenv(name); value != "" {
			command.Env = append(command.Env, name+"="+value)
		}
	}
	ownGroup(command)
	return command
}

func runCommand(ctx context.Context, request policy.Request, getenv func(string) string, stdout *capped) Reply {
	var stderr capped
	command := newCommand(ctx, request, getenv)
	command.Stdout, command.Stderr = stdout, &stderr
	if request.Body.Exists() {
		command.Stdin = bytes.NewReader(document.Canonical(request.Body))
	}
	if err := command.Start(); err != nil {
		return Reply{Status: "not started: " + err.Error(), Refused: true}
	}
	err := command.Wait()
	state := command.ProcessState
	// Windows gives a process that was killed an exit code like any other.
	if state == nil || !state.Exited() || !state.Success() && ctx.Err() != nil {
		return unanswered(ctx, err)
	}
	return Reply{
		Status:  fmt.Sprintf("exit %d", state.ExitCode()),
		OK:      state.Success(),
		Lost:    slices.Contains(request.Refused.ExitCodes, state.ExitCode()),
		Unknown: !state.Success(),
		Stderr:  stderr.data,
	}
}
