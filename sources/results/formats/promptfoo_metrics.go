package formats

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"math"
	"slices"
	"strings"

	"github.com/agentops/agentops/evals"
)

// derivedMetric is a formula of the config. promptfoo works it out from the sums of the named scores.
type derivedMetric struct{ name, formula string }

func (r *promptfooReader) readDerivedMetrics() {
	for range r.Elements() {
		var derived derivedMetric
		for name := range r.Members() {
			switch string(name) {
			case "name":
				derived.name = r.Text()
			case "value":
				derived.formula = r.Text()
			}
		}
		r.derived = append(r.derived, derived)
	}
}

// aggregates returns the metrics that no row has. The others are the mean of their rows, each case counting once.
func (r *promptfooReader) aggregates(prompt promptfooPrompt, rows *evals.Rows) map[string]float64 {
	means, degrees := map[string]float64{}, degreesOf(r.derived)
	for written, sum := range prompt.Metrics.Sums {
		name := r.namedMetric([]byte(written)).Name
		total := cmp.Or(prompt.Metrics.Weights[written], prompt.Metrics.Counts[written])
		degree, known := degrees[written]
		switch column := rows.Scores[name]; {
		case column != nil:
			if !r.sawAssertions && !slices.Contains(column.Errored, true) {
				divideSums(column, sum/total)
			}
		case total > 0:
			setNumber(means, name, sum/total)
		case known && degree == 0, !known && sum <= 1: // a ratio; a sum grows with the number of tests
			setNumber(means, name, sum)
		}
	}
	return means
}

// divideSums is for rows that each hold the sum of several assertions, and no longer say of how many.
func divideSums(column *evals.Scores, meanOfAssertions float64) (divided bool) {
	mean, _ := evals.Mean(column.Values)
	assertions := math.Round(mean / meanOfAssertions)
	if !(assertions >= 2 && math.Abs(mean/meanOfAssertions-assertions) < 1e-6) {
		return false
	}
	for i := range column.Values {
		column.Values[i] /= assertions
	}
	return true
}

// directions says that an assertion scores 1 when it holds, whatever it is called.
func (r *promptfooReader) directions(rows *evals.Rows) map[string]bool {
	lowerIsBetter := map[string]bool{}
	for name := range rows.Scores {
		if name != evals.Tokens && name != evals.Cost && !r.measured[name] {
			lowerIsBetter[name] = false
		}
	}
	return lowerIsBetter
}

// degreesOf says how each formula grows with the number of tests: 1 for a sum, and 0 for a ratio. It leaves out those
// that it cannot follow.
func degreesOf(derived []derivedMetric) map[string]int {
	const longestFormula = 1000
	degrees := map[string]int{}
	for _, metric := range derived {
		formula, err := parser.ParseExpr(metric.formula[:min(len(metric.formula), longestFormula)])
		if err != nil || strings.Contains(metric.formula, "^") { // a power, which Go would read as another operator
			continue
		}
		if degree, known := degreeOf(formula, degrees); known {
			degrees[metric.name] = degree
		}
	}
	return degrees
}

func degreeOf(formula ast.Expr, earlier map[string]int) (degree int, known bool) {
	switch part := formula.(type) {
	case *ast.BasicLit:
		return 0, true
	case *ast.Ident:
		if degree, isDerived := earlier[part.Name]; isDerived {
			return degree, true
		}
		return 1, true
	case *ast.ParenExpr:
		return degreeOf(part.X, earlier)
	case *ast.UnaryExpr:
		return degreeOf(part.X, earlier)
	case *ast.CallExpr:
		name, _ := part.Fun.(*ast.Ident)
		keepsScale := []string{"min", "max", "mean", "median", "sum", "abs", "round", "floor", "ceil"}
		if name != nil && slices.Contains(keepsScale, name.Name) {
			return highestDegree(part.Args, earlier)
		}
	case *ast.BinaryExpr:
		left, knowsLeft := degreeOf(part.X, earlier)
		right, knowsRight := degreeOf(part.Y, earlier)
		switch part.Op {
		case token.ADD, token.SUB:
			return max(left, right), knowsLeft && knowsRight
		case token.MUL:
			return left + right, knowsLeft && knowsRight
		case token.QUO:
			return left - right, knowsLeft && knowsRight
		}
	}
	return 0, false
}

func highestDegree(parts []ast.Expr, earlier map[string]int) (highest int, known bool) {
	for _, part := range parts {
		degree, known := degreeOf(part, earlier)
		if !known {
			return 0, false
		}
		highest = max(highest, degree)
	}
	return highest, true
}
