package gitfiles

import (
	"io/fs"
	"strings"

	"github.com/agentops/agentops/internal/files"
)

// Submodules returns the folders and the addresses that .gitmodules names.
func Submodules(fsys fs.FS) (folders, addresses []string, err error) {
	data, err := files.Read(fsys, ".gitmodules")
	if files.Absent(err) {
		return nil, nil, nil
	}
	for line := range strings.Lines(string(data)) {
		key, value, _ := strings.Cut(line, "=")
		value = strings.Trim(value, "\" \t\r\n")
		switch strings.TrimSpace(key) {
		case "path":
			folders = append(folders, value)
		case "url":
			addresses = append(addresses, value)
		}
	}
	return folders, addresses, err
}
