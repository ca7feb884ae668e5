package guard

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/agentops/agentops/guard/document"
	"github.com/agentops/agentops/guard/verdict"
)

const lockWait = 10 * time.Second

// fileName spells a target, which may be a URL or an Azure resource id, as part of one file name.
func fileName(target string) string {
	const longest = 200
	if name := url.QueryEscape(target); len(name) <= longest {
		return name
	}
	return strings.Replace(document.HashBytes([]byte(target)), ":", "-", 1)
}

func (g Guard) lockOf(target string) *flock.Flock {
	return flock.New(filepath.Join(g.Dir, "control", "target."+fileName(target)+".lock"))
}

// findInterrupted notes each open run whose lock is free, which means that its process has died.
func (s *session) findInterrupted() error {
	for _, c := range s.Candidates {
		if c.Result != verdict.Pending {
			continue
		}
		lock := s.lockOf(c.Target)
		if free, _ := lock.TryLock(); !free { // one that cannot be tried leaves it to the clock
			continue
		}
		err := s.Refresh() // the run may have closed since the log was read
		lock.Close()
		if err != nil {
			return err
		}
		s.interrupted = append(s.interrupted, c)
	}
	return nil
}

// lock takes a target's lock, which dies with the process. It returns nil if another run keeps it.
func (g Guard) lock(ctx context.Context, target string) (unlock func(), err error) {
	lock := g.lockOf(target)
	for end := g.Clock.Now().Add(lockWait); g.Clock.Now().Before(end); g.Clock.Sleep(10 * time.Millisecond) {
		locked, err := lock.TryLock()
		if locked {
			return func() { lock.Close() }, nil
		}
		if err := cmp.Or(err, context.Cause(ctx)); err != nil {
			return nil, fmt.Errorf("cannot lock %s: %w", target, err)
		}
	}
	return nil, nil
}
