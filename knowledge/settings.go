package knowledge

import (
	_ "embed" // for the file below
	"strings"
)

// settingsText has a line for each section of agent.yaml, with "." for the top level. Indented below it are its keys,
// each with two spaces before its meaning.
//
//go:embed settings.txt
var settingsText string

// Setting explains one key of agent.yaml. The type that holds the key gives its default and range.
type Setting struct {
	Section string // dotted, and empty at the top level
	Key     string
	Meaning string
}

// Path names the key from the top of the file.
func (s Setting) Path() string { return strings.TrimPrefix(s.Section+"."+s.Key, ".") }

// Settings lists the keys in the order of the manual.
func Settings() []Setting {
	var settings []Setting
	section := ""
	for line := range strings.Lines(settingsText) {
		key, meaning, isKey := strings.Cut(strings.TrimSpace(line), "  ")
		if isKey {
			settings = append(settings, Setting{section, key, meaning})
		} else {
			section = strings.TrimPrefix(key, ".")
		}
	}
	return settings
}
