// Package html turns an analysis into web pages: the one file of the html format, and those that the cockpit serves.
// Both come from the same templates. Every heading and badge shows a finding or a release check.
package html

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io/fs"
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
	//go:embed web/cases.css
	casesStyle string
	//go:embed web/page.js
	script string
)

// style is the sheet as a browser hashes it: with Unix line ends, however the source was checked out.
var style = sync.OnceValue(func() string { return strings.ReplaceAll(baseStyle+partsStyle+casesStyle, "\r", "") })

// Policy is the Content-Security-Policy that lets a page use its own style and script, and nothing else.
func Policy() string { return policy() }

var policy = sync.OnceValue(func() string {
	hash := func(source string) string {
		sum := sha256.Sum256([]byte(strings.ReplaceAll(source, "\r", "")))
		return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	return "default-src 'none'; style-src " + hash(style()) + "; script-src " + hash(script) +
		"; img-src data:; connect-src 'self'; form-action 'self'; base-uri 'none'"
})

// Templates draws pages. It parses them on first use.
type Templates struct{ parsed func() *template.Template }

var builtIn = Extend()

// Extend adds the files web/*.html to the built-in templates, which they may use.
func Extend(more ...fs.FS) Templates {
	return Templates{sync.OnceValue(func() *template.Template { return parseAll(append(more, pages)) })}
}

func parseAll(folders []fs.FS) *template.Template {
	all := template.New("").Funcs(template.FuncMap{
		"baseline":   baselineOf,
		"bound":      bound,
		"difference": difference,
		"clean":      clean,
		"clock":      clock,
		"count":      text.Count,
		"fixed":      fixed,
		"optional":   optional,
		"percent":    percentOf,
		"policy":     func() trusted { return trusted(policy()) },
		"script":     func() template.JS { return template.JS(script) },
		"style":      func() template.CSS { return template.CSS(style()) },
		"version":    version.String,
	})
	for _, folder := range folders {
		template.Must(all.ParseFS(folder, "web/*.html"))
	}
	for _, t := range all.Templates() {
		if t.Tree != nil {
			cleanOutput(t.Tree.Root)
		}
	}
	return all
}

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
					call := []parse.Node{parse.NewIdentifier("clean")}
					node.Pipe.Cmds = append(node.Pipe.Cmds, &parse.CommandNode{NodeType: parse.NodeCommand, Args: call})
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

// trusted is text that holds nothing of the user's, such as a chart's coordinates.
type trusted string

// clean takes secrets, control characters and pipeline commands out of a value. Escaping comes after it.
func clean(value any) any {
	switch value.(type) {
	case trusted, Tone, int, template.HTML, template.CSS, template.JS:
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

// Page is the frame around a template's output.
type Page struct {
	Title, Project string
	Tab            string
	Stamp          string // of the files behind a served page; empty in a saved one
	Now            time.Time
	Body           template.HTML
}

// Render draws a page with a built-in template.
func (p Page) Render(name string, view any) ([]byte, error) { return builtIn.Render(p, name, view) }

// Render draws a page with one of the templates.
func (t Templates) Render(page Page, name string, view any) ([]byte, error) {
	body, err := t.fragment(name, view)
	if err != nil {
		return nil, err
	}
	page.Body = body
	whole, err := t.fragment("layout", page)
	return []byte(whole), err
}

// fragment draws one template, for another to include.
func (t Templates) fragment(name string, view any) (template.HTML, error) {
	var out strings.Builder
	err := t.parsed().ExecuteTemplate(&out, name, view)
	return template.HTML(out.String()), err
}
