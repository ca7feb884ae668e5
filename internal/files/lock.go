package files

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Lock waits until no other process holds the folder. It adds no file to it.
func (d *Dir) Lock(ctx context.Context) (unlock func(), err error) {
	const retryAfter = 5 * time.Millisecond
	lock := flock.New(d.Path, flock.SetFlag(os.O_RDONLY))
	_, err = lock.TryLockContext(ctx, retryAfter)
	if err != nil && ctx.Err() == nil { // Windows and NFS lock only files
		lock = flock.New(filepath.Join(os.TempDir(), fmt.Sprintf("agentops-%x.lock", sha256.Sum256([]byte(d.Path)))))
		_, err = lock.TryLockContext(ctx, retryAfter)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot lock %w", named(d.Path, err))
	}
	return func() { _ = lock.Close() }, nil
}
