package script

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

const longestPath = 4096

// bashReader follows a failure through a script, as the shell would.
type bashReader struct {
	text              string
	later             func(name string) bool
	errexit, pipefail bool
	folder            string              // where cd has led
	values            map[string][]string // of the variables that are set in plain sight
	failing           map[string]bool     // functions such as die
	commands          []Command
}

// failurePath is what becomes of a statement's failure.
type failurePath struct {
	last    bool         // its status becomes the script's
	exempt  bool         // set -e does not apply to it
	checked bool         // a branch is taken on its status
	next    *syntax.Stmt // runs next, and so can read its status
	loss    string       // what to blame, if not the lack of set -e
}

var parsers = sync.Pool{New: func() any { return syntax.NewParser() }}

func newBashReader(text string, later func(string) bool) *bashReader {
	return &bashReader{text: text, later: later, values: map[string][]string{}, failing: map[string]bool{}}
}

func (r *bashReader) read() ([]Command, error) {
	parser := parsers.Get().(*syntax.Parser)
	defer parsers.Put(parser)
	file, err := parser.Parse(strings.NewReader(r.text), "")
	if err != nil {
		return nil, errors.New("it is not valid Bash") // the parser's words may quote a secret
	}
	r.list(file.Stmts, failurePath{last: true})
	return r.commands, nil
}

func (r *bashReader) list(statements []*syntax.Stmt, outer failurePath) {
	for i, statement := range statements {
		own := outer
		if i+1 < len(statements) {
			own.next, own.last, own.checked = statements[i+1], false, false
		}
		r.statement(statement, own)
	}
}

func (r *bashReader) statement(statement *syntax.Stmt, f failurePath) {
	if statement.Background {
		isAwaited := strings.Contains(r.text[statement.End().Offset():], "wait ")
		f = failurePath{exempt: true, loss: "it runs in the background", last: isAwaited}
	} else if statement.Negated {
		f = failurePath{exempt: true, checked: f.checked, loss: "a ! turns its status round"}
	}
	switch command := statement.Cmd.(type) {
	case *syntax.CallExpr:
		r.call(command, f)
	case *syntax.BinaryCmd:
		r.statement(command.X, r.leftOf(command, f))
		r.statement(command.Y, f)
	case *syntax.IfClause:
		for clause := command; clause != nil; clause = clause.Else {
			r.list(clause.Cond, failurePath{exempt: true, checked: true, loss: "no branch of its if fails"})
			r.list(clause.Then, f)
		}
	case *syntax.WhileClause:
		r.list(command.Cond, failurePath{exempt: true, checked: true, loss: "nothing in or after its loop fails"})
		r.list(command.Do, f)
	case *syntax.ForClause:
		r.list(command.Do, f)
	case *syntax.CaseClause:
		for _, item := range command.Items {
			r.list(item.Stmts, f)
		}
	case *syntax.Block:
		r.list(command.Stmts, f)
	case *syntax.Subshell:
		outside := r.folder
		r.list(command.Stmts, f)
		r.folder = outside
	case *syntax.TimeClause:
		if command.Stmt != nil {
			r.statement(command.Stmt, f)
		}
	case *syntax.FuncDecl:
		if command.Name != nil {
			r.failing[command.Name.Value] = FailsOnPurpose(r.source(command.Body))
		}
		// Its callers are not followed, and get the benefit of the doubt.
		r.statement(command.Body, failurePath{last: true})
	case *syntax.DeclClause:
		loss := "the status of " + command.Variant.Value + " replaces its own"
		r.assign(command.Args, failurePath{exempt: true, loss: loss})
	}
}

func (r *bashReader) leftOf(pair *syntax.BinaryCmd, f failurePath) failurePath {
	switch pair.Op {
	case syntax.AndStmt:
		f.exempt, f.loss = true, cmp.Or(f.loss, "set -e does not stop at a failure before &&")
		return f
	case syntax.OrStmt:
		fallback := r.source(pair.Y)
		if function, _, _ := strings.Cut(fallback, " "); r.failing[function] {
			return failurePath{last: true}
		}
		// "|| status=$?" and "|| failed=1" keep the failure for later; "|| true" and "|| echo" drop it.
		checked := sets(pair.Y) || FailsOnPurpose(fallback)
		return failurePath{exempt: true, checked: checked, next: pair.Y, loss: "|| hides its failure"}
	}
	if r.pipefail {
		return f
	}
	checked := f.next != nil && strings.Contains(r.source(f.next), "PIPESTATUS")
	return failurePath{exempt: true, checked: checked, loss: "it is piped in a shell without pipefail"}
}

