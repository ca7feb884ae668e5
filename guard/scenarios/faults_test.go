//go:build unix

package scenarios

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/agentops/agentops/guard"
	"github.com/agentops/agentops/guard/approval"
	"github.com/agentops/agentops/guard/verdict"
)

// TestFaults kills the real process at random and breaks its calls, and then holds the receipts against the truth.
// Package guard has the faults that need a clock of their own.
func TestFaults(t *testing.T) {
	t.Parallel()
	runs := 100
	if testing.Short() {
		runs = 30
	}
	cases := map[string]func(*world){}
	for seed := range runs {
		cases[fmt.Sprint("seed ", seed)] = func(w *world) { w.breakAtRandom(rand.New(rand.NewPCG(uint64(seed), 0))) }
	}
	scenarios(t, pool, cases)
}

// A fault is what the target does with one call.
type fault struct {
	lands, kills bool
	status       int
}

func randomFaults(random *rand.Rand, oneIn int) []fault {
	faults := make([]fault, 64)
	for i := range faults {
		faults[i] = fault{lands: true, status: http.StatusOK}
		if random.IntN(oneIn) == 0 {
			statuses := []int{
				http.StatusOK,
				http.StatusOK,
				http.StatusAccepted,
				http.StatusBadRequest,
				http.StatusInternalServerError,
				hangUp,
			}
			faults[i] = fault{
				lands:  random.IntN(2) == 0,
				kills:  random.IntN(3) == 0,
				status: statuses[random.IntN(len(statuses))],
			}
		}
	}
	return faults
}

func (w *world) breakAtRandom(random *rand.Rand) {
	size, approved := []int{48, 60}[random.IntN(2)], random.IntN(10) > 0
	// Plain HTTP leaves no command behind that could outlive a killed guard by more than this short timeout.
	w.edit(policyFile, "timeout: 20s", "timeout: 300ms", "timeout: 100ms", "timeout: 20ms",
		fmt.Sprintf("run: ['%s', GET, '%s/state']", poolctl, w.url), "http: GET "+w.url+"/state",
		fmt.Sprintf("run: ['%s', POST, '%s/scale']", poolctl, w.url), "http: POST "+w.url+"/scale")
	w.gives(verdict.Draft)(w.inProcess().Propose(w.Context(), guard.Input{Data: encode(w.content(w.size(size)))}))
	if approved {
		w.gives(verdict.Approved)(w.inProcess().Approve(w.Context(), "c1", approval.Apply, guard.Signing{Key: w.lead}))
	}

	var running atomic.Pointer[os.Process]
	var reads atomic.Int32
	strike := func(f fault) int {
		if process := running.Load(); f.kills && process != nil {
			_ = process.Kill() // it may be gone already
		}
		return f.status
	}
	writeFaults, readFaults := randomFaults(random, 2), randomFaults(random, 8)
	w.writesWith(func(n int, land func()) int {
		if writeFaults[n].lands {
			land()
		}
		return strike(writeFaults[n])
	})
	w.readsWith(func(int) int { return max(strike(readFaults[int(reads.Add(1))%len(readFaults)]), http.StatusOK) })

	points := []string{"before_write", "after_write", "before_undo", "after_undo", "before_close", "", "", ""}
	for attempt := range 4 {
		command := w.command(withSeam, "guard", "--json", "apply", "c1")
		if attempt < 2 {
			command.Env = append(slices.Clip(w.env), "GUARD_SEAM_KILL_AT="+points[random.IntN(len(points))])
		}
		process, wait := w.launch(command)
		running.Store(process)
		if attempt == 0 && random.IntN(4) == 0 {
			time.AfterFunc(time.Duration(random.IntN(40_000))*time.Microsecond, func() { _ = process.Kill() })
		}
		applied := wait()
		writes, _ := w.counts()
		switch state := w.snapshot(); {
		case !approved && (writes > 0 || applied.exit == 0):
			w.Fatalf("a write without approval: %s", applied.output)
		case w.requestsFor(size) > 1:
			w.Fatalf("a second forward write: %s", w.events())
		case applied.exit == 0 && state != sized(size), applied.exit == 5 && state != sized(32):
			w.Fatalf("the target is %s: %s", state, applied.output)
		case applied.exit == 0 || applied.exit >= 3:
			w.holdReceiptsAgainst(state, size)
			return
		}
	}
	w.holdReceiptsAgainst(w.snapshot(), size)
}

func (w *world) holdReceiptsAgainst(state string, requested int) {
	truth := map[any]string{
		"verified":    sized(requested),
		"compensated": sized(32),
		"not_applied": sized(32),
		"escalated":   state,
	}
	for _, row := range w.rows() {
		if result := row["detail"].(object)["result"]; row["event"] == "closed" && truth[result] != state {
			w.Errorf("closed as %s with the target at %s", result, state)
		} else if row["event"] == "closed" {
			w.Logf("closed as %s, recovered: %v", result, row["recovered"] == true)
		}
	}
	w.gives(verdict.OK)(w.inProcess().VerifyLog(""))
}

// inProcess spares the fault runs a process for each command in which nothing is broken.
func (w *world) inProcess() guard.Guard {
	return guard.Guard{
		Dir:    w.path(guard.DefaultDir),
		Getenv: func(string) string { return "" },
		Clock:  guard.SystemClock{},
	}
}

func (w *world) gives(result verdict.Result) func(*guard.Outcome, error) {
	return func(outcome *guard.Outcome, err error) {
		w.must(err)
		if outcome.Result != result {
			w.Fatalf("the result is not %s: %+v", result, outcome)
		}
	}
}

func (t *target) requestsFor(size int) (n int) {
	t.locked(func() { n = strings.Count(t.bodies, fmt.Sprintf(`{"max_conns":%d}`, size)) })
	return n
}
