package demo

import (
	"fmt"
	"io"
	"os"
	"strconv"
)

// DatabaseCommand is the hidden command of guard's that runs Database.
const DatabaseCommand = "demo-database"

// Database is a connection pool kept in a file. With no size it prints its state. With one it reports success, and
// silently keeps the size within a cap.
func Database(w io.Writer, file string, size ...string) error {
	const silentCap = 56
	state, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	if len(size) == 0 {
		_, err = w.Write(state)
		return err
	}
	requested, err := strconv.Atoi(size[0])
	if err != nil {
		return err
	}
	return os.WriteFile(file, stateOf(min(requested, silentCap)), 0o600)
}

func stateOf(size int) []byte { return fmt.Appendf(nil, "{\"pool_max\":%d}\n", size) }
