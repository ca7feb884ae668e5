//go:build unix

package evalcmd

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"syscall"
	"time"
)

// grace is how long a runner has to clean up, once it has been asked to stop.
const grace = 3 * time.Second

// shell has no -e: failing rows in one suite must not keep the next from running. With pipefail, "| tee" hides no
// death.
func shell(line string) *exec.Cmd {
	if bash, err := exec.LookPath("bash"); err == nil {
		return exec.Command(bash, "-o", "pipefail", "-c", "--", line)
	}
	return exec.Command("/bin/sh", "-c", "--", line)
}

// processes is a command and all that it starts.
type processes struct{ stop func() }

// start gives the command a session of its own. In a mere process group, it would hang on touching the terminal.
func start(cmd *exec.Cmd) (processes, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return processes{}, err
	}
	group := cmd.Process.Pid
	dismiss := startWatchdog(group)
	return processes{sync.OnceFunc(func() {
		terminate(group)
		dismiss()
	})}, nil
}

func terminate(group int) {
	if syscall.Kill(-group, syscall.SIGTERM) != nil {
		return
	}
	for deadline := time.Now().Add(grace); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if syscall.Kill(-group, 0) != nil {
			return
		}
	}
	_ = syscall.Kill(-group, syscall.SIGKILL)
}

// startWatchdog ends the group if Doctor is killed outright, which closes the watchdog's input.
func startWatchdog(group int) (dismiss func()) {
	watchdog := exec.Command("/bin/sh", "-c", `read -r line; kill -s KILL -- "-$0"`, strconv.Itoa(group))
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if _, err := watchdog.StdinPipe(); err != nil || watchdog.Start() != nil {
		return func() {}
	}
	return func() {
		_ = watchdog.Process.Kill()
		_ = watchdog.Wait()
	}
}

// deathOf also knows the exit codes by which a shell reports a child's signal. A broken pipe is ordinary in a pipeline.
func deathOf(state *os.ProcessState) string {
	const shellOffset, lastSignal = 128, 31
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return "signal: " + status.Signal().String()
	}
	signal := syscall.Signal(state.ExitCode() - shellOffset)
	if signal < 1 || signal > lastSignal || signal == syscall.SIGPIPE {
		return ""
	}
	return fmt.Sprintf("exit code %d, which stands for the signal: %s", state.ExitCode(), signal)
}
