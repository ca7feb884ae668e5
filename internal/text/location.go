package text

import "fmt"

// Location is a place in a file. File is a slash path from the workspace; Line is 0 for the file as a whole.
type Location struct {
	File string `json:"file"`
	Line int    `json:"line,omitzero"`
}

func (l Location) String() string {
	if l.Line == 0 {
		return l.File
	}
	return fmt.Sprintf("%s:%d", l.File, l.Line)
}
