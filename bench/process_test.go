//go:build linux

package bench

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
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
	b    *testing.B
	root string
}

// newProject has a tidy agent with the cloud switched off.
func newProject(b *testing.B, root string) project {
	if err := build(); err != nil {
		b.Fatal(err)
	}
	p := project{b, root}
	p.text("agentops.yaml", "version: 1\nagent: support:3\ndataset: data.jsonl\nthresholds: {groundedness: '>=3'}\n")
	p.text("data.jsonl", `{"input": "Why?", "expected": "So."}`+"\n")
	p.text(".gitignore", ".agentops/results/\n.agentops/agent/\n.agentops/release/\nnode_modules/\n")
	p.text(".agentops/agent.yaml",
		"sources: {azure_monitor: {enabled: no}, foundry_control: {enabled: no}, azure_resources: {enabled: no}}\n")
	return p
}

// write streams a file. Linux counts this process's peak memory into a child's, so nothing large is ever held here.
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

// run gives a program the words of a line, and demands exit code 0.
func (p project) run(program, line string, stdin io.Reader) *os.ProcessState {
	cmd := exec.Command(program, strings.Fields(line)...)
	var stderr strings.Builder
	cmd.Dir, cmd.Stdin, cmd.Stderr = p.root, stdin, &stderr
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + p.root}
	if err := cmd.Run(); err != nil {
		p.b.Fatalf("%s %s: %v: %s", program, line, err, &stderr)
	}
	return cmd.ProcessState
}

// time reports a command's wall time and peak memory.
func (p project) time(name, line string) {
	p.b.Run(name, func(b *testing.B) {
		p, peakKB := project{b, p.root}, int64(0)
		for b.Loop() {
			peakKB = max(peakKB, p.run(binary, line, nil).SysUsage().(*syscall.Rusage).Maxrss)
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N), "ms")
		b.ReportMetric(float64(peakKB)/1024, "MB")
	})
}

// tenfold runs a benchmark at a tenth of a size and at that size.
func tenfold(b *testing.B, unit string, size int, run func(p project, size int)) {
	for _, n := range []int{size / 10, size} {
		b.Run(fmt.Sprintf("%s=%d", unit, n), func(b *testing.B) { run(newProject(b, b.TempDir()), n) })
	}
}
