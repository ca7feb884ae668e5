package evalcmd

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// shell writes the command line itself, since cmd.exe does not undo the usual quoting of arguments.
func shell(line string) *exec.Cmd {
	cmd := exec.Command(cmp.Or(os.Getenv("ComSpec"), "cmd.exe"))
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /d /s /c "` + line + `"`}
	return cmd
}

// processes is a command and all that it starts.
type processes struct{ stop func() }

// start puts the command in a job, which Windows ends when its handle is closed: also if Doctor is killed.
func start(cmd *exec.Cmd) (processes, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return processes{}, err
	}
	stop := sync.OnceFunc(func() { _ = windows.CloseHandle(job) })
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err == nil {
		err = startInJob(cmd, job)
	}
	if err != nil {
		stop()
	}
	return processes{stop}, err
}

func startInJob(cmd *exec.Cmd, job windows.Handle) error {
	if err := cmd.Start(); err != nil {
		return err
	}
	var assignErr error
	err := cmd.Process.WithHandle(func(process uintptr) {
		assignErr = windows.AssignProcessToJobObject(job, windows.Handle(process))
	})
	err = cmp.Or(err, assignErr)
	if err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
	return err
}

// deathOf knows a crash or a Ctrl+C by its status code.
func deathOf(state *os.ProcessState) string {
	const facilityMask, systemError = 0xFFFF0000, 0xC0000000
	if code := uint32(state.ExitCode()); code&facilityMask == systemError {
		return fmt.Sprintf("status 0x%X", code)
	}
	return ""
}
