package fakeci

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// hyphen stands for the one in a name, which Go would take for a minus.
const hyphen = "__"

// evaluate works out an expression of either platform. With other quotes both are Go, so Go's parser reads them.
// Every value is text, and a list is text with commas.
func (j *job) evaluate(expression string) string {
	expression = strings.TrimSuffix(strings.TrimPrefix(expression, "${{"), "}}")
	parts := strings.Split(expression, "'")
	for i := 0; i < len(parts); i += 2 { // those outside quotes
		parts[i] = strings.NewReplacer(".*.", ".", "-", hyphen).Replace(parts[i])
	}
	tree, err := parser.ParseExpr(strings.Join(parts, "`"))
	if err != nil {
		j.t.Fatalf("%s: %v", expression, err)
	}
	return j.value(tree)
}

func (j *job) value(node ast.Expr) string {
	switch node := node.(type) {
	case *ast.BasicLit:
		return strings.Trim(node.Value, "`")
	case *ast.ParenExpr:
		return j.value(node.X)
	case *ast.SelectorExpr:
		return j.context[strings.ReplaceAll(types.ExprString(node), hyphen, "-")]
	case *ast.IndexExpr:
		return j.context[j.value(node.Index)]
	case *ast.UnaryExpr:
		return strconv.FormatBool(!truthy(j.value(node.X)))
	case *ast.BinaryExpr:
		left, right := j.value(node.X), j.value(node.Y)
		if node.Op == token.EQL || node.Op == token.NEQ {
			return strconv.FormatBool(strings.EqualFold(left, right) == (node.Op == token.EQL))
		}
		if truthy(left) == (node.Op == token.LOR) {
			return left
		}
		return right
	case *ast.CallExpr:
		var args []string
		for _, arg := range node.Args {
			args = append(args, j.value(arg))
		}
		return strconv.FormatBool(j.call(types.ExprString(node.Fun), args))
	}
	panic(fmt.Sprintf("no stand-in for the expression %s", types.ExprString(node)))
}

func (j *job) call(function string, args []string) bool {
	switch function {
	case "succeeded":
		return !j.failed
	case "succeededOrFailed":
		return true
	case "cancelled":
		return false
	case "and":
		return !slices.Contains(args, "false")
	case "eq", "ne":
		return strings.EqualFold(args[0], args[1]) == (function == "eq")
	case "contains":
		return slices.Contains(strings.Split(args[0], ","), args[1])
	}
	panic("no stand-in for the function " + function)
}

func truthy(value string) bool { return value != "" && value != "false" }

// expand replaces GitHub's expressions and the macros of Azure Pipelines.
func (j *job) expand(text string) string {
	return placeholders().ReplaceAllStringFunc(text, func(found string) string {
		if strings.HasPrefix(found, "${{") {
			return j.evaluate(found)
		}
		if value, defined := j.context[strings.Trim(found, "$()")]; defined {
			return value
		}
		return found
	})
}

var placeholders = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{\{.*?\}\}|\$\([\w.]+\)`) })
