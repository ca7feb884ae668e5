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

// lock takes a target's lock, which dies with the process. It returns nil if another run keeps it.
func (g Guard) lock(ctx context.Context, target string) (unlock func(), err error) {
	lock := flock.New(filepath.Join(g.Dir, "control", "target."+fileName(target)+".lock"))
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
