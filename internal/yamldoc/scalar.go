package yamldoc

import (
	"encoding"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/agentops/agentops/internal/text"
)

func setScalar(node *yaml.Node, into reflect.Value, tag reflect.StructTag) error {
	typed := strings.TrimSpace(node.Value)
	switch target := into.Addr().Interface().(type) {
	case encoding.TextUnmarshaler:
		return target.UnmarshalText([]byte(typed))
	case *time.Duration:
		var err error
		*target, err = time.ParseDuration(typed)
		if err != nil || *target < 0 {
			return fmt.Errorf("%s is not a duration; write one such as 90s, 5m or 24h", quote(typed))
		}
		return nil
	}
	switch {
	case into.Kind() == reflect.Bool:
		value, ok := Bool(node)
		if !ok {
			return fmt.Errorf("%s is neither true nor false", quote(typed))
		}
		into.SetBool(value)
	case into.Kind() != reflect.String:
		return setNumber(typed, into, tag)
	case tag.Get("oneof") != "":
		choices := strings.Fields(tag.Get("oneof"))
		i := slices.IndexFunc(choices, func(choice string) bool { return normal(choice) == normal(typed) })
		if i < 0 {
			return fmt.Errorf("%s is not one of %s", quote(typed), strings.Join(choices, ", "))
		}
		into.SetString(choices[i])
	case node.Value != "":
		into.SetString(node.Value)
	}
	return nil
}

func setNumber(typed string, into reflect.Value, tag reflect.StructTag) error {
	number, err := strconv.ParseFloat(typed, 64)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		return fmt.Errorf("%s is not a number; write digits with no unit, and a point for decimals (10%% is 0.1)",
			quote(typed))
	}
	for _, bound := range []struct {
		tag, words string
		holds      func(limit float64) bool
	}{
		{"min", "at least", func(limit float64) bool { return number >= limit }},
		{"above", "more than", func(limit float64) bool { return number > limit }},
		{"max", "at most", func(limit float64) bool { return number <= limit }},
	} {
		if limit, err := strconv.ParseFloat(tag.Get(bound.tag), 64); err == nil && !bound.holds(limit) {
			return fmt.Errorf("%s is out of range; it must be %s %s", typed, bound.words, tag.Get(bound.tag))
		}
	}
	switch {
	case into.CanFloat():
		into.SetFloat(number)
	case number != math.Trunc(number):
		return fmt.Errorf("%s is not a whole number", typed)
	case math.Abs(number) > math.MaxInt32:
		return fmt.Errorf("%s is too large", typed)
	default:
		into.SetInt(int64(number))
	}
	return nil
}

func quote(s string) string { return `"` + text.Excerpt(s, 40) + `"` }
