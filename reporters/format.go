package reporters

import (
	"fmt"
	"strings"

	"github.com/agentops/agentops/reporters/html"
)

// Format is one --format flag.
type Format struct {
	Name string
	Path string // empty for standard output

	Render    func(Input) ([]byte, error)
	ForPeople bool // it is the summary, which says what went wrong and what was written
	LineBased bool // it can share standard output with another such format
	ShowsPast bool // it needs the results' trends, and Input.Changes
	ListsAll  bool // it has every case that broke
}

// Summary is the format that is printed unless another is.
func Summary() Format {
	return Format{Name: "text", Render: renderText, ForPeople: true, LineBased: true}
}

// formats is the one list of formats.
func formats() []Format {
	renderHTML := func(in Input) ([]byte, error) { return html.Report(in.Workspaces, in.Changes, in.Recursive) }
	return []Format{
		Summary(),
		{Name: "json", Render: renderJSON, ListsAll: true},
		{Name: "sarif", Render: renderSARIF},
		{Name: "junit", Render: renderJUnit, ListsAll: true},
		{Name: "github", Render: renderAnnotations, LineBased: true},
		{Name: "comment", Render: renderComment},
		{Name: "html", Render: renderHTML, ShowsPast: true},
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
			return Format{}, fmt.Errorf(
				"--format: %q has no path after the =; leave the = out to print to standard output", flag)
		}
		if path != "-" && path != "/dev/stdout" {
			format.Path = path
		}
		return format, nil
	}
	return Format{}, fmt.Errorf("--format: %q is not one of %s", name, strings.Join(FormatNames(), ", "))
}