func (r *bashReader) call(call *syntax.CallExpr, f failurePath) {
	if len(call.Args) == 0 {
		r.assign(call.Assigns, f)
		return
	}
	words := r.words(call.Args, failurePath{exempt: true, loss: "it runs inside another command's arguments"})
	switch {
	case len(words) == 0:
	case words[0] == "set":
		r.set(words[1:])
	case words[0] == "cd" && len(words) == 2 && len(r.folder) < longestPath:
		r.folder = path.Join(r.folder, words[1])
	case words[0] == "exec":
		f.last = true
	case isShell(programName(words[0])) && len(words) > 2 && isCommandOption(words[1]):
		inner, _ := newBashReader(words[2], r.later).read() // what does not parse runs nothing
		r.add(call, f, inner...)
		return
	}
	if command, ok := recognise(words); ok {
		r.add(call, f, command)
	}
}

func (r *bashReader) add(call *syntax.CallExpr, f failurePath, commands ...Command) {
	for _, command := range commands[:min(len(commands), maxCommands+1-len(r.commands))] {
		command.Folder = path.Join(r.folder, command.Folder)
		command.Line, command.Swallowed = int(call.Pos().Line()), cmp.Or(command.Swallowed, r.loss(call, f))
		r.commands = append(r.commands, command)
	}
}

func (r *bashReader) loss(call syntax.Node, f failurePath) string {
	var next string
	if f.next != nil {
		next = r.source(f.next)
	}
	// A bare exit hands on the status of the command before it.
	if f.last || r.errexit && !f.exempt || next == "exit" {
		return ""
	}
	isRead := f.checked || strings.Contains(next, "$?") || strings.Contains(next, "PIPESTATUS")
	if isRead && actsOnStatus(r.text[call.End().Offset():], r.later) {
		return ""
	}
	return cmp.Or(f.loss, "the script goes on without set -e and never uses its status")
}

func (r *bashReader) set(options []string) {
	for i, option := range options {
		on := strings.HasPrefix(option, "-")
		if !on && !strings.HasPrefix(option, "+") || strings.HasPrefix(option, "--") {
			continue
		}
		var long string
		if strings.HasSuffix(option, "o") && i+1 < len(options) {
			long = options[i+1]
		}
		if strings.Contains(option, "e") || long == "errexit" {
			r.errexit = on
		}
		if long == "pipefail" {
			r.pipefail = on
		}
	}
}

func (r *bashReader) assign(assignments []*syntax.Assign, f failurePath) {
	for _, assignment := range assignments {
		var value []*syntax.Word
		if assignment.Value != nil {
			value = append(value, assignment.Value)
		} else if assignment.Array != nil {
			for _, element := range assignment.Array.Elems {
				value = append(value, element.Value)
			}
		}
		// Only the start of a command matters, and a variable that doubles itself must not grow without end.
		words := strings.Fields(strings.Join(r.words(value, f), " "))
		matters := slices.ContainsFunc(words, MayCall) || hasFlag(words, "--eval")
		if assignment.Name != nil && !assignment.Append && matters {
			r.values[assignment.Name.Value] = words[:min(len(words), 20)]
		}
	}
}

// words gives arguments as recognise wants them, and reads the commands that are substituted in them.
func (r *bashReader) words(arguments []*syntax.Word, inner failurePath) []string {
	var words []string
	for _, argument := range arguments {
		if argument == nil {
			continue
		}
		name := strings.TrimSuffix(strings.Trim(r.source(argument), `"${}`), "[@]")
		if value, known := r.values[name]; known && argument.Lit() == "" {
			words = append(words, value...)
		} else {
			words = append(words, r.word(argument.Parts, inner))
		}
	}
	return words
}

func (r *bashReader) word(parts []syntax.WordPart, inner failurePath) string {
	var word strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			word.WriteString(part.Value)
		case *syntax.SglQuoted:
			word.WriteString(part.Value)
		case *syntax.DblQuoted:
			word.WriteString(r.word(part.Parts, inner))
		case *syntax.CmdSubst:
			r.list(part.Stmts, inner)
			word.WriteByte('$')
		default:
			word.WriteByte('$')
		}
	}
	return word.String()
}

func (r *bashReader) source(node syntax.Node) string {
	return r.text[node.Pos().Offset():node.End().Offset()]
}

// sets reports whether a statement sets a variable or a step's output.
func sets(statement *syntax.Stmt) (found bool) {
	syntax.Walk(statement, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Assign, *syntax.ArithmCmd:
			found = true
		case *syntax.Lit:
			found = found || strings.HasPrefix(node.Value, "GITHUB_") ||
				strings.Contains(node.Value, "task.setvariable")
		}
		return !found
	})
	return found
}

// isCommandOption knows a shell's -c, also after other letters.
func isCommandOption(word string) bool {
	return strings.HasPrefix(word, "-") && strings.HasSuffix(word, "c")
}
