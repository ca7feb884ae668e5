//go:build unix

package scenarios

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// killedAt applies c1 with a guard that dies of SIGKILL at one point.
func (w *world) killedAt(point string) {
	w.Helper()
	command := w.command(withSeam, "guard", "apply", "c1")
	command.Env = append(slices.Clip(w.env), "GUARD_SEAM_KILL_AT="+point)
	_, wait := w.launch(command)
	wait().exits(-1)
}

// signalledInWrite applies c1, and sends guard a signal once write number n has reached the target.
func (w *world) signalledInWrite(n int, signal os.Signal, lands bool) answer {
	process := make(chan *os.Process, 1)
	w.writesWith(func(count int, land func()) int {
		if count != n || lands {
			land()
		}
		if count == n {
			w.must((<-process).Signal(signal))
		}
		return http.StatusOK
	})
	started, wait := w.start("apply", "c1")
	process <- started
	return wait()
}

func TestRecovery(t *testing.T) {
	t.Parallel()
	// Recovery waits out the write's timeout.
	impatient := func(t *testing.T) *world {
		w := pool(t)
		w.edit(policyFile, "timeout: 20s", "timeout: 3s")
		return w
	}
	killed := func(size, inWrite int, lands bool, exit, finalSize, writes int) func(*world) {
		return func(w *world) {
			w.approved(w.size(size))
			w.signalledInWrite(inWrite, os.Kill, lands).exits(-1)
			w.guard("propose", w.candidate(id("c2"))).exits(4, "no_parallel_change")
			w.guard("apply", "c1", "--plan").exits(4, "no_parallel_change")
			w.guard("stop").exits(0)
			w.guard("apply", "c1").exits(exit).says(`"recovered": true`)
			w.ends(sized(finalSize), writes)
		}
	}
	scenarios(t, impatient, map[string]func(*world){
		"after a good write":           killed(48, 1, true, 0, 48, 1),
		"after the capped write":       killed(60, 1, true, 6, 32, 2),
		"during an undo that lands":    killed(60, 2, true, 5, 32, 3),
		"during an undo that does not": killed(60, 2, false, 5, 32, 3),
		"before the write is sent": func(w *world) {
			w.approved()
			w.killedAt("before_write")
			w.guard("apply", "c1").exits(6)
			w.ends(sized(32), 1) // the undo
		},
		"an undo gets only one more attempt": func(w *world) {
			w.approved(w.size(60))
			w.killedAt("before_undo")
			w.killedAt("before_undo")
			w.guard("apply", "c1").exits(6)
			w.ends(sized(56), 1)
		},
		"the target moved during the undo": func(w *world) {
			w.approved(w.size(60))
			w.killedAt("before_undo")
			w.set("pool_max", 20)
			w.guard("apply", "c1").exits(6)
			w.ends(sized(20), 1)
		},
		"the policy changed meanwhile": func(w *world) {
			w.approved()
			w.killedAt("after_write")
			w.edit(policyFile, "version: 3", "version: 4")
			w.guard("apply", "c1").exits(6)
			w.ends(sized(48), 1)
		},
		"another candidate's apply finishes it first": func(w *world) {
			w.approved(w.size(60))
			next := w.candidate(id("c2"))
			w.killedAt("after_write")
			w.plain("guard", "apply", next).exits(2).says("RESULT escalated", "RESULT block")
			w.ends(sized(32), 2)
		},
	})
}

func TestNothingCutsARunShort(t *testing.T) {
	t.Parallel()
	signalled := func(signal os.Signal) func(*world) {
		return func(w *world) {
			w.approved(w.size(60))
			w.signalledInWrite(1, signal, true).exits(5)
			w.ends(sized(32), 2)
		}
	}
	scenarios(t, pool, map[string]func(*world){
		"SIGINT": signalled(os.Interrupt), "SIGTERM": signalled(syscall.SIGTERM), "SIGHUP": signalled(syscall.SIGHUP),
		"a closed pipe": func(w *world) {
			w.approved(w.size(60))
			reader, writer, err := os.Pipe()
			w.must(err)
			defer writer.Close()
			reader.Close()
			command := w.command(released, "guard", "apply", "c1")
			command.Stdout = writer
			_, wait := w.launch(command)
			wait().exits(5)
			w.ends(sized(32), 2)
		},
		// The limit on a file's size stands in for the disk, and rises until the whole run fits.
		"a full disk at each receipt": func(w *world) {
			w.approved(w.size(60))
			log, exits := w.file(logFile), map[int]bool{}
			for blocks := len(log) / 512; !exits[5]; blocks += 2 {
				w.write(logFile, log)
				os.Remove(w.path(".agentops/guard/control/STOP.db-pool-prod"))
				earlier, _ := w.counts()
				applied := w.through("sh", "-c", fmt.Sprintf(`ulimit -f %d && "$0" guard apply c1`, blocks), released)
				exits[applied.exit] = true
				writes, started := 0, strings.Contains(w.events(), "write_started")
				if started {
					writes = 2
				}
				if started == (applied.exit == 1) || applied.exit != 1 && applied.exit < 5 {
					w.Fatalf("exit code %d: %s", applied.exit, applied.output)
				}
				w.ends(sized(32), earlier+writes)
			}
			if !exits[1] || !exits[6] {
				w.Errorf("the exit codes were only %v", exits)
			}
		},
	})
}
