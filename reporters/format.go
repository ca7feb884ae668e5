package reporters

import (
	"fmt"
	"strings"

	"github.com/agentops/agentops/cockpit"
)

// Format is one --format flag.
type Format struct {
	Name string
	Path string // empty for standard output

	render func(subject) ([]byte, error)
}

// formats is the one list of formats.
func formats() []Format {
	return []Format{
		{Name: "text", render: renderText},
		{Name: "json", render: renderJSON},
		{Name: "sarif", render: renderSARIF},
		{Name: "junit", render: renderJUnit},
		{Name: "github", render: renderAnnotations},
		{Name: "comment", render: renderComment},
		{Name: "html", render: func(s subject) ([]byte, error) { return cockpit.Report(s.visits, s.recursive) }},
	}
}

// FormatNames lists the formats.
func FormatNames() []string {
	var names []string
	for _, format := range formats() {
		names = append(names, format.Name)
	}
	return names
}

// ParseFormat reads NAME or NAME=PATH.
func ParseFormat(flag string) (Format, error) {
	name, path, hasPath := strings.Cut(flag, "=")
	for _, format := range formats() {
		if !strings.EqualFold(strings.TrimSpace(name), format.Name) {
			continue
		}
		if hasPath && strings.TrimSpace(path) == "" {
			return Format{}, fmt.Errorf("--format: %q has no path after the =; leave the = out to print to standard output", flag)
		}
		if path != "-" && path != "/dev/stdout" {
			format.Path = path
		}
		return format, nil
	}
	return Format{}, fmt.Errorf("--format: %q is not one of %s", name, strings.Join(FormatNames(), ", "))
}
