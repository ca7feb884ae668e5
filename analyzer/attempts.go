package analyzer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/evalcmd"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/sources/codedigest"
	"github.com/agentops/agentops/sources/results"
)

// EvalCommand is the user's eval. It only ever comes from a flag, never from a file of the repository.
type EvalCommand struct {
	Line           string    // for the shell
	Attempts       int       // at most
	Output         io.Writer // takes the command's output, and the lines around each attempt
	NamesWorkspace bool      // in those lines, since there are several
}

// goOn says, of the attempts so far, whether another is wanted, and why or why not. The last may have been a repeat:
// nothing but cached answers, or an earlier attempt's file again.
type goOn func(sofar []*evals.Run, isRepeat bool) (why string, again bool)

// attempts is the executions of an eval command in one workspace.
type attempts struct {
	*analysis
	eval    *EvalCommand
	places  string // where the command is to write
	watcher *results.Watcher

	series [][]*evals.Run
	madeOf []evals.FileMark
}

// runAttempts runs an eval while another attempt is wanted, and returns the run that it stored for each series. Unless
// mayUseCache is set, not even the user's own setting lets the first attempt use the runner's cache.
func (a *analysis) runAttempts(
	ctx context.Context, eval *EvalCommand, mayUseCache bool, next goOn,
) ([]*evals.Run, error) {
	request, err := a.resultsRequest()
	if err != nil {
		return nil, err
	}
	if !request.Config.Enabled && len(request.Paths) == 0 {
		return nil, errors.New("--eval needs the eval's results, and sources.results_history.enabled is false; " +
			"remove that setting, or pass --results")
	}
	started := time.Now()
	a.oneEval.Lock()
	defer a.oneEval.Unlock()
	if len(request.Paths) == 0 {
		_ = a.dir.MakeFolder(request.Config.Path) // not every runner does, and Watch says what is wrong with it
	}
	watcher, err := results.Watch(request)
	if err != nil {
		return nil, fmt.Errorf("cannot watch for the eval's results: %w", err)
	}
	defer watcher.Close()
	before, err := codedigest.Read(ctx, a.dir)
	if err != nil {
		return nil, err
	}
	stamp := evals.Stamp{Commit: a.tree.Commit()}

	t := &attempts{analysis: a, eval: eval, watcher: watcher}
	t.places = cmp.Or(text.List(a.options.Results), request.Config.Path)
	if err := t.repeat(ctx, mayUseCache, next); err != nil {
		return nil, err
	}
	after, err := before.Reread(ctx)
	if err != nil {
		return nil, err
	}
	code := before.StampUntil(after)
	stamp.CodeDigest, stamp.Written = code.CodeDigest, code.Written
	codedigest.NoteEvalOutputs(a.dir, stamp)
	stamp.Written = after.WithReports(stamp.Written, a.options.Reports)

	a.options.Now = a.options.Now.Add(time.Since(started))
	pooled := poolEach(t.series)
	for _, run := range pooled {
		run.Stamp, run.Time = stamp, a.options.Now.UTC() // a runner may keep no clock, or a wrong one
	}
	return a.store(ctx, pooled, t.madeOf)
}

func (t *attempts) repeat(ctx context.Context, mayUseCache bool, next goOn) error {
	t.say("Attempt 1 of at most %d", t.eval.Attempts)
	for number := 1; ; number++ {
		isNew, err := t.attempt(ctx, number, mayUseCache && number == 1)
		if err != nil {
			return fmt.Errorf("attempt %d: %w", number, err)
		}
		why, again := next(poolEach(t.series), !isNew && number > 1)
		switch {
		case !again:
			t.say("No further attempt: %s", why)
			return nil
		case number == t.eval.Attempts:
			return nil
		}
		t.say("Attempt %d of at most %d: %s", number+1, t.eval.Attempts, why)
	}
}

// attempt runs the command once, and reports whether it gave any answer that is not an earlier one again.
func (t *attempts) attempt(ctx context.Context, number int, mayUseCache bool) (isNew bool, err error) {
	command := evalcmd.Command{Line: t.eval.Line, Folder: t.dir.Path, Output: t.eval.Output}
	// A cache is keyed by the request, so it would also hide a change in the code that answers it.
	const promptfooCache = "PROMPTFOO_CACHE_ENABLED"
	if !mayUseCache || os.Getenv(promptfooCache) == "" {
		command.Env = []string{promptfooCache + "=false"}
	}
	t.watcher.Settle()
	started := time.Now()
	exitCode, err := command.Run(ctx)
	if err != nil {
		return false, err
	}
	took := time.Since(started).Round(100 * time.Millisecond)
	batch, err := t.watcher.Written(ctx)
	if err != nil {
		return false, fmt.Errorf("the eval exited with %d, and wrote a run that cannot be read: %w", exitCode, err)
	}
	if len(batch.Runs) == 0 {
		return false, t.noResults(exitCode, batch.Unreadable)
	}
	rows, names := 0, []string{}
	for _, run := range batch.Runs {
		rows, names = rows+run.ItemsTotal, append(names, run.File)
		t.markCopy(run)
		isNew = isNew || !run.Rows.AllCached()
	}
	t.say("Attempt %d took %s and exited with %d: %s in %s",
		number, took, exitCode, text.Count(rows, "row"), text.List(slices.Compact(names)))
	t.series = addAttempt(t.series, t.bySeries(batch.Runs))
	t.madeOf = append(t.madeOf, batch.Files...)
	return isNew, nil
}

// markCopy marks the rows of a file that an earlier attempt wrote too: they are no new draws.
func (t *attempts) markCopy(run *evals.Run) {
	if slices.ContainsFunc(t.madeOf, func(earlier evals.FileMark) bool { return earlier.SHA256 == run.SHA256 }) {
		run.Rows.Cached = slices.Repeat([]bool{true}, run.Rows.Len())
	}
	run.SHA256 = "" // once it is pooled with its attempt's other files, this would speak for them all
}

func (t *attempts) noResults(exitCode int, others []evals.UnreadableRun) error {
	if len(others) > 0 {
		return fmt.Errorf("the eval exited with %d and wrote no run, only %s: %s", exitCode, others[0].At,
			others[0].Reason)
	}
	advice := "its output above may say why"
	if exitCode == 0 {
		advice = "have it write there, or name the file that it writes with --results"
	}
	return fmt.Errorf("the eval exited with %d and wrote no results to %s; %s", exitCode, t.places, advice)
}

// say writes a line that stands out from the command's own.
func (t *attempts) say(format string, args ...any) {
	line := strings.TrimSuffix(fmt.Sprintf(format, args...), ".") + "."
	if t.eval.NamesWorkspace {
		line = t.options.Workspace + ": " + line
	}
	fmt.Fprintln(t.eval.Output, "==>", text.Line(line))
}
