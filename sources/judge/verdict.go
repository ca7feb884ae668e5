package judge

import (
	"errors"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentops/agentops/internal/text"
)

// verdict is a reply, made safe to store and show.
type verdict struct {
	Risk        string   `json:"risk"`
	Confidence  float64  `json:"confidence"`
	Reasoning   string   `json:"reasoning"`
	Suggestions []string `json:"suggestions"`
	Details     []string `json:"details"`
}

// parseVerdict needs a risk and a confidence. Models without strict outputs get the rest wrong in many ways, and it is
// taken as far as it goes.
func parseVerdict(content, list string) (verdict, error) {
	start, end := strings.Index(content, "{"), strings.LastIndex(content, "}")
	var fields map[string]jsontext.Value
	if start < 0 || end < start ||
		json.Unmarshal([]byte(content[start:end+1]), &fields, jsontext.AllowDuplicateNames(true)) != nil {
		return verdict{}, errors.New("the judge's reply is no JSON object")
	}
	risk := strings.ToLower(strings.TrimSpace(field[string](fields, "risk")))
	confidence, err := strconv.ParseFloat(strings.Trim(string(fields["confidence"]), `"`), 64)
	v := verdict{
		Risk: "low", Confidence: confidence, Reasoning: text.Excerpt(field[string](fields, "reasoning"), 1000),
		Suggestions: tidy(field[[]string](fields, "suggestions"), 6), Details: tidy(field[[]string](fields, list), 10),
	}
	switch risk {
	case "medium", "moderate", "warning":
		v.Risk = "medium"
	case "high", "critical", "severe":
		v.Risk = "high"
	}
	if risk == "" || err != nil || !v.valid() {
		return verdict{}, errors.New("the judge's reply lacks a risk, or a confidence from 0 to 1")
	}
	return v, nil
}

func (v verdict) valid() bool {
	return (v.Risk == "low" || v.Risk == "medium" || v.Risk == "high") && v.Confidence >= 0 && v.Confidence <= 1
}

func field[T any](fields map[string]jsontext.Value, name string) (value T) {
	_ = json.Unmarshal(fields[name], &value) // absent or of another type, it stays empty
	return value
}

func tidy(items []string, most int) []string {
	var kept []string
	for _, item := range items {
		item = strings.TrimSpace(item)
		if item != "" && len(kept) < most {
			kept = append(kept, text.Excerpt(item, 400))
		}
	}
	return kept
}
