package files

import (
	"io/fs"
	"time"
)

// Version changes whenever a file is written, also by a copy that keeps the modification time.
type Version struct {
	Size              int64
	Modified, Changed int64 // in nanoseconds
}

// VersionOf returns the version of a file on disk.
func VersionOf(info fs.FileInfo) Version {
	return Version{Size: info.Size(), Modified: info.ModTime().UnixNano(), Changed: changeTime(info)}
}

// Settle waits until another write is sure to give the file a new version: a file system's clock moves in steps.
func (v Version) Settle() {
	step := 20 * time.Millisecond
	if v.Changed%int64(time.Second) == 0 {
		step = 2 * time.Second
	}
	if age := time.Since(time.Unix(0, v.Changed)); age > -step && age < step {
		time.Sleep(step - age)
	}
}
