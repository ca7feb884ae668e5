//go:build linux

package bench

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

var binary string

var build = sync.OnceValue(func() error {
	folder, err := os.MkdirTemp("", "agentops-bench-")
	if err != nil {
		return err
	}
	binary = filepath.Join(folder, "agentops")
	if out, err := exec.Command("go", "build", "-o", binary, "../cmd/agentops").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	return nil
})

func TestMain(m *testing.M) {
	m.Run()
	if binary != "" {
		os.RemoveAll(filepath.Dir(binary))
	}
}

// project is a folder to run commands in.
type project struct {
	b     *testing.B
	root  string
	exit  int    // the code that commands must end with
	reset func() // if set, it undoes what a timed command did
}

// blocked is for commands that must find something critical.
func (p project) blocked() project {
	p.exit = 2
	return p
}

// afresh is for commands that would find more to read each time: what they add to the folders is removed again.
func (p project) afresh(folders ...string) project {
	entries := func() (paths []string) {
		for _, folder := range folders {
			found, err := filepath.Glob(filepath.Join(p.root, folder, "*"))
			p.check(err)
			paths = append(paths, found...)
		}
		return paths
	}
	before := entries()
	p.reset = func() {
		for _, path := range entries() {
			if !slices.Contains(before, path) {
				p.check(os.RemoveAll(path))
			}
		}
	}
	return p
}

// newProject has a tidy agent with the cloud switched off.
func newProject(b *testing.B, root string) project {
	if err := build(); err != nil {
		b.Fatal(err)
	}
	p := project{b: b, root: root}
	p.text("agentops.yaml", "version: 1\nagent: support:3\ndataset: data.jsonl\nthresholds: {groundedness: '>=3'}\n")
	p.text("data.jsonl", `{"input": "Why?", "expected": "So."}`+"\n")
	p.text(".gitignore", ".agentops/results/\n.agentops/agent/\n.agentops/release/\nnode_modules/\nout/\n")
	p.text(".agentops/agent.yaml",
		"sources: {azure_monitor: {enabled: no}, foundry_control: {enabled: no}, azure_resources: {enabled: no}}\n")
	return p
}

// write streams a file, so that this process stays small.
func (p project) write(name string, content func(io.Writer)) {
	path := filepath.Join(p.root, name)
	p.check(os.MkdirAll(filepath.Dir(path), 0o777))
	file, err := os.Create(path)
	p.check(err)
	buffered := bufio.NewWriter(file)
	content(buffered)
	p.check(buffered.Flush())
	p.check(file.Close())
}

func (p project) text(name, content string) {
	p.write(name, func(w io.Writer) { fmt.Fprint(w, content) })
}

func (p project) check(err error) {
	if err != nil {
		p.b.Fatal(err)
	}
}

// script writes a shell script.
func (p project) script(name, content string) {
	p.text(name, "#!/bin/sh\nset -e\n"+content+"\n")
	p.check(os.Chmod(filepath.Join(p.root, name), 0o777))
}

// command gives a program the words of a line.
func (p project) command(program, line string) *exec.Cmd {
	cmd := exec.Command(program, strings.Fields(line)...)
	cmd.Dir, cmd.Env = p.root, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + p.root}
	return cmd
}

func (p project) run(program, line string, stdin io.Reader) *os.ProcessState {
	cmd := p.command(program, line)
	var stderr strings.Builder
	cmd.Stdin, cmd.Stderr = stdin, &stderr
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != p.exit {
		p.b.Fatalf("%s %s: want exit code %d: %v: %s", program, line, p.exit, err, &stderr)
	}
	return cmd.ProcessState
}

// time reports a command's wall time, CPU time and peak memory.
func (p project) time(name, line string) {
	p.b.Run(name, func(b *testing.B) {
		p.b = b
		p.forgetOwnPeak()
		cpu, peak := time.Duration(0), 0.0
		for b.Loop() {
			process := p.run(binary, line, nil)
			cpu += process.UserTime() + process.SystemTime()
			peak = max(peak, peakMB(process))
			if p.reset != nil {
				b.StopTimer()
				p.reset()
				b.StartTimer()
			}
		}
		reportTime(b)
		b.ReportMetric(cpu.Seconds()*1000/float64(b.N), "cpu-ms")
		b.ReportMetric(peak, "MB")
	})
}

// forgetOwnPeak lowers this process's peak memory, which Linux would count into a child's.
func (p project) forgetOwnPeak() {
	debug.FreeOSMemory()
	p.check(os.WriteFile("/proc/self/clear_refs", []byte("5"), 0))
}

func reportTime(b *testing.B) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N), "ms")
}

func peakMB(process *os.ProcessState) float64 {
	return float64(process.SysUsage().(*syscall.Rusage).Maxrss) / 1024
}

// tenfold runs a benchmark at a tenth of a size and at that size.
func tenfold(b *testing.B, unit string, size int, run func(p project, size int)) {
	for _, n := range []int{size / 10, size} {
		b.Run(fmt.Sprintf("%s=%d", unit, n), func(b *testing.B) { run(newProject(b, b.TempDir()), n) })
	}
}
