//go:build unix

package evalcmd

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestHowACommandEnds(t *testing.T) {
	for _, test := range []struct {
		line, output string
		code         int
		died         bool
	}{
		{line: "echo $GREETING; echo there >&2", output: "hello\nthere\n"},
		{line: "exit 100", code: 100},
		{line: "(exit 100); echo second suite", output: "second suite\n"},
		{line: "cat; echo no input", output: "no input\n"},
		{line: "kill -9 $$", died: true},
		{line: "sh -c 'kill -9 $$'; exit $?", died: true},
	} {
		var output strings.Builder
		code, err := Command{test.line, t.TempDir(), []string{"GREETING=hello"}, &output}.Run(t.Context())
		if (err != nil) != test.died || code != test.code || !test.died && output.String() != test.output {
			t.Errorf("%s: exit code %d, error %v, output %q", test.line, code, err, output.String())
		}
	}
}

// lingering starts a process that outlives its shell. The pipe of its output ends only once it has gone.
const lingering = "sleep 600 & echo started"

func outputPipe(t *testing.T) (*bufio.Reader, *os.File) {
	t.Helper()
	from, to, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { from.Close() })
	return bufio.NewReader(from), to
}

func awaitStartAndEnd(t *testing.T, output *bufio.Reader, between func()) {
	t.Helper()
	if line, _ := output.ReadString('\n'); line != "started\n" {
		t.Fatalf("it said %q", line)
	}
	between()
	if _, err := io.ReadAll(output); err != nil {
		t.Fatal(err)
	}
}

func TestNoProcessOutlivesTheCommand(t *testing.T) {
	output, pipe := outputPipe(t)
	if _, err := (Command{Line: lingering, Output: pipe}).Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	awaitStartAndEnd(t, output, func() { pipe.Close() })
}

func TestAnInterruptStopsEveryProcess(t *testing.T) {
	output, pipe := outputPipe(t)
	ctx, interrupt := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() {
		_, err := Command{Line: "trap 'exit 0' TERM; " + lingering + "; wait", Output: pipe}.Run(ctx)
		pipe.Close()
		ended <- err
	}()
	awaitStartAndEnd(t, output, interrupt)
	if err := <-ended; !errors.Is(err, errInterrupted) {
		t.Errorf("got %v", err)
	}
}

func TestNoProcessOutlivesADoctorThatIsKilled(t *testing.T) {
	const asDoctor = "RUN_AS_DOCTOR"
	if os.Getenv(asDoctor) != "" {
		_, _ = Command{Line: "sleep 0.2; " + lingering + "; wait", Output: os.Stdout}.Run(t.Context())
		return
	}
	output, pipe := outputPipe(t)
	doctor := exec.Command(os.Args[0], "-test.run="+t.Name())
	doctor.Env, doctor.Stdout = append(os.Environ(), asDoctor+"=1"), pipe
	if err := doctor.Start(); err != nil {
		t.Fatal(err)
	}
	pipe.Close()
	awaitStartAndEnd(t, output, func() { _ = doctor.Process.Kill() })
	_ = doctor.Wait()
}
