package files

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"runtime"
)

// Scratch opens a private temporary file that is gone once it is closed, or the process ends in any way.
func Scratch() (*os.File, error) {
	const windowsDeleteOnClose = 0x04000000
	name, flags := filepath.Join(os.TempDir(), "agentops-"+rand.Text()), os.O_RDWR|os.O_CREATE|os.O_EXCL
	if runtime.GOOS == "windows" {
		return os.OpenFile(name, flags|windowsDeleteOnClose, 0o600)
	}
	file, err := os.OpenFile(name, flags, 0o600)
	if err != nil {
		return nil, err
	}
	return file, os.Remove(name)
}
