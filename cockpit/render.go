// Package cockpit shows a project as web pages: served on this machine, or as the one file of the html format. Both
// come from the same templates.
package cockpit

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"strings"
	"sync"
	"text/template/parse"
	"time"

	"github.com/agentops/agentops/internal/redact"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/internal/version"
)

var (
	//go:embed web/*.html
	pages embed.FS
	//go:embed web/base.css
	baseStyle string
	//go:embed web/parts.css
	partsStyle string
	//go:embed web/page.js
	script string
)

// style is the sheet as a browser hashes it: with Unix line ends, however the source was checked out.
var style = sync.OnceValue(func() string { return strings.ReplaceAll(baseStyle+partsStyle, "\r", "") })

// policy lets a page use its own style and script, and nothing else.
var policy = sync.OnceValue(func() string {
	hash := func(source string) string {
		sum := sha256.Sum256([]byte(strings.ReplaceAll(source, "\r", "")))
		return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	return "default-src 'none'; style-src " + hash(style()) + "; script-src " + hash(script) +
		"; img-src data:; connect-src 'self'; form-action 'self'; base-uri 'none'"
})

var templates = sync.OnceValue(func() *template.Template {
	all := template.Must(template.New("").Funcs(template.FuncMap{
		"baseline":   baselineOf,
		"bound":      bound,
		"difference": difference,
		"clean":      clean,
		"clock":      clock,
		"count":      text.Count,
		"fixed":      fixed,
		"policy":     func() own { return own(policy()) },
		"script":     func() template.JS { return template.JS(script) },
		"style":      func() template.CSS { return template.CSS(style()) },
		"version":    version.String,
	}).ParseFS(pages, "web/*.html"))
	for _, t := range all.Templates() {
		if t.Tree != nil {
			cleanOutput(t.Tree.Root)
		}
	}
	return all
})

// cleanOutput ends every printing action with clean, so that no template can forget to redact.
func cleanOutput(lists ...*parse.ListNode) {
	for _, list := range lists {
		if list == nil {
			continue
		}
		for _, node := range list.Nodes {
			switch node := node.(type) {
			case *parse.ActionNode:
				if len(node.Pipe.Decl) == 0 {
					call := &parse.CommandNode{NodeType: parse.NodeCommand, Args: []parse.Node{parse.NewIdentifier("clean")}}
					node.Pipe.Cmds = append(node.Pipe.Cmds, call)
				}
			case *parse.IfNode:
				cleanOutput(node.List, node.ElseList)
			case *parse.RangeNode:
				cleanOutput(node.List, node.ElseList)
			case *parse.WithNode:
				cleanOutput(node.List, node.ElseList)
			}
		}
	}
}

// own is text that holds nothing of the user's, such as a chart's coordinates.
type own string

// clean takes secrets, control characters and pipeline commands out of a value. Escaping comes after it.
func clean(value any) any {
	switch value.(type) {
	case own, tone, int, template.HTML, template.CSS, template.JS:
		return value
	}
	s := fmt.Sprint(value)
	if !strings.Contains(s, "\n") {
		return text.Line(s)
	}
	lines := strings.Split(redact.String(s), "\n") // a private key spans lines
	for i, line := range lines {
		lines[i] = text.Line(line)
	}
	return strings.Join(lines, "\n")
}

// page is the frame around a template's output.
type page struct {
	Title, Project string
	Tab            string
	Stamp          string // of the files behind a served page; empty in a saved one
	Now            time.Time
	Body           template.HTML
}

func (p page) render(name string, view any) ([]byte, error) {
	var err error
	if p.Body, err = fragment(name, view); err != nil {
		return nil, err
	}
	whole, err := fragment("layout", p)
	return []byte(whole), err
}

// fragment draws one template, for another to include.
func fragment(name string, view any) (template.HTML, error) {
	var out strings.Builder
	err := templates().ExecuteTemplate(&out, name, view)
	return template.HTML(out.String()), err
}
