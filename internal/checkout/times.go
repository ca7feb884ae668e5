package checkout

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agentops/agentops/internal/files"
)

// commitTimes walks the commits once, and only as far back as the oldest last change of the files.
func (r *Repository) commitTimes(ctx context.Context, at *revision, names []string) (map[string]time.Time, error) {
	wanted, start, err := r.committedAmong(ctx, at, names)
	if err != nil || len(wanted) == 0 || start == "" {
		return nil, err
	}
	if r.shallow() {
		return nil, errShallow
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	input := slices.AppendSeq([]string{start, "--"}, maps.Keys(wanted))
	log := r.command(ctx, "log", "--stdin", "--format=%x01%ct", "--name-only", "--no-renames", "--root", "-z")
	log.Stdin = strings.NewReader(strings.Join(input, "\n") + "\n")
	out, err := log.StdoutPipe()
	if err == nil {
		err = log.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("git log: %w", err)
	}
	times := map[string]time.Time{}
	var when time.Time
	for fields := bufio.NewReader(out); len(times) < len(wanted); {
		field, err := fields.ReadBytes(0)
		if err != nil {
			return times, log.Wait()
		}
		name := string(bytes.Trim(field, "\n\x00"))
		if stamp, isCommit := strings.CutPrefix(name, "\x01"); isCommit {
			seconds, _ := strconv.ParseInt(stamp, 10, 64)
			when = time.Unix(seconds, 0).UTC()
		} else if _, dated := times[name]; wanted[name] && !dated {
			times[name] = when
		}
	}
	stop()
	_ = log.Wait() // it was stopped on purpose
	return times, nil
}

// committedAmong returns the names whose content is that of the commit at which the walk starts.
func (r *Repository) committedAmong(
	ctx context.Context, at *revision, names []string,
) (wanted map[string]bool, start string, err error) {
	wanted, tops := map[string]bool{}, map[string]bool{}
	for _, name := range names {
		if (at == nil || files.Exists(at, name)) && !strings.Contains(name, "\n") {
			top, _, _ := strings.Cut(name, "/")
			wanted[name], tops[top] = true, true
		}
	}
	if at != nil {
		return wanted, at.commit, nil
	}
	if len(wanted) == 0 {
		return nil, "", nil
	}
	listed, err := r.git(ctx, slices.AppendSeq([]string{"ls-files", "-z", "--"}, maps.Keys(tops))...)
	tracked := map[string]bool{}
	for name := range strings.SplitSeq(listed, "\x00") {
		if wanted[name] {
			tracked[name] = true
		}
	}
	wanted = tracked
	if err != nil || len(wanted) == 0 {
		return nil, "", err
	}
	// A committed results file that a new eval has overwritten is as new as its modification time.
	status := []string{
		"status", "--porcelain", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules", "--",
	}
	edited, err := r.git(ctx, slices.AppendSeq(status, maps.Keys(tops))...)
	for line := range strings.SplitSeq(edited, "\x00") {
		delete(wanted, line[min(len("XY "), len(line)):])
	}
	start, headErr := r.head()
	return wanted, start, cmp.Or(err, headErr)
}
